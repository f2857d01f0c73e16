"""Gemini CLI: an `AfterTool` hook makes `read_file` deliver the filtered text as each shell call's result."""
