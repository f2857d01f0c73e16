"""Imports cgsh's own modules from one memory-mapped file of bytecode.

A long call imports about a hundred small modules, and that takes longer than filtering a typical output.
The cache avoids the search for `.pyc` files, importlib's bookkeeping, and the code for annotations. It has the modules
that earlier calls imported. Like a `.pyc` file, it is in the package's `__pycache__`, and an entry is valid only while
its source file keeps its size and modification time. Modules are imported without a lock, so only by the main thread.

The file has a length, the marshalled index of that length, then the marshalled code objects.
"""

import builtins
import marshal
import mmap
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from types import CodeType, ModuleType

    type Index = dict[str, tuple[str, tuple[int, int], int, int]]  # source path, its stamp, and the code's offsets

_LENGTH_BYTES = 8
_PACKAGE_DIRECTORY = os.path.dirname(__file__)
_CACHE_PATH = f"{_PACKAGE_DIRECTORY}/__pycache__/modules.{sys.implementation.cache_tag}.marshal"


class ModuleCache:
    """Replaces `__import__`. Python imports every module that is not cached as usual."""

    def __init__(self) -> None:
        self._import = builtins.__import__
        self._index: Index = {}
        self._bytecode = memoryview(b"")
        self._missed_stamps: dict[str, tuple[str, tuple[int, int]]] = {}
        try:
            with open(_CACHE_PATH, "rb", buffering=0) as file:
                content = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ, trackfd=False))
            index_end = _LENGTH_BYTES + int.from_bytes(content[:_LENGTH_BYTES])
            owner, bytecode_size, index = marshal.loads(content[_LENGTH_BYTES:index_end])
        except OSError, EOFError, ValueError, TypeError:
            return
        if (owner, bytecode_size) == (_PACKAGE_DIRECTORY + sys.version, len(content) - index_end):
            self._index, self._bytecode = index, content[index_end:]

    def __call__(
        self,
        name: str,
        globals: Mapping[str, object] | None = None,
        locals: Mapping[str, object] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        if name.startswith("cgsh") and not level:
            if name not in sys.modules:
                self._load_module(name)
            if fromlist and "__path__" in getattr(sys.modules.get(name), "__dict__", ()):
                for member in fromlist:  # each may be a submodule
                    self._load_module(f"{name}.{member}")
        return self._import(name, globals, locals, fromlist or (), level)

    def _load_module(self, name: str) -> None:
        """Run the module `name` and its packages, as far as they are not imported yet and the cache has their code."""
        package_name, _, member = name.rpartition(".")
        if package_name.startswith("cgsh.") and package_name not in sys.modules:
            self._load_module(package_name)
        if name in sys.modules:
            return
        entry = self._index.get(name)
        if entry is None or package_name not in sys.modules or _get_stamp(entry[0]) != entry[1]:
            self._record_miss(name)
            return
        path, _, start, end = entry
        module = sys.modules[name] = type(sys)(name)
        module.__file__ = path
        if path.endswith("/__init__.py"):
            module.__path__ = [os.path.dirname(path)]
        try:
            exec(marshal.loads(self._bytecode[start:end]), module.__dict__)
        except BaseException:
            del sys.modules[name]
            raise
        setattr(sys.modules[package_name], member, module)

    def save(self) -> None:
        """Add the modules that this process imported without the cache. Do nothing if the package is read-only."""
        if not self._missed_stamps or not os.access(os.path.dirname(_CACHE_PATH), os.W_OK):
            return
        from cgsh.files import write_atomically

        modules = {
            name: (path, stamp, bytes(self._bytecode[start:end]))
            for name, (path, stamp, start, end) in self._index.items()
        }
        try:
            for name, (path, stamp) in self._missed_stamps.items():
                if loader := getattr(sys.modules.get(name), "__loader__", None):
                    modules[name] = (path, stamp, marshal.dumps(_remove_annotations(loader.get_code(name))))
            write_atomically(_CACHE_PATH, _serialise_modules(modules), 0o644)
        except OSError, ImportError, SyntaxError:  # the package is being replaced
            pass
        self._missed_stamps.clear()

    def _record_miss(self, name: str) -> None:
        """Take the source's stamp before Python reads it, so that an edit in between invalidates the entry."""
        stem = _PACKAGE_DIRECTORY + name.removeprefix("cgsh").replace(".", "/")
        for path in (f"{stem}.py", f"{stem}/__init__.py"):
            if stamp := _get_stamp(path):
                self._missed_stamps[name] = (path, stamp)


def install_module_cache() -> None:
    builtins.__import__ = ModuleCache()


def save_module_cache() -> None:
    """Save the cache, if this process uses it."""
    importer: object = builtins.__import__
    if isinstance(importer, ModuleCache):
        importer.save()


def _get_no_annotations(annotation_format: int) -> dict[str, object]:
    return {}


def _remove_annotations(code: CodeType) -> CodeType:
    """Return `code` with one shared, empty function in place of the code for each function's annotations.

    The annotations of a class stay, since they define the fields of a dataclass.
    """
    if code.co_name == "__annotate__" and "return" in code.co_consts:
        return _get_no_annotations.__code__
    constants = [_remove_annotations(value) if isinstance(value, type(code)) else value for value in code.co_consts]
    return code.replace(co_consts=tuple(constants))


def _get_stamp(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def _serialise_modules(modules: dict[str, tuple[str, tuple[int, int], bytes]]) -> list[bytes]:
    """Return the chunks of a cache file for `modules`, each with its source path, that file's stamp and its code."""
    index: Index = {}
    offset = 0
    for name, (path, stamp, code) in modules.items():
        index[name] = (path, stamp, offset, offset + len(code))
        offset += len(code)
    header = marshal.dumps((_PACKAGE_DIRECTORY + sys.version, offset, index))
    return [len(header).to_bytes(_LENGTH_BYTES), header, *(code for _, _, code in modules.values())]
