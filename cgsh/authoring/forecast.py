"""Predicts what a real run will show with a new filter.

An inline test cannot predict that, because it has no minimum output size and no competing filters.
"""

import io
import shlex
from collections.abc import Iterator

from cgsh.authoring.explaining import get_verbatim_reason
from cgsh.engine import guard
from cgsh.engine.call import Call
from cgsh.engine.filters import Catalogue
from cgsh.engine.result import Result
from cgsh.engine.settings import Settings
from cgsh.engine.size import count_lines
from cgsh.filtering.shrink import shrink_output
from cgsh.pipeline import read_output
from cgsh.store.entry import ID_DIGITS


def simulate_run(call: Call, output: bytes, catalogue: Catalogue, settings: Settings) -> Result:
    """Return the result that the agent would receive for `output`, without storing or recording anything."""
    engine_input, digest = read_output(io.BytesIO(output), len(output))
    return shrink_output(call, engine_input, catalogue, settings, digest[:ID_DIGITS])


def describe_forecast(name: str, path: str, output: bytes, before: Result, after: Result) -> Iterator[str]:
    """Yield a report on the filter `name` at `path`. `before` and `after` are the results without and with it."""
    if after.text:
        yield f"A real run will show {_format_size(after.text)}, in place of {_format_size(output)}."
    else:
        yield f"A real run will show this output unchanged: {get_verbatim_reason(after.verdict)}."
    selected_filters = [filter_match.filter for filter_match in after.filter_matches]
    if not any(selected.definition["path"] == path for selected in selected_filters):
        competing_paths = [selected.definition["path"] for selected in selected_filters if selected.is_user_defined]
        if competing_paths:
            yield f"The command will not select this filter, since {competing_paths[0]} comes first."
        else:
            yield f"The command will not select this filter; see whether `cgsh list` shows `{name}` as disabled."
    elif before.text and len(after.text or output) > guard.get_max_result_length(len(before.text)):
        yield f"No filter is needed: `{before.filter_name}` already shows {_format_size(before.text)}."
        yield f"Unless you add rules of your own, remove the draft: rm {shlex.quote(path)}"
    elif before.text:
        yield f"Without this filter it shows {_format_size(before.text)}."


def _format_size(text: bytes) -> str:
    return f"{count_lines(text):,} lines ({len(text):,} bytes)"
