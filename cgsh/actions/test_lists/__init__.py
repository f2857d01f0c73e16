"""Shapes for the lists of test names that runners print: passed, skipped and failed tests, and their suites."""
