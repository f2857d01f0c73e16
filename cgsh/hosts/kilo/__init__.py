"""Kilo: a fork of OpenCode that loads the same plugin."""
