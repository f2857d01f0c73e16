"""Reads and validates the TOML and YAML files that users write."""
