"""Parses a literal command string into its parts."""
