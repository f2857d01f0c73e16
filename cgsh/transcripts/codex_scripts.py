"""Recognises print-only scripts: those whose behaviour cannot depend on the text of a command's output.

The script is evaluated abstractly, with every branch taken and every loop unrolled. An output may be bound to a name,
put in an array or an object, concatenated, tested for being empty, JSON-encoded and printed. Filtering changes the
result of none of these but the printed text. Every other operation is absent from the evaluator, and so is rejected.
"""

from cgsh.transcripts import codex_values as values
from cgsh.transcripts.codex_syntax import parse_script
from cgsh.transcripts.codex_tokens import UnsupportedScriptError
from cgsh.transcripts.codex_values import Function, Opaque, Promise, ShellCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from cgsh.transcripts.codex_syntax import Node, Pattern

type Scopes = list[dict[str, Any]]  # from the innermost to the outermost

_MAX_SOURCE_LENGTH = 200_000
_MAX_STEPS = 20_000
_SHELL_TOOLS = ("exec_command", "write_stdin")
# `original_token_count` is absent because filtering changes it.
_METADATA_KEYS = ("exit_code", "session_id", "wall_time_seconds", "chunk_id")
_UNINITIALISED = object()


def find_shell_calls(source: str) -> list[ShellCall] | None:
    """Return the shell calls that the script `source` may make, or None unless the script is print-only."""
    if len(source) > _MAX_SOURCE_LENGTH:
        return None
    evaluator = _Evaluator()
    try:
        evaluator.evaluate(parse_script(source), [])
    except UnsupportedScriptError, RecursionError:
        return None
    return evaluator.calls


class _Evaluator:
    def __init__(self) -> None:
        self.calls: list[ShellCall] = []
        self._step_count = 0

    def evaluate(self, node: Node, scopes: Scopes, allow_function: bool = False) -> Any:
        """Return the value of `node`.

        A function may only be named, called or passed as a callback. In an object, the engine could call it unseen.
        """
        self._step_count += 1
        if self._step_count > _MAX_STEPS:
            raise UnsupportedScriptError("the script takes too many steps")
        value = self._evaluate_node(node, scopes)
        if isinstance(value, Function) and not allow_function:
            raise UnsupportedScriptError("a function is used as a value")
        return value

    def _evaluate_all(self, nodes: list[Node], scopes: Scopes) -> list[Any]:
        return [self.evaluate(node, scopes) for node in nodes]

    def _evaluate_node(self, node: Node, scopes: Scopes) -> Any:
        match node:
            case "literal", value:
                return value
            case "name", name:
                return _look_up_name(name, scopes)
            case "function", *_:
                return Function(node, scopes)
            case "template", parts:
                return values.concatenate(self._evaluate_all(parts, scopes))
            case "array", items:
                return self._evaluate_all(items, scopes)
            case "object", properties:
                return self._evaluate_object(properties, scopes)
            case "await", operand:
                return _resolve_promise(self.evaluate(operand, scopes))
            case "member", container, key:
                return values.get_member(self.evaluate(container, scopes), self.evaluate(key, scopes))
            case "binary", operator, left, right:
                return _apply_operator(operator, self.evaluate(left, scopes), self.evaluate(right, scopes))
            case "branch", condition, branches:
                self.evaluate(condition, scopes)  # only its truth value is used, and no filtered output is empty
                return values.merge_values(*self._evaluate_all(branches, scopes))
            case "call", callee, arguments:
                return self._evaluate_call(callee, arguments, scopes)
            case "range", length:
                return list(range(min(_require_type(self.evaluate(length, scopes), int), _MAX_STEPS)))
            case "loop", pattern, iterable, body:
                for item in _require_type(self.evaluate(iterable, scopes), list):
                    self.evaluate(body, [_bind_pattern(pattern, item), *scopes])
            case "declare", pattern, initialiser:
                scopes[0] |= _bind_pattern(pattern, self.evaluate(initialiser, scopes, allow_function=True))
            case "block", statements:
                self._evaluate_all(statements, _enter_block(statements, scopes))
            case _:
                raise UnsupportedScriptError("`return` is not the last statement of a function")
        return None

    def _evaluate_object(self, properties: list[tuple[str | None, Node]], scopes: Scopes) -> dict[str, Any]:
        result: dict[str, Any] = {}
        for key, value_node in properties:
            value = self.evaluate(value_node, scopes)
            if key == "__proto__":
                raise UnsupportedScriptError("an object sets its prototype")
            result |= _require_type(value, dict) if key is None else {key: value}
        return result

    def _evaluate_call(self, callee: Node, argument_nodes: list[Node], scopes: Scopes) -> Any:
        match callee, argument_nodes:
            case ("member", receiver, ("literal", "map" | "forEach" | "then" as method)), [callback_node]:
                callback = self._evaluate_function(callback_node, scopes)
                return self._call_with_callback(self.evaluate(receiver, scopes), method, callback)
        arguments = self._evaluate_all(argument_nodes, scopes)
        match callee, arguments:
            case ("name", "text"), [value]:
                return _print_value(value)
            case ("name", "String"), [value]:
                return values.concatenate([value])
            case ("member", ("name", "JSON"), ("literal", "stringify")), [value] | [value, None, int()]:
                return values.encode_as_json(value)
            case ("member", ("name", "Promise"), ("literal", "all")), [list() as items]:
                return Promise(list(map(_resolve_promise, items)))
            case ("member", ("name", "Promise"), ("literal", "allSettled")), [list() as items]:
                outcome = {"status": Opaque(), "reason": Opaque()}
                return Promise([outcome | {"value": _resolve_promise(item)} for item in items])
            case ("member", ("name", "tools"), ("literal", str() as tool_name)), [argument]:
                return Promise(self._call_tool(tool_name, argument))
            case ("member", receiver, ("literal", "entries")), []:
                return list(map(list, enumerate(_require_type(self.evaluate(receiver, scopes), list))))
            case ("member", receiver, ("literal", "join")), [str() as separator]:
                items = _require_type(self.evaluate(receiver, scopes), list)
                return values.concatenate([part for item in items for part in (separator, item)][1:])
        return self._call_function(self._evaluate_function(callee, scopes), arguments)

    def _evaluate_function(self, node: Node, scopes: Scopes) -> Function:
        return _require_type(self.evaluate(node, scopes, allow_function=True), Function)

    def _call_with_callback(self, receiver: object, method: str, callback: Function) -> Any:
        if method == "then":
            return Promise(_resolve_promise(self._call_function(callback, [_require_type(receiver, Promise).value])))
        items = _require_type(receiver, list)
        results = [self._call_function(callback, [item, index]) for index, item in enumerate(items)]
        return results if method == "map" else None

    def _call_function(self, function: Function, arguments: list[Any]) -> Any:
        statements = function.body[1]
        scopes = _enter_block(statements, [_bind_pattern(function.parameters, arguments), *function.scopes])
        result = None
        if statements and statements[-1][0] == "return":
            self._evaluate_all(statements[:-1], scopes)
            result = self.evaluate(statements[-1][1], scopes)
        else:
            self._evaluate_all(statements, scopes)
        if function.is_async:
            return Promise(_resolve_promise(result))
        return result

    def _call_tool(self, tool_name: str, argument: object) -> object:
        values.require_no_output(argument)
        if tool_name not in _SHELL_TOOLS:
            return Opaque()
        is_constant = not any(isinstance(leaf, Opaque) for leaf in values.iterate_leaves(argument))
        if tool_name == "exec_command" and not is_constant:
            raise UnsupportedScriptError("the arguments of exec_command are not constant")
        call = ShellCall(tool_name, _require_type(argument, dict))
        self.calls.append(call)
        return dict.fromkeys(_METADATA_KEYS, Opaque()) | {"output": Opaque([call])}


