"""Selects what `cgsh show` prints of an original: lines by number or pattern, and items by name."""
