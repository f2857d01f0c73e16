"""Finds the files of a diff in one pass over an original of any size."""

from collections.abc import Iterable, Iterator

from cgsh.engine.truncation.diff_counter import DiffCounter, DiffFile
from cgsh.recall.blocks import Block
from cgsh.recall.name_query import Section


def find_diff_sections(blocks: Iterable[Block]) -> Iterator[Section]:
    """Yield a section for each file of the unified diffs in `blocks`: its header and its hunks."""
    counter = DiffCounter()
    for block in blocks:
        if counter.files or b"--- " in block.data or b"diff --" in block.data:
            counter.add_block(block.data, block.first_number, block.is_continuation)
            yield from _build_sections(counter.files[:-1])
            del counter.files[:-1]
    yield from _build_sections(counter.files)


def _build_sections(files: list[DiffFile]) -> list[Section]:
    return [
        Section(file.path, (file.first_number, file.last_number), old_name=file.old_path) for file in files if file.path
    ]
