"""Reports where `head` or `tail` reached its limit. Once lines are folded, the agent cannot count them to find out."""

from cgsh.engine.line import Line, encode_text
from cgsh.engine.plan import Plan
from cgsh.engine.segmentation.segments import Segment
from cgsh.shell.text_tools import get_byte_limit

_MIN_LIMIT_FOR_REMARK = 20  # the agent can still see that a smaller limit was reached


def add_truncation_notices(plan: Plan, segments: list[Segment]) -> None:
    """Add a notice or a footer remark to `plan` for each line limit or byte limit that one of `segments` reached."""
    for segment in segments:
        if len(segments) == 1 or not all(line.is_shown for line in segment.lines):
            _report_reached_limits(plan, segment)


def _report_reached_limits(plan: Plan, segment: Segment) -> None:
    for part in segment.parts:
        for truncation in part.line_slices:
            limit = truncation.max_lines
            if truncation.program != "sed" and limit and limit <= _count_rows(segment.lines):
                _report_limit(plan, segment, truncation.program, "-", limit)
    for part in segment.parts:
        for program in part.programs + part.stages:
            max_bytes = get_byte_limit(program)
            if max_bytes and max_bytes <= _count_bytes(segment.lines):
                _report_limit(plan, segment, program.name, "-c ", max_bytes)


def _report_limit(plan: Plan, segment: Segment, program_name: str, option: str, limit: int) -> None:
    command = f"{program_name} {option}{limit}"
    if not segment.has_exact_bounds:
        if limit >= _MIN_LIMIT_FOR_REMARK:
            plan.add_remark(f"your `{command}` may have dropped lines")
    elif program_name == "head":
        plan.add_notice(f"your `{command}` dropped any later lines", segment.lines[-1], is_below=True)
    else:
        plan.add_notice(f"your `{command}` dropped any earlier lines", segment.lines[0], is_below=False)


def _count_rows(lines: list[Line]) -> int:
    return sum(line.end != "\r" for line in lines)


def _count_bytes(lines: list[Line]) -> int:
    return len(encode_text("".join([line.source + line.end for line in lines])))
