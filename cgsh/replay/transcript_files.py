"""Finds and reads transcript files. Codex compresses its older ones with Zstandard."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO, cast

from cgsh.errors import CgshError
from cgsh.transcripts.claude import TranscriptReader
from cgsh.transcripts.events import Event


def find_transcripts(paths: tuple[Path, ...]) -> list[Path]:
    """Return the files in `paths` and the transcripts under its directories. Raise CgshError if there are none."""
    candidates = []
    for path in paths:
        if path.is_dir():
            candidates += sorted([*path.rglob("*.jsonl"), *path.rglob("*.jsonl.zst")])
        else:
            candidates.append(path)
    transcripts = [path for path in dict.fromkeys(candidates) if path.exists() and not path.is_dir()]
    if not transcripts:
        fix = "name a .jsonl file, or set CLAUDE_CONFIG_DIR or CODEX_HOME"
        raise CgshError(f"no transcripts in {', '.join(map(str, paths))}; {fix}")
    return transcripts


def read_transcript(path: Path, reader: TranscriptReader, on_progress: Callable[[int], object]) -> Iterator[Event]:
    """Yield the events of the transcript at `path`, and report its bytes on disk to `on_progress`.

    The damaged rest of a compressed file counts as one malformed line.
    """
    if path.suffix != ".zst":
        with path.open("rb") as file:
            yield from reader.read_events(file, on_progress)
        return
    try:
        from compression import zstd
    except ImportError as error:
        raise CgshError(f"{path} is compressed, and this Python was built without Zstandard") from error
    try:
        with zstd.open(path) as decompressed_file:
            yield from reader.read_events(cast(BinaryIO, decompressed_file), lambda _: None)
    except zstd.ZstdError, EOFError:
        reader.malformed_line_count += 1
    on_progress(path.stat().st_size)
