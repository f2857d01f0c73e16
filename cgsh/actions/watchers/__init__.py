"""Shapes for watchers: commands that print a status display repeatedly."""
