"""Connects every entry point to the engine: loads settings, shrinks, stores the original, and updates the ledger."""

import gc
import os

from cgsh import catalogue, config
from cgsh.catalogue.pattern_cache import PatternCache
from cgsh.digest import create_hasher
from cgsh.engine import guard
from cgsh.engine.call import Call
from cgsh.engine.result import CRASHED, Result
from cgsh.engine.size import HUGE_BYTES, HUGE_LINES, count_lines, is_short
from cgsh.environment import Environment
from cgsh.files import read_chunks
from cgsh.filtering.shrink import shrink_output
from cgsh.ledger.recording import get_recordable_program, record_output, record_rerun
from cgsh.ledger.tokens import estimate_shown_tokens
from cgsh.module_cache import save_module_cache
from cgsh.named_files import read_named_files
from cgsh.store.entry import Header, get_entry_digest
from cgsh.store.originals import Store, StoreFullError
from cgsh.store.run_records import RunRecord

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import BinaryIO

    from cgsh.engine.truncation.sampler import OutputSampler
    from cgsh.store.encoder import BackgroundEncoder

UNKNOWN_SETTINGS = "config.toml has a mistake"


def process_output(
    call: Call, original: BinaryIO, environment: Environment, host: str, encoder: BackgroundEncoder | None = None
) -> Result:
    """Filter and store `original`, the output of `call`, and record the result in the ledger under `host`.

    A failure costs the saving, never the output: the result then has no `text`, and the caller prints the original.
    `encoder` is already hashing and compressing `original`.
    """
    if environment.is_disabled:
        return Result(guard.RAW)
    was_collecting = gc.isenabled()
    gc.disable()  # a plan has many small objects, which the collector would traverse repeatedly
    try:
        with PatternCache(environment):
            return _filter_and_record(call, original, environment, host, encoder)
    except Exception:
        log_crash(environment)
        return Result(CRASHED)
    finally:
        save_module_cache()
        if was_collecting:
            gc.enable()


def read_output(original: BinaryIO, size: int, first_line: int = 1) -> tuple[bytes | OutputSampler, str]:
    """Read the next `size` bytes of `original`. Return the bytes (or a sample, if they are huge) and their digest."""
    if size <= HUGE_BYTES:
        output = b"".join(read_chunks(original, size, chunk_size=size))
        if size <= HUGE_LINES or count_lines(output) <= HUGE_LINES:
            return output, create_hasher(output).hexdigest()
        original.seek(-size, os.SEEK_CUR)
    from concurrent.futures import ThreadPoolExecutor

    from cgsh.engine.truncation.sampler import OutputSampler

    sampler, digest = OutputSampler(first_line), create_hasher()
    with ThreadPoolExecutor(1) as executor:
        pending_hash = executor.submit(digest.update, b"")
        for start in range(0, size, HUGE_BYTES):
            chunks = list(read_chunks(original, min(HUGE_BYTES, size - start)))
            batch = b"".join(chunks)  # hashed in one call, which releases the GIL
            pending_hash.result()
            pending_hash = executor.submit(digest.update, batch)
            for chunk in chunks:
                sampler.add_chunk(chunk)
    return sampler, digest.hexdigest()


def _read_whole_output(
    original: BinaryIO, size: int, first_line: int, encoder: BackgroundEncoder | None
) -> tuple[bytes | OutputSampler, str]:
    """Return what `read_output` does for all of `original`, but take the digest from `encoder` if possible."""
    if encoder and size > HUGE_BYTES:
        from cgsh.engine.truncation.sampler import OutputSampler

        sampler = OutputSampler(first_line)
        original.seek(0)
        for chunk in read_chunks(original, size):
            sampler.add_chunk(chunk)
        if digest := encoder.wait_for_digest():
            return sampler, digest
    original.seek(0)
    return read_output(original, size, first_line)


def _filter_and_record(
    call: Call, original: BinaryIO, environment: Environment, host: str, encoder: BackgroundEncoder | None
) -> Result:
    size = original.seek(0, os.SEEK_END)
    output, digest = _read_whole_output(original, size, call.first_line, encoder)
    run_record = RunRecord(call, environment)
    if isinstance(output, bytes) and call.first_line == 1 and is_short(output):
        run_record.delete()
        return Result(guard.SHORT)
    configuration, filters = config.load_config(environment), catalogue.load_catalogue(environment)
    call.files = read_named_files(call, environment)
    header = Header(get_entry_digest(digest, call.first_line), call.command, call.exit_code, size, call.first_line)
    result = Result(UNKNOWN_SETTINGS)
    if configuration.compare_runs:
        call.run_history = run_record.read_history(configuration.retention)
    run_record.delete()  # now, so that a crash cannot leave an older run as the previous one
    if configuration.has_usable_values:
        result = shrink_output(call, output, filters, configuration.settings, header.id)
    try:
        if result.text and not Store(environment, configuration.retention).put(header, original, encoder):
            result = shrink_output(call, output, filters, configuration.settings, None)
    except StoreFullError:
        result.text, result.verdict = None, guard.UNRECOVERABLE
    tokens_before = estimate_shown_tokens(output if isinstance(output, bytes) else output.first_chunk, call.budget)
    tokens_after = tokens_before
    if result.text:
        tokens_after = estimate_shown_tokens(result.text, call.budget)
    if result.snapshot and result.snapshot.finding_counts:
        run_record.write(result.snapshot, get_recordable_program(call.command, result, environment))
    if result.verdict == guard.RAW:
        record_rerun(call.command, environment)
    record_output(call.command, result, host, (tokens_before, tokens_after), header.id, environment)
    return result


def log_crash(environment: Environment) -> None:
    """Write the current exception's traceback to crash.log, for a bug report.

    The exception's message is omitted, since it may quote the output.
    """
    import sys
    import traceback

    from cgsh.files import make_private_directory, write_atomically

    exception_type, _, frames = sys.exc_info()
    try:
        make_private_directory(environment.state_dir)
        report = "".join([*traceback.format_tb(frames), f"{exception_type}\n"])
        write_atomically(os.path.join(environment.state_dir, "crash.log"), [report.encode(errors="replace")])
    except OSError:
        pass
