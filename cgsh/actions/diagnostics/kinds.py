"""Classifies messages by kind. The kind of a message is its text without the names and numbers that vary."""

from collections import Counter

from cgsh.engine.patterns.compile_cache import compile_builtin_pattern

OTHER_KINDS = "other kinds"  # the kind of all messages beyond `_MAX_KINDS`, which is more than any budget can list

_MAX_KINDS = 1000
_MAX_TEMPLATES = 20_000
_PLACEHOLDER = "…"
_QUOTED_OR_NUMBER = r"""[‘`'"0-9](?<!\w.)(?:(?<=‘)[^’\n]*’|(?<=`)[^`\n]*`|(?<=')[^'\n]*'|(?<=")[^"\n]*"|(?<=\d)\d*\b)"""
_PLACEHOLDER_RUN = r"…(?:[^\w…]{0,3}…)+"
_RULE_CODE = r"[A-Z]\w+/[A-Z][\w/]+:|[\[(]?[A-Z]{1,4}\d{3,5}[\])]?:?|\[[\w=-]+\]"
_MAX_VALUE_LENGTH = 40
_RARITY_FACTOR = 4  # a name is at least this many times rarer than the median word of its message
_MAX_COMPARED_LENGTH = 1000  # characters


def classify_messages(messages: list[str]) -> dict[str, str]:
    """Return the kind of each of `messages`, such as `undefined name …` for `undefined name 'rate'`."""
    text = "\n".join([message[:_MAX_COMPARED_LENGTH].replace("\n", " ") for message in messages])
    templates = compile_builtin_pattern(_QUOTED_OR_NUMBER).sub(_PLACEHOLDER, text).split("\n")
    kinds = _mask_unquoted_names(list(dict.fromkeys(templates))[:_MAX_TEMPLATES])
    listed_kinds = set(list(dict.fromkeys(kinds.values()))[:_MAX_KINDS])
    kinds = {template: kind for template, kind in kinds.items() if kind in listed_kinds}
    messages_by_kind: dict[str, list[str]] = {}
    for message, template in zip(messages, templates, strict=True):
        messages_by_kind.setdefault(kinds.get(template, OTHER_KINDS), []).append(message)
    kind_by_message = {}
    for kind, members in messages_by_kind.items():
        kind_by_message.update(dict.fromkeys(members, _restore_constants(kind, members)))
    return kind_by_message


def _restore_constants(kind: str, messages: list[str]) -> str:
    """Return `kind` with each value that is equal in all `messages` restored, and adjacent placeholders joined."""
    first_literal, *literals = kind.split(_PLACEHOLDER)
    values = _extract_values(messages[0], first_literal, literals)
    for message in messages[1:]:
        if set(values) <= {_PLACEHOLDER}:
            break
        pairs = zip(values, _extract_values(message, first_literal, literals), strict=True)
        values = [value if value == other_value else _PLACEHOLDER for value, other_value in pairs]
    text = first_literal + "".join(map(str.__add__, values, literals, strict=True))
    return compile_builtin_pattern(_PLACEHOLDER_RUN).sub(_PLACEHOLDER, text)


def _extract_values(message: str, first_literal: str, literals: list[str]) -> list[str]:
    """Return the text of `message` before each of `literals`, or the placeholder where that is too long to restore."""
    values, start = [], len(first_literal)
    for index, literal in enumerate(literals):
        stop = message.find(literal, start + 1)
        if index == len(literals) - 1 and message.endswith(literal):
            stop = len(message) - len(literal)
        if stop < start:
            return [_PLACEHOLDER] * len(literals)
        values.append(message[start:stop] if stop - start <= _MAX_VALUE_LENGTH else _PLACEHOLDER)
        start = stop + len(literal)
    return values


def shorten_values(message: str) -> str:
    """Return `message` with the middle of each long quoted value omitted."""
    return compile_builtin_pattern(_QUOTED_OR_NUMBER).sub(
        lambda match: omit_middle(match[0], _MAX_VALUE_LENGTH), message
    )


def omit_middle(text: str, width: int) -> str:
    """Return `text` shortened to about `width` characters. An error code may be at either end, so both ends stay."""
    if len(text) <= width + len(" [...] "):
        return text
    start, end = text[: width // 2], text[-width // 2 :]
    return f"{start.rsplit(' ', 1)[0]} [...] {end.split(' ', 1)[-1]}"


def _mask_unquoted_names(templates: list[str]) -> dict[str, str]:
    """Map each of `templates` to its text with unquoted names replaced by the placeholder.

    Not every tool quotes names. An unquoted name is a rare word in which otherwise equal messages differ.
    """
    word_counts = Counter(" ".join(templates).split(" "))
    is_rule_code = compile_builtin_pattern(_RULE_CODE).fullmatch
    masked_templates = {}
    for template in templates:
        words = template.split(" ")
        frequencies = sorted([word_counts[word] for word in words if word != _PLACEHOLDER]) or [0]
        median = frequencies[len(frequencies) // 2]
        masked_words = [
            _PLACEHOLDER if word_counts[word] * _RARITY_FACTOR <= median and not is_rule_code(word) else word
            for word in words
        ]
        masked_templates[template] = " ".join(masked_words)
    kind_counts = Counter(masked_templates.values())
    for template, kind in masked_templates.items():
        if kind_counts[kind] < _RARITY_FACTOR:
            masked_templates[template] = template
    return masked_templates
