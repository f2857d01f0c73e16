import json

import pytest

from cgsh.hosts.gemini.restrictions import find_read_restriction


def format_rule(tool, decision, priority=1, extra_keys=""):
    return f"[[rule]]\ntoolName = {tool}\ndecision = '{decision}'\npriority = {priority}\n{extra_keys}\n"


def format_before_tool_hook(matcher):
    return json.dumps({"hooks": {"BeforeTool": [{"matcher": matcher, "hooks": []}]}})


@pytest.mark.parametrize(
    ("path", "text", "is_restricted"),
    [
        ("settings.json", '{"tools": {"core": ["run_shell_command"]}} // a comment', True),
        ("settings.json", '{"tools": {"core": ["read_file", "run_shell_command"]}}', False),
        ("settings.json", '{"tools": {"confirmationRequired": ["glob", "read_file"]}}', True),
        ("settings.json", '{"tools": {"exclude": ["glob"], "allowed": ["read_file"]}}', False),
        ("settings.json", '{"policyPaths": ["elsewhere"]}', True),
        ("settings.json", '{"adminPolicyPaths": ["elsewhere"]}', True),
        ("settings.json", '{"policyPaths": []}', False),
        ("settings.json", format_before_tool_hook("write_file|replace"), False),
        ("settings.json", format_before_tool_hook("read_.*"), True),
        ("settings.json", format_before_tool_hook("*"), True),
        ("settings.json", format_before_tool_hook("write_file") + " // a comment", False),
        ("settings.json", '{"tools": {/* "exclude": ["read_file"] */}}', False),
        ("extensions/x/hooks/hooks.json", format_before_tool_hook(""), True),
        ("extensions/x/gemini-extension.json", '{"excludeTools": ["read_file"]}', True),
        ("agents/a.md", "---\ntools:\n  - run_shell_command\n---\nNever read_file.", True),
        ("agents/a.md", "---\nname: a\n---\nUse run_shell_command.", False),
        ("extensions/x/agents/a.md", "---\ntools: [run_shell_command]\n---\n", True),
        ("policies/p.toml", format_rule("'*'", "ask_user"), True),
        ("policies/p.toml", format_rule("['glob', 'read_file']", "deny"), True),
        ("policies/p.toml", format_rule("'*'", "deny") + format_rule("'read_file'", "allow", 2), False),
        ("policies/p.toml", format_rule("'read_file'", "deny", extra_keys="argsPattern = 'secret'"), False),
        ("policies/p.toml", format_rule("'read_file'", "deny", extra_keys=r"argsPattern = '\.gemini/'"), True),
        ("policies/p.toml", format_rule("'*'", "deny", extra_keys="mcpName = 'x'"), False),
        ("policies/p.toml", "'read_file' [", False),
    ],
)
def test_read_file_restriction_is_detected(user, path, text, is_restricted):
    file = user.write(user.home / ".gemini" / path, text)
    restriction = find_read_restriction(user.environment)
    if is_restricted:
        assert str(file) in restriction
    else:
        assert restriction is None


@pytest.mark.parametrize("ignore_file", [".git/info/exclude", ".geminiignore"])
def test_ignore_rules_apply_only_if_project_contains_gemini_directory(user, ignore_file):
    user.write(ignore_file, "*")
    assert find_read_restriction(user.environment) is None
    user.project = user.home
    assert find_read_restriction(user.environment) is None
    user.write(ignore_file, "*")
    assert str(user.home) in find_read_restriction(user.environment)
