"""The adapter for Claude Code ("the client" in this package).

`session_start` gives each Bash call's shell an EXIT trap, which passes long output to `trap`.
"""

HOST = "claude"

# The routes by which a call's output reaches cgsh.
TRAP = "trap"
POST_TOOL_USE = "post-tool-use"
PLUGIN = "plugin"  # the trap, set by the plugin's installation of cgsh
