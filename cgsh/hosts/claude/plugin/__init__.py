"""The hooks of the Claude Code plugin. They run from the plugin's source, so they use only the standard library."""
