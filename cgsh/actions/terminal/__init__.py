"""Shapes for terminal output: escape codes, carriage returns and progress bars."""
