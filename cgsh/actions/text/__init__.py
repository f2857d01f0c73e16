"""Shapes for general text: repeated blocks, stack traces, sections and task prefixes."""
