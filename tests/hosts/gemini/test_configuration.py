import json

import pytest

from cgsh.hosts.gemini.configuration import read_output_limit
from cgsh.hosts.gemini.directory_trust import is_trusted
from cgsh.hosts.gemini.restrictions import find_read_restriction
from tests.support.gemini import merge_settings


def test_project_output_limit_overrides_user_limit(user):
    assert read_output_limit(user.environment) == 40_000
    user.write(user.home / ".gemini/settings.json", '{"tools": {"truncateToolOutputThreshold": 9000}}')
    assert read_output_limit(user.environment) == 9000
    user.write(".gemini/settings.json", '{"tools": {"truncateToolOutputThreshold": -1}}')
    assert read_output_limit(user.environment) == 0


def test_system_defaults_path_is_configurable_and_comments_are_ignored(user):
    text = '{"tools": {\r\n// "truncateToolOutputThreshold": 5,\r\n"truncateToolOutputThreshold": 7000}, "a": "//"}'
    user.env["GEMINI_CLI_SYSTEM_DEFAULTS_PATH"] = str(user.write(user.tmp / "defaults.json", text))
    assert read_output_limit(user.environment) == 7000
    user.write(user.tmp / "defaults.json", '{"tools": {"exclude": ["read_file"]}}')
    assert find_read_restriction(user.environment) == str(user.tmp / "defaults.json")


@pytest.mark.parametrize(
    ("rules", "variables", "expected"),
    [
        ({}, {}, None),
        ({"ROOT/project-2": "TRUST_FOLDER"}, {}, None),
        ({"ROOT": "TRUST_FOLDER"}, {}, True),
        ({"ROOT/other": "TRUST_PARENT"}, {}, True),
        ({"ROOT": "TRUST_FOLDER", "ROOT/project": "DO_NOT_TRUST"}, {}, False),
        ({"ROOT": "DO_NOT_TRUST"}, {"GEMINI_CLI_TRUST_WORKSPACE": "true"}, True),
        ({"ROOT": "TRUST_FOLDER"}, {"GEMINI_RESTRICTED_MODE": "true"}, False),
        ({"ROOT": "TRUST_FOLDER"}, {"GEMINI_CLI_TRUSTED_FOLDERS_PATH": "/nowhere"}, None),
    ],
)
def test_longest_matching_rule_decides_directory_trust(user, rules, variables, expected):
    text = json.dumps(rules).replace("ROOT", str(user.project.parent))
    user.write(user.home / ".gemini/trustedFolders.json", f"// mine\n{text}")
    user.env |= variables
    assert is_trusted(user.environment) is expected


def test_project_settings_cannot_disable_trust_check(user):
    user.run("cgsh", "install", "gemini", check=True)
    user.write(".gemini/settings.json", '{"security": {"folderTrust": {"enabled": false}}}')
    assert b"warn  Gemini CLI does not trust" in user.run("cgsh", "doctor").stdout
    merge_settings(user, {"security": {"folderTrust": {"enabled": False}}})
    assert b"does not trust" not in user.run("cgsh", "doctor").stdout
