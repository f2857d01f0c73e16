"""A minimal shell parser that lists the commands in a string, in execution order."""

from cgsh.shell.lexer import Lexer

MAX_NESTING_DEPTH = 20

_REDIRECTIONS = ("&>>", "<<<", "<<-", "&>", ">>", ">|", ">&", "<&", "<<", "<>", ">", "<")
_CLOSING_KEYWORDS = {
    "{": "}",
    "if": "fi",
    "case": "esac",
    "for": "done",
    "select": "done",
    "while": "done",
    "until": "done",
}
_SKIPPED_KEYWORDS = {"then", "elif", "else", "do", "}", "fi", "esac", "done"}


class TooDeepError(Exception):
    """The command is nested more than `MAX_NESTING_DEPTH` levels deep."""


class SimpleCommand:
    """One stage of a pipeline: a command with its words, or a compound command with its `body`."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self.body: Script | None = None
        self.inputs: list[str] = []  # files after `<`
        self.outputs: list[str] = []  # files after `>`, `2>` and the like
        self.is_redirected_to_file = False  # stdout goes to a file
        self.redirects_stderr = False  # stderr goes to a file, or into the pipe
        self.substitutions: list[Script] = []


class Script:
    """A list of pipelines: a whole command string, or the body of a compound command."""

    def __init__(self, keyword: str = "") -> None:
        self.keyword = keyword  # the opening keyword, if this is the body of a compound command
        self.pipelines: list[list[SimpleCommand]] = []
        self.operators: list[str] = []  # before each pipeline: `&&`, `||` or `;`
        self.comments: list[str] = []
        self.is_ordered = True  # has no background job, and defines no function
        self.has_negation = False  # has a `!`
        self.is_literal = True  # expands no variable or command, reads no here-document and writes no file


def parse_command(text: str, depth: int = 0) -> Script:
    """Parse the command string `text`, which is nested `depth` levels deep in another one."""
    return _Parser(text, depth).parse_script()


class _Parser(Lexer):
    def __init__(self, text: str, depth: int) -> None:
        super().__init__(text)
        self.depth = depth
        self.here_document_delimiters: list[str] = []
        self.current_script, self.simple_command, self.operator = Script(), SimpleCommand(), ";"
        self.pipeline: list[SimpleCommand] = []

    def parse_script(self, keyword: str = "") -> Script:
        """Parse up to the word or parenthesis that closes `keyword`, or to the end of the text."""
        if self.depth > MAX_NESTING_DEPTH:
            raise TooDeepError
        outer_state = self.current_script, self.pipeline, self.simple_command, self.operator
        script = Script(keyword)
        self.current_script, self.pipeline, self.simple_command, self.operator = script, [], SimpleCommand(), ";"
        self.depth += 1
        if keyword in ("for", "select", "case"):
            self.simple_command.words.append(keyword)  # so that the words after it are not taken for a command
        while self.position < len(self.text) and self._parse_token():
            pass
        self._end_pipeline()
        self.depth -= 1
        self.current_script, self.pipeline, self.simple_command, self.operator = outer_state
        self.current_script.comments += script.comments
        return script

    def parse_substitution(self, backquoted: str | None) -> None:
        inner = self.parse_script("(") if backquoted is None else parse_command(backquoted, self.depth)
        self.simple_command.substitutions.append(inner)
        self.current_script.is_literal = False

    def _parse_token(self) -> bool:
        """Parse one token, and return whether the current script continues."""
        if self.consume(" ", "\t", "\\\n"):
            pass
        elif self.consume("#"):
            self.current_script.comments.append(self.read_until("\n").strip())
        elif self.consume("\n"):
            self._skip_here_documents()
            if self._has_command():  # after an operator, the command continues on the next line
                self._end_pipeline()
        elif self.consume("<(", ">("):
            self.parse_substitution(None)
        elif operator := self.consume(*_REDIRECTIONS):
            self._parse_redirection(operator)
        elif operator := self.consume("&&", "||", ";"):
            self._end_pipeline(operator)
        elif operator := self.consume("|&", "|"):
            self.simple_command.redirects_stderr |= operator == "|&"
            self.pipeline.append(self.simple_command)
            self.simple_command = SimpleCommand()
        elif self.consume("&"):
            self.current_script.is_ordered = False
            self._end_pipeline()
        elif self.consume("("):
            self._parse_parenthesis()
        elif self.consume(")"):
            if self.current_script.keyword == "(":
                return False
            self.pipeline, self.simple_command = [], SimpleCommand()  # the words were the patterns of a `case`
        else:
            return self._parse_word_or_keyword()
        return True

    def _has_command(self) -> bool:
        return bool(self.simple_command.words or self.simple_command.body or self.simple_command.inputs)

    def _end_pipeline(self, next_operator: str = ";") -> None:
        if self.pipeline or self._has_command():
            self.current_script.pipelines.append([*self.pipeline, self.simple_command])
            self.current_script.operators.append(self.operator)
        self.pipeline, self.simple_command, self.operator = [], SimpleCommand(), next_operator

    def _parse_parenthesis(self) -> None:
        """Parse what follows `(`: an array, an arithmetic command, a subshell or a function definition."""
        is_array, is_arithmetic = self.text.endswith("=(", 0, self.position), self.text.startswith("(", self.position)
        body = self.parse_script("(")
        if is_array or (is_arithmetic and self.text.endswith("))", 0, self.position) and len(body.pipelines) == 1):
            self.current_script.is_literal = False
            self.simple_command.words = self.simple_command.words or ["test"]
            self.simple_command.substitutions += [
                inner for pipeline in body.pipelines for stage in pipeline for inner in stage.substitutions
            ]
        elif body.pipelines:
            self.simple_command.words, self.simple_command.body = [], body
        else:  # a function, whose body runs wherever it is called
            self.simple_command.words, self.current_script.is_ordered = [], False

    def _parse_word_or_keyword(self) -> bool:
        """Parse one word or keyword, and return whether the current script continues."""
        start = self.position
        word = self.read_word()
        self.current_script.is_literal &= "$" not in word or word.is_literal
        if word.isdigit() and (operator := self.consume(*_REDIRECTIONS)):
            self._parse_redirection(operator, word)
        elif self.simple_command.words or self.text[start : self.position] != word:
            self.simple_command.words.append(word)
        elif word == _CLOSING_KEYWORDS.get(self.current_script.keyword):
            return False
        elif word in _CLOSING_KEYWORDS:
            if self.simple_command.body:
                self._end_pipeline()
            self.simple_command.body = self.parse_script(word)
        elif word in _SKIPPED_KEYWORDS:
            self._end_pipeline()
        elif word == "!":
            self.current_script.has_negation = True
        elif word == "function":
            self.consume(" ")
            self.read_word()
            self.current_script.is_ordered = False
        elif word == "[[":
            self.simple_command.words = [word, self.read_until("]]")]
        else:
            if self.simple_command.body:
                self._end_pipeline()
            self.simple_command.words.append(word)
        return True

    def _parse_redirection(self, operator: str, descriptor: str = "1") -> None:
        while self.consume(" ", "\t"):
            pass
        target = self.read_word()
        self.current_script.is_literal &= target.is_literal
        self.simple_command.redirects_stderr |= descriptor == "2" or operator.startswith("&")
        if operator.startswith("<<"):
            self.current_script.is_literal = False
            if operator != "<<<":
                self.here_document_delimiters.append(target)
        elif operator == "<":
            self.simple_command.inputs.append(target)
        elif not target.isdigit() and target not in ("-", "/dev/stdout", "/dev/stderr"):
            self.simple_command.is_redirected_to_file |= descriptor == "1"
            if descriptor == "1" and operator[0] != "&" and not self.simple_command.outputs:
                self.simple_command.redirects_stderr = False  # after `2>&1 >file`, errors go where stdout used to
            self.simple_command.outputs.append(target)
            self.current_script.is_literal &= target == "/dev/null"

    def _skip_here_documents(self) -> None:
        for delimiter in self.here_document_delimiters:
            while self.position < len(self.text):
                line = self.read_until("\n")
                self.consume("\n")
                if line.lstrip("\t") == delimiter:
                    break
        self.here_document_delimiters = []
