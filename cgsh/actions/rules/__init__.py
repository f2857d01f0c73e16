"""The rule kinds, such as `fold` and `group`."""
