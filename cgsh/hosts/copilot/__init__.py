"""Copilot CLI: a `postToolUse` hook replaces the result of each shell call."""
