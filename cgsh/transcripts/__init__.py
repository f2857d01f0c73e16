"""Reads the session transcripts of agents."""
