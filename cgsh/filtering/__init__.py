"""Applies filters to an output and returns the result."""
