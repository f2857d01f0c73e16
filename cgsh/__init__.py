"""Shrinks a shell command's output before a coding agent reads it.

`filter_output` and `Filtered` are the public interface; every submodule is private.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cgsh.api import Filtered, filter_output

__all__ = ["Filtered", "filter_output"]

# cgsh starts its own processes with these flags. In any other program, leave the import system alone.
if sys.flags.isolated and sys.flags.no_site:
    from cgsh.module_cache import install_module_cache

    install_module_cache()


def __getattr__(name: str) -> object:
    """Import the public attribute `name` on first use, since every `cg-run` call imports this package."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from cgsh import api

    return getattr(api, name)
