"""Shapes for structured data: JSON and tables."""
