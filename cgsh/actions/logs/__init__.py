"""Shapes for logs and other repetitive output."""
