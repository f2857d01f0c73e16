"""The `diagnostics` shape: parses, groups and lays out the errors and warnings of compilers and linters."""
