"""Estimates what cgsh would have saved on past sessions. No command is run, and nothing is stored or recorded."""
