"""Qwen Code: a `PostToolUse` hook replaces the result of each successful shell call."""
