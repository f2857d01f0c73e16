"""Compiles and runs the regular expressions of filters."""