def _require_type[T](value: object, expected_type: type[T]) -> T:
    if not isinstance(value, expected_type):
        raise UnsupportedScriptError(f"expected a value of type {expected_type.__name__}")
    return value


def _resolve_promise(value: object) -> object:
    if isinstance(value, Promise):
        return value.value
    return value


def _print_value(value: object) -> None:
    if isinstance(value, (dict, list)):
        value = values.encode_as_json(value)
    if isinstance(value, Opaque):
        for call in value.calls:
            call.is_printed = True


def _apply_operator(operator: str, left: object, right: object) -> object:
    if operator in ("??", "||", "&&"):
        return values.merge_values(left, right)
    if operator != "+":
        values.require_no_output(left, right)
        return Opaque()
    if type(left) is int and type(right) is int:
        return left + right
    return values.concatenate([left, right])


def _look_up_name(name: str, scopes: Scopes) -> Any:
    value = next((scope[name] for scope in scopes if name in scope), _UNINITIALISED)
    if value is _UNINITIALISED:
        raise UnsupportedScriptError(f"{name} is not an initialised variable")
    return value


def _enter_block(statements: list[Node], scopes: Scopes) -> Scopes:
    """Return `scopes` with a new scope, in which the names that `statements` declare are not yet initialised."""
    patterns = [statement[1] for statement in statements if statement[0] == "declare"]
    return [dict.fromkeys(map(str, values.iterate_leaves(patterns)), _UNINITIALISED), *scopes]


def _bind_pattern(pattern: Pattern, value: object) -> dict[str, Any]:
    """Return the variables that destructuring `value` with `pattern` defines."""
    if isinstance(pattern, str):
        return {pattern: value}
    variables: dict[str, Any] = {}
    for key, member_pattern in pattern.items() if isinstance(pattern, dict) else enumerate(pattern):
        variables |= _bind_pattern(member_pattern, values.get_member(value, key))
    return variables
