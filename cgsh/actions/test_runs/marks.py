"""Extracts the marks of a line: the features, such as its first or last word, that a runner's template may fix.

    [       OK ] adds_item (3 ms)        (HEAD, "[", "OK")
    adds item ... ok                     (TAIL, ".", "ok")
    + adds item                          (BULLET, "+", "")

Numbers, durations and tree-drawing characters are ignored, since they vary between the lines of one template.
"""

from cgsh.engine.patterns.compile_cache import compile_builtin_pattern

type Mark = tuple[str, str, str]  # the position, the punctuation before the word, and the word

HEAD = "head"  # the first word
TAIL = "tail"  # the last word
MIDDLE = "middle"  # an upper-case status or a status symbol between them
BULLET = "bullet"  # the punctuation before the first word
PHRASE = "phrase"  # a verb that announces a test, with the next two words
STEM = "stem"  # the first word is an identifier that starts with `test`
INDENT = "indent"

PASS_WORDS = frozenset(
    {"ok", "okay", "pass", "passed", "passing", "success", "successful", "succeeded", "✓", "✔", "✅", "√", "☑", "🟢"}
)
FAILURE_WORDS = frozenset(
    {"fail", "failed", "failure", "failing", "error", "errored", "err", "ko", "nok", "crash", "crashed", "timeout"}
    | {"aborted", "broken", "fatal", "xpass", "✗", "✘", "✖", "✕", "\N{MULTIPLICATION SIGN}", "❌", "⨯", "🔴"}
)
SKIP_WORDS = frozenset(
    {"skip", "skipped", "ignore", "ignored", "pending", "todo", "xfail", "disabled", "omitted", "↷", "○", "⏭"}
)
START_WORDS = frozenset({"entering", "running", "starting", "testing", "run", "start", "started"})

_FAILURE_BULLET = (BULLET, "[-]", "")
_STATUS_WORDS = PASS_WORDS | FAILURE_WORDS | SKIP_WORDS
_MIDDLE_WORDS = frozenset(word.upper() for word in _STATUS_WORDS)
_START_SPELLINGS = frozenset(word.title() for word in START_WORDS)
_TREE_CHARACTERS = " \t│├└─╷╰┃┣┗━|+-'`"
_IGNORED_IN_BULLET = dict.fromkeys(map(ord, " \t0123456789│├└─╷╰┃┣┗━"))
_MAX_LINE_LENGTH = 1000
_TASK_PREFIX = r"\[?(?P<task>[a-z][\w:.-]*)(?:\]| +\|) "
_MIN_PREFIX_RATIO = 0.7

GHERKIN_STEP = r"\s+(?:\S )?(?:Given|When|Then|And|But) (?!.*# None$)"
DURATION = r"(?:\b(?:in|took|after) )?\d[\d.,:]* ?(?:[mµnu]?s|m?sec\w*|milliseconds?|min)\b(?!/)"
# Group 1 is a word or a symbol. The other alternatives consume a level tag, a measurement and a number.
_TOKEN = (
    rf"^\[(?:info|INFO)\]|[\[(] *\d[^\])]{{0,60}}[\])]|{DURATION}|\d\w*"
    r"|([^\W\d]\w*|[\xd7\u2022\u2190-\u24ff\u25a0-\u2bff\U0001f300-\U0001faff])"
)


