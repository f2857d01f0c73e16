"""The `failures` shape: parses and lays out the reports of failing tests."""
