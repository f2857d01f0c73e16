"""Codex: the shell's start-up file routes each call through a relay. A `PostToolUse` hook serves what that cannot."""

HOST = "codex"
