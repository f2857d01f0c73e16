"""Checks a result against the original. It imports nothing from the actions, so it does not share their mistakes."""
