"""Detects whether the agent was given a call's output file, which happens for a background or timed-out call.

The call's shell cannot tell. But the tool result that gives the file to the agent puts its name in the transcript.
"""

import os
import time

_TRANSCRIPT_SUFFIX = ".jsonl"
_QUICK_CALL_SECONDS = 2
_TAIL_BYTES = 1024 * 1024  # more than a transcript grows during a quick call
_CHUNK_BYTES = 256 * 1024


def is_possibly_read_by_agent(output_path: str, transcript_path: str, elapsed_seconds: int) -> bool:
    """Return whether the agent may already have read the file at `output_path`.

    `transcript_path` is the transcript's path at session start. `elapsed_seconds` is how long the call has run.
    """
    is_quick = elapsed_seconds <= _QUICK_CALL_SECONDS
    stems = _find_transcript_stems(transcript_path)
    main_paths = [stem + _TRANSCRIPT_SUFFIX for stem in stems if os.access(stem + _TRANSCRIPT_SUFFIX, os.R_OK)]
    if not main_paths:  # the transcript is not written yet, or the session keeps none
        return not is_quick
    output_name = os.fsencode(os.path.basename(output_path))
    start_time = time.time() - elapsed_seconds - _QUICK_CALL_SECONDS
    subagent_paths = (
        os.path.join(directory, name)
        for stem in stems
        for directory, _, names in os.walk(os.path.join(stem, "subagents"))
        for name in names
    )
    active_paths = [*main_paths, *(path for path in subagent_paths if os.path.getmtime(path) >= start_time)]
    return any(_has_text(path, output_name, tail_only=is_quick) for path in active_paths)


def _find_transcript_stems(transcript_path: str) -> list[str]:
    """Return the current paths of the session's transcript, without the suffix.

    Every project directory is searched, because entering a worktree moves the transcript to another project.
    """
    project_directory, session_id = os.path.split(transcript_path.removesuffix(_TRANSCRIPT_SUFFIX))
    projects_root = os.path.dirname(project_directory)
    project_names = [os.path.basename(project_directory)]
    if os.access(projects_root, os.R_OK):
        project_names = os.listdir(projects_root)
    stems = (os.path.join(projects_root, name, session_id) for name in project_names)
    return [stem for stem in stems if os.access(stem + _TRANSCRIPT_SUFFIX, os.F_OK) or os.access(stem, os.F_OK)]


def _has_text(path: str, text: bytes, tail_only: bool) -> bool:
    """Search the file at `path` for `text`, from the end. With `tail_only`, read only the last `_TAIL_BYTES`."""
    with open(path, "rb", buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        first_offset = 0
        if tail_only:
            first_offset = max(0, size - _TAIL_BYTES)
        offsets = reversed(range(first_offset, size, _CHUNK_BYTES))
        return any(text in os.pread(file.fileno(), _CHUNK_BYTES + len(text), offset) for offset in offsets)
