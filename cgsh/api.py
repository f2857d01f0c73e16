"""The Python API, for programs that run commands for a model themselves."""

import io
import os
from dataclasses import dataclass

from cgsh.engine import guard
from cgsh.engine.call import MIN_BUDGET, Budget, Call
from cgsh.engine.line import decode_text, encode_text
from cgsh.environment import Environment
from cgsh.pipeline import process_output
from cgsh.programs import get_hint_command


@dataclass(frozen=True)
class Filtered:
    """The result of `filter_output`."""

    text: str  # the text to show the model
    changed: bool
    verdict: str  # "filtered", or the reason why the output is unchanged
    filter: str | None  # the name of the filter that contributed most
    id: str | None  # the id of the stored original, for `cgsh show`


def filter_output(
    command: str,
    output: str | bytes,
    exit_code: int | None = None,
    *,
    budget: int | None = None,
    cwd: str | os.PathLike[str] | None = None,
    compare_runs: bool = False,
) -> Filtered:
    """Shrink the `output` of `command`, and store the original. On any failure, return `output` unchanged.

    `budget` is the maximum number of characters that the caller will show. `cwd` is the command's working directory.
    With `compare_runs`, the result says which failures are new since the previous such call for `command` in `cwd`.
    """
    if budget is not None and budget < MIN_BUDGET:
        raise ValueError(f"budget must be at least {MIN_BUDGET} characters")
    if exit_code is not None:
        exit_code = int(exit_code)  # `True` or 1.0 would corrupt the stored entry's header
    call = Call(command, exit_code, budget=Budget(budget) if budget else None, cgsh=get_hint_command("cgsh"))
    call.compares_runs = compare_runs
    try:
        original = io.BytesIO(encode_text(output) if isinstance(output, str) else output)
    except UnicodeEncodeError:  # a lone surrogate, which JSON can encode
        return Filtered(str(output), False, guard.UNRECOVERABLE, None, None)
    result = process_output(call, original, Environment(cwd=os.path.abspath(cwd) if cwd else None), host="python")
    result_bytes = original.getvalue() if result.text is None else result.text
    text = decode_text(result_bytes) if isinstance(output, str) else result_bytes.decode(errors="replace")
    if result.text is None:
        return Filtered(text, False, result.verdict, None, None)
    return Filtered(text, True, result.verdict, result.filter_name or None, result.entry_id)
