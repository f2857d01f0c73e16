"""Assigns the lines of an output to the parts of its command."""
