"""Shapes for unified diffs."""
