"""Truncates a result that exceeds a host's size limit."""
