"""Stores originals: the exact bytes, under a content-derived id, readable only by their owner."""
