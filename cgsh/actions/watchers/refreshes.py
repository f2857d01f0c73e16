"""Keep the last frame of a status display that was printed repeatedly, as by a `watch` command or a polling loop.
From earlier frames, keep only failures, temporary states and lines that the last frame does not supersede.

    [lines 1-46 folded: earlier frames]
    X lint [in an earlier frame]
    [lines 48-120 folded: earlier frames]
    Refreshing every 3s
    ✓ build
    ✓ lint

Data records also resemble each other. Frames are therefore folded only if they start with a refresh notice, or show
work in progress in rows that change monotonically. The iterations of a loop over several inputs are never frames.
"""

from cgsh.engine import keys
from cgsh.engine.digit_mask import mask_digits
from cgsh.engine.line import Line, find_runs
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule

LOSSLESS = False

_SAMPLE_LINE_COUNT = 600
# Matched against the lower-cased digit mask of the output.
_PROGRESS_INDICATORS = (
    *("refresh", "every ", "poll", "ctrl", "watching", "waiting", "pending", "queued", "running", "scheduled"),
    *("progress", "ready", "0%", "○", "◌", "⏳", "🔄", "⠙", "\n* ", "  * "),
    *("ing\n", "ing\t", "ing  ", "ing...", "ing 0", "ing (", "ing ["),
)
_POLLING_WORDS = ("sleep", "watch", "wait", "poll", "follow", "live")  # matched against the command
_MIN_LINES = 8
_MAX_DISTINCT_RATIO = 0.8  # of the lines' digit masks

Options = keys.Options


def apply(plan: Plan, rule: Rule, options: Options) -> None:
    lines = rule.get_open_lines(plan)
    if rule.context.has_several_inputs or not _is_watcher_candidate(lines):
        return
    from cgsh.actions.watchers.frames import find_frame_sequence

    sequence = find_frame_sequence([line for line in lines if line.text.strip()])
    if sequence and (sequence.is_advancing or any(word in rule.context.invocation for word in _POLLING_WORDS)):
        kept_lines = sequence.find_earlier_lines_to_keep()
        earlier_lines = lines[lines.index(sequence.earlier_rows[0].line) : lines.index(sequence.last_rows[0].line)]
        for run in find_runs(earlier_lines, kept_lines):
            plan.annotate(run[0], "in an earlier frame")
        folded_lines = (line for line in earlier_lines if line not in kept_lines)
        plan.fold(folded_lines, rule.get_label("earlier frames"), in_place=True)


def _is_watcher_candidate(lines: list[Line]) -> bool:
    """Return whether the start of `lines` mentions work in progress and repeats earlier lines. This is a cheap test."""
    sample_mask = mask_digits("\n".join([line.text for line in lines[:_SAMPLE_LINE_COUNT]]).lower())
    if not any(sample_mask.count(indicator) > 1 for indicator in _PROGRESS_INDICATORS):
        return False
    masks = list(filter(None, sample_mask.split("\n")))
    changed_masks = [mask for mask, previous in zip(masks, ["", *masks], strict=False) if mask != previous]
    return len(changed_masks) >= _MIN_LINES and len(set(changed_masks)) <= _MAX_DISTINCT_RATIO * len(changed_masks)
