"""Compares the failing tests and diagnostics of a run with those of the same command's previous run."""
