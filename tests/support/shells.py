"""The shells that tests run under: bash and zsh, and any others in CGSH_TESTS_SHELLS (paths, separated by colons).

Use that variable to test macOS's bash 3.2. Each file must be named bash or zsh.
"""

import os

SHELLS = ["bash", "zsh", *filter(None, os.environ.get("CGSH_TESTS_SHELLS", "").split(":"))]


def get_dialect(shell):
    """Return "bash" or "zsh" for `shell`, a name or a path."""
    return os.path.basename(shell)


BASHES = [shell for shell in SHELLS if get_dialect(shell) == "bash"]
