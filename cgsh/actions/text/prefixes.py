"""Group a task runner's interleaved lines by task, and move each task's prefix into a heading. The filter for the tool
that a task ran can then match the task's lines.

    [api]    Compiling idna v1.1.0          [api]
    [web] ✓ adds                            error: could not compile `api`
    [api] error: could not compile `api`    [web]
    [web] 1 passed                          1 passed

Each task is filtered as if it had run alone. With `from`, a task is a region under the runner's own heading.
"""

from cgsh.engine import keys
from cgsh.engine.line import OPEN, Line
from cgsh.engine.patterns.pattern import Pattern, fill_template
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    from collections.abc import Iterator

LOSSLESS = True

_MIN_TASK_LINES = 3  # fewer lines keep their prefix, which costs less than a heading
_MAX_TASKS = 200
_SIGNATURE_LINE_COUNT = 300  # lines at each end of a task that are searched for a tool's signature
_SAMPLE_LINE_COUNT = 150  # this many lines from a long output's start, middle and end show whether it has tasks
_MAX_DEPTH = 3  # of nested runners


class Options(keys.Options):
    prefix = keys.Patterns(
        "The prefix that the runner adds to a task's lines, with the task's name in the group `task`. A timestamp,"
        " captured as `time` instead, is removed and gets no heading."
    )
    header = keys.Template("The heading to show above a task's lines. The default is the prefix.")
    except_ = keys.Patterns("Prefixes that do not name a task, such as `[INFO]`.")
    named_by = keys.Patterns(
        "A line in which the runner announces a task, with the task's name in the group `task`. If set, only the"
        " prefixes of announced tasks are processed.",
        "task",
    )
    if_recognised = keys.Flag(
        "Process a task only if one of its lines, without the prefix, matches some filter's `signature`."
    )


def apply(plan: Plan, rule: Rule, options: Options) -> None:
    change = rule.get_label("prefixes stated once")
    if rule.is_scoped:
        for region in rule.find_regions(plan)[:_MAX_TASKS]:
            lines = [line for line in region[1:] if line.state == OPEN]
            matches = options.prefix.scan(lines)
            plan.rewrite_source(list(matches), map(_get_text_after, matches.values()), change)
            plan.add_task(lines)
        return
    lines = rule.get_open_lines(plan)
    is_long = len(lines) > 3 * _SAMPLE_LINE_COUNT
    if is_long and not any(_TaskFinder(plan, rule, options).find_tasks(_sample_lines(lines))):
        return
    for task in list(_TaskFinder(plan, rule, options).find_tasks(lines)):
        plan.rewrite_source(task.lines, task.texts, change)
        plan.add_heading(task.lines, task.heading, change)
        if task.heading:  # lines without a timestamp continue a message, and must stay below it
            plan.reorder(task.lines)
        plan.add_task(task.lines)
        if task.had_timestamps:
            plan.add_remark("times removed")


def _sample_lines(lines: list[Line]) -> list[Line]:
    """Return the start and the end of `lines`, with evenly spaced lines from the middle."""
    count = _SAMPLE_LINE_COUNT
    return lines[:count] + lines[count : -count : len(lines) // count] + lines[-count:]


class _Task:
    """The `lines` that share a prefix, and their `texts` without that prefix."""

    def __init__(self, heading: str, lines: list[Line], texts: list[str], had_timestamps: bool) -> None:
        self.heading, self.had_timestamps = heading, had_timestamps
        self.lines, self.texts = lines, texts


class _TaskFinder:
    def __init__(self, plan: Plan, rule: Rule, options: Options) -> None:
        self.rule, self.options = rule, options
        self.announced_names = {match["task"] for match in options.named_by.scan(plan.lines).values()}

    def find_tasks(self, lines: list[Line]) -> Iterator[_Task]:
        candidates = []
        if self.options.prefix.may_match(lines):
            candidates = [line for line in lines if len(line.headers) < _MAX_DEPTH]
        root = _Task("", candidates, [line.text for line in candidates], had_timestamps=False)
        return self._find_subtasks(root, _MAX_DEPTH)

    def _find_subtasks(self, parent: _Task, remaining_depth: int) -> Iterator[_Task]:
        """Yield the tasks in `parent`. If no tool is recognised, try a second prefix, as in `[api] [stdout]`."""
        for task in self._split_by_prefix(parent):
            sample = _get_head_and_tail(task.texts)
            if task.heading:
                samples = [sample]
            elif _is_in_majority(self.options.except_, sample):
                continue  # a log keeps its timestamps
            else:
                # If the prefix is only a timestamp, one recognised line among a program's own lines is not enough.
                samples = [sample[: len(sample) // 2], sample[len(sample) // 2 :]]
            if not self.options.if_recognised or all(map(self.rule.context.is_recognised, samples)):
                yield task
            elif remaining_depth > 1 and _is_in_majority(self.options.prefix, sample):
                yield from self._find_subtasks(task, remaining_depth - 1)

    def _split_by_prefix(self, parent: _Task) -> Iterator[_Task]:
        """Yield a task for each prefix in `parent.texts` that has enough lines and is allowed by the options."""
        options = self.options
        groups: dict[object, dict[Line, re.Match[str]]] = {}
        for line, match in zip(parent.lines, map(options.prefix.search, parent.texts), strict=True):
            if match:
                groups.setdefault((_format_heading(match, options.header), line.headers), {})[line] = match
        for matches in [group for group in groups.values() if len(group) >= _MIN_TASK_LINES][:_MAX_TASKS]:
            first_match = next(iter(matches.values()))
            heading = " ".join(_format_heading(first_match, options.header).split())
            is_timestamp = first_match.lastgroup == "time"
            if options.named_by and first_match.groupdict().get("task") not in self.announced_names:
                continue
            if options.except_.search(heading) or (is_timestamp and self.rule.preset == "lossless"):
                continue
            texts = self._strip_prefixes(list(matches.values()))
            had_timestamps = parent.had_timestamps or is_timestamp
            yield _Task(f"{parent.heading} {heading}".strip(), list(matches), texts, had_timestamps)

    def _strip_prefixes(self, matches: list[re.Match[str]]) -> list[str]:
        """Return the text after each of `matches`.

        Also remove one leading space if every line has it, unless a signature matches only with that space.
        """
        texts = list(map(_get_text_after, matches))
        if any(match[0][-1:].isspace() for match in matches) or any(text[:1].strip() for text in texts):
            return texts
        trimmed_texts, is_recognised = [text[1:] for text in texts], self.rule.context.is_recognised
        if is_recognised(_get_head_and_tail(texts)) and not is_recognised(_get_head_and_tail(trimmed_texts)):
            return texts
        return trimmed_texts


def _get_head_and_tail(texts: list[str]) -> list[str]:
    return texts[:_SIGNATURE_LINE_COUNT] + texts[_SIGNATURE_LINE_COUNT:][-_SIGNATURE_LINE_COUNT:]


def _is_in_majority(pattern: Pattern, texts: list[str]) -> bool:
    """Return whether `pattern` matches in more than half of `texts`."""
    return 2 * len(list(filter(pattern.search, texts))) > len(texts)


def _format_heading(match: re.Match[str], header_template: str) -> str:
    if match.lastgroup == "time":
        return ""
    if header_template:
        return fill_template(header_template, match)
    return match[0].strip()


def _get_text_after(match: re.Match[str]) -> str:
    return match.string[match.end() :]
