"""The `test-run` shape, which recognises the output of any test runner from its status lines and its summary."""
