"""OpenCode: a plugin replaces the result of each shell, grep and glob call."""
