"""Splits a shell command into words, handling quotes, escapes and expansions. Nothing is expanded or run."""

_WORD_DELIMITERS = " \t\n;&|()<>"


class Word(str):
    """A word with its quotes removed. Expansions are kept as typed."""

    is_literal = True  # the program gets exactly this text
    may_split = False  # the shell may expand the word to several words


class Lexer:
    """A cursor in a command string. A subclass implements `parse_substitution`."""

    def __init__(self, text: str) -> None:
        self.text, self.position = text, 0

    def parse_substitution(self, backquoted: str | None) -> None:
        """Parse the commands in `backquoted`, or if it is None, those after the `$(` just consumed."""
        raise NotImplementedError

    def consume(self, *candidates: str) -> str:
        """Consume and return the first of `candidates` that is at the cursor, or return an empty string."""
        if not self.text.startswith(candidates, self.position):
            return ""
        match = next(candidate for candidate in candidates if self.text.startswith(candidate, self.position))
        self.position += len(match)
        return match

    def read_until(self, delimiter: str) -> str:
        """Consume and return the text before `delimiter`, or the rest of the text if there is no `delimiter`."""
        start, delimiter_index = self.position, self.text.find(delimiter, self.position)
        self.position = len(self.text) if delimiter_index < 0 else delimiter_index
        return self.text[start : self.position]

    def read_word(self) -> Word:
        fragments, is_quoted, has_expansion, may_split = [], False, False, False
        while self.position < len(self.text) and (is_quoted or self.text[self.position] not in _WORD_DELIMITERS):
            character = self.text[self.position]
            self.position += 1
            if character == '"':
                is_quoted = not is_quoted
            elif character == "'" and not is_quoted:
                fragments.append(self.read_until("'"))
                self.consume("'")
            elif character == "\\":
                fragments.append(self._read_escape(is_quoted))
            elif character in "$`":
                fragments.append(self._read_expansion(character, is_quoted))
                has_expansion = True
                may_split |= not is_quoted or "@" in self.text[self.position - 3 : self.position + 1]
            else:
                fragments.append(character)
                may_split |= not is_quoted and character in "*?[{"
        word = Word("".join(fragments))
        if has_expansion or may_split:
            word.is_literal, word.may_split = False, may_split
        return word

    def _read_escape(self, is_quoted: bool) -> str:
        """Consume the character after a backslash, and return the text that the pair stands for."""
        character = self.text[self.position : self.position + 1]
        self.position += len(character)
        if character == "\n":
            return ""
        if is_quoted and character not in '$`"\\':
            return "\\" + character
        return character

    def _read_expansion(self, opener: str, is_quoted: bool) -> str:
        """Consume the expansion that starts with `opener` (`$` or a backquote), and return it as typed."""
        start = self.position - 1
        if opener == "`":
            self.parse_substitution(self.read_until("`"))
            self.consume("`")
        elif self.consume("("):
            self.parse_substitution(None)
        elif self.consume("{"):
            parameter = self.read_until("}")
            if "$(" in parameter:  # as in `${name:-$(cat file)}`
                self.parse_substitution(parameter[parameter.index("$(") + 1 :])
        elif not is_quoted and self.consume("'"):
            while self.position < len(self.text) and not self.consume("'"):
                self.position += 2 if self.text[self.position] == "\\" else 1
        return self.text[start : self.position]


def is_literal(word: str) -> bool:
    return not isinstance(word, Word) or word.is_literal


def may_split(word: str) -> bool:
    return isinstance(word, Word) and word.may_split
