"""The pure core of cgsh: computes the text to show from a command, its output and the settings. It does no I/O."""
