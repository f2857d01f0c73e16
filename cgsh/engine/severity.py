"""Detects error messages in the output of any tool."""

from cgsh.engine.patterns.compile_cache import compile_builtin_pattern

# Each stem is searched for in lower-cased text, as a whole word.
ERROR_STEMS = (
    *("error", "fail", "fatal", "panic", "exception", "segmentation fault", "undefined reference"),
    *("traceback", "abort", "crit", "severe", "denied", "refused"),
    *("not found", "no such", "cannot", "unable", "could not", "out of memory", "no space left"),
    *("timed out", "killed", "corrupt", "mismatch", "err!", "not ok", "✗", "✕", "✖", "✘"),
)
# The text that may follow a stem. `error.c`, `failover` and `errors=0` are not errors.
_STEM_SUFFIX = r"(?:s|ed|ures?|ing|ked|ical)?(?![\w/-]|\.\w|\"?[=:] ?(?:0|null|none|false)\b)"

# The log levels from WARNING up.
HIGH_LOG_LEVELS = r"WARN(?:ING)?|WRN|ERR(?:OR?)?|SEVERE|CRIT(?:ICAL)?|FATAL|FTL|PANIC|ALERT|EMERG"
# A line that the agent may have to check, although it is no error.
NEEDS_REVIEW = r"(?i)warn|\bwould |(?:http\S*|status|code|->)\W{1,3}[45]\d\d\b"
# A status in a watcher's frame that reports a problem.
FAILING_STATUS = r"^\s*[X!] |(?i:warn|cancel|crash|back-?off|unhealthy|degraded|timeout|evicted|\berr[A-Z])|[❌⚠]"
# The severities of a diagnostic that make it an error.
ERROR_SEVERITIES = ("error", "fatal")
# A word that exempts a line from a drafted rule.
ERROR_WORD = r"(?i)\b(?:error|fail|fatal|panic|exception|warn)"


def build_stem_regex(stem: str) -> str:
    """Return a regular expression for `stem` as an error word. `-Werror` and `0 failed` do not match.

    The expression starts with `stem`, because `re` searches quickly for a literal prefix.
    """
    type_name_branch = ""
    if stem in ("error", "exception"):
        type_name_branch = r"|(?=:)"  # as in `KeyError:`
    return rf"{stem}(?:(?<![\w/.-]{stem})(?<!\b0 {stem}){_STEM_SUFFIX}{type_name_branch})"


_STEM_REGEXES = {stem: build_stem_regex(stem) for stem in ERROR_STEMS}


def find_error_position(text: str) -> int | None:
    """Return the offset of an error word in the line `text`, or None if the line reports no error."""
    return _find_stem_position(text, text.lower(), ERROR_STEMS)


def find_error_positions(texts: list[str]) -> dict[int, int]:
    """Return the `find_error_position` of each of `texts` that has one, keyed by index."""
    lowered_texts = [text.lower() for text in texts]
    joined_text = "\n".join(lowered_texts)
    candidates = {index for index, text in enumerate(texts) if text.startswith("E  ")}
    stems = tuple(stem for stem in ERROR_STEMS if stem in joined_text)
    for stem in stems:
        candidates.update([index for index, text in enumerate(lowered_texts) if stem in text])
    positions = (
        (index, _find_stem_position(texts[index], lowered_texts[index], stems)) for index in sorted(candidates)
    )
    return {index: position for index, position in positions if position is not None}


def get_error_kind(text: str, position: int) -> str:
    """Return the first words of the message at `position` in `text`. Errors with one cause tend to share them."""
    words = text[position : position + 120].split()[:5]
    return " ".join([word for word in words if word.strip(":,").isalpha()])


def _find_stem_position(text: str, lowered: str, stems: tuple[str, ...]) -> int | None:
    """Return the `find_error_position` of `text`, whose lower-cased form `lowered` has no stem other than `stems`."""
    for stem in stems:
        if stem in lowered and (match := compile_builtin_pattern(_STEM_REGEXES[stem]).search(lowered)):
            return match.start()
    if text.startswith("E  "):
        return 0
    return None
