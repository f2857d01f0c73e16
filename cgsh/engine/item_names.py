"""How a name given to `cgsh show --item` selects an item, and how a hint spells such a name."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

MAX_ARGUMENT_LENGTH = 120

_UNQUOTED_PUNCTUATION = "_.,:/+-"
# Hosts ask for approval of a command that has other punctuation, such as `>`, `$` or `;`, even inside quotes.
_QUOTED_PUNCTUATION = _UNQUOTED_PUNCTUATION + " []()=@%"


def split_words(name: str) -> list[str]:
    """Return the runs of letters, digits and underscores in `name`. Two names with equal words match loosely."""
    return "".join([character if character.isalnum() or character == "_" else " " for character in name]).split()


def format_name_argument(name: str, all_names: Iterable[str]) -> str:
    """Return a shell word that selects `name` among `all_names` and needs no approval, or "" if there is none.

    A name comes from a command's output. So the word contains only characters that no shell interprets inside single
    quotes, and none that could end the quotes or the hint.
    """
    if not _consists_of(name, _QUOTED_PUNCTUATION):
        words = split_words(name)
        similar_names = (other for other in all_names if other != name and all(word in other for word in words))
        if any(split_words(other) == words for other in similar_names):
            return ""
        safe_characters = (character if _consists_of(character, _QUOTED_PUNCTUATION) else " " for character in name)
        name = " ".join("".join(safe_characters).split())
    if not split_words(name) or len(name) + 2 > MAX_ARGUMENT_LENGTH:
        return ""
    if name.isascii() and _consists_of(name, _UNQUOTED_PUNCTUATION):
        return name
    return f"'{name}'"


def _consists_of(text: str, punctuation: str) -> bool:
    return all(character.isalnum() or character in punctuation for character in text)