def remove_task_prefixes(texts: list[str]) -> list[str]:
    """Return `texts` without the prefix, such as `api | ` or `[api] `, if one prefix starts most of them."""
    match = compile_builtin_pattern(_TASK_PREFIX).match(texts[len(texts) // 2])
    if not match or match["task"].lower() in _STATUS_WORDS or match["task"].lower() in START_WORDS:
        return texts
    prefix = match[0]
    if sum(text.startswith(prefix.rstrip()) for text in texts) < _MIN_PREFIX_RATIO * len(texts):
        return texts
    return ["" if text == prefix.rstrip() else text.removeprefix(prefix) for text in texts]


def get_words(text: str) -> list[str]:
    """Return the words and symbols of `text`, without numbers and measurements."""
    return list(filter(None, compile_builtin_pattern(_TOKEN).findall(text, 0, _MAX_LINE_LENGTH)))


def get_marks(text: str, words: list[str]) -> list[Mark]:
    """Return the marks of the line `text`, whose words are `words`."""
    if not words or len(text) > _MAX_LINE_LENGTH:
        return []
    first_word, last_word = words[0], words[-1]
    bullet = text[: text.find(first_word)].removeprefix("[info]").translate(_IGNORED_IN_BULLET)
    marks = [(HEAD, _get_delimiter(bullet, first_word), first_word)]
    if len(words) > 1:
        marks.append((TAIL, _get_delimiter(text[: text.rfind(last_word)].rstrip(), last_word), last_word))
    if bullet:
        marks.append((BULLET, bullet, ""))
    if text[0] in " \t":
        marks.append((INDENT, text[: len(text) - len(text.lstrip())], ""))
    if first_word.startswith(("test", "Test")):
        marks.append((STEM, bullet, first_word[:4]))
    if not _MIDDLE_WORDS.isdisjoint(words[1:-1]):
        marks += {(MIDDLE, "", word): None for word in words[1:-1] if word in _MIDDLE_WORDS}
    if not _START_SPELLINGS.isdisjoint(words):
        index = next(index for index, word in enumerate(words) if word in _START_SPELLINGS)
        marks.append((PHRASE, "", " ".join(words[index : index + 3])))
    return marks


def _get_delimiter(preceding_text: str, word: str) -> str:
    """Return the punctuation that sets `word` apart from a name. An upper-case word or a symbol needs none."""
    if word == word.upper() or preceding_text[-1:].isalnum():
        return ""
    return preceding_text[-1:]


def is_pass_mark(mark: Mark) -> bool:
    return mark == (BULLET, "[+]", "") or mark[2].lower() in PASS_WORDS


def find_status_mark(text: str, marks: list[Mark], status_words: frozenset[str]) -> Mark | None:
    """Return the mark of the line `text` that is one of `status_words`, if its spelling or position makes it a status.

    A lower-case word that only a space separates from the others is part of a name, as in `reports an error`.
    """
    for mark in marks:
        position, delimiter, word = mark
        if word.lower() in status_words:
            is_delimited = bool(delimiter) or (position == TAIL and f"  {word}" in text)
            if word == word.upper() or is_delimited or (position == HEAD and word.lower().endswith("ed")):
                return mark
    return None


def find_failure_mark(text: str, marks: list[Mark]) -> Mark | None:
    """Return the mark by which the line `text` reports a failure, or None."""
    if marks and text.lstrip().startswith(("not ok", "==> X ")):
        return marks[0]
    if _FAILURE_BULLET in marks:
        return _FAILURE_BULLET
    return find_status_mark(text, marks, FAILURE_WORDS)


def is_set_apart(text: str, mark: Mark) -> bool:
    """Return whether `mark` stands out from the rest of the line `text`, as a status does from a name."""
    position, delimiter, word = mark
    if position not in (HEAD, TAIL):
        return position == BULLET
    is_padded = f"  {word}" in text.lstrip() or f"{word}  " in text or f"{word}:" in text
    return word == word.upper() or is_padded or delimiter not in ("", "/", "_")


def get_depth(text: str) -> int:
    """Return the indentation of `text`, which includes the branches of a drawn tree."""
    return len(text) - len(text.lstrip(_TREE_CHARACTERS))


def is_separator(text: str) -> bool:
    """Return whether `text` is blank or a horizontal rule."""
    characters = set(text) - {" ", "\t"}
    return not characters or (len(characters) == 1 and characters <= set("-=_*~─━―═╷│"))
