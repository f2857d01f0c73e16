"""Reads whether Gemini CLI trusts a directory. In an untrusted directory, it runs no hook from any settings file."""

import os
from pathlib import Path

from cgsh.environment import Environment
from cgsh.hosts.gemini.configuration import read_setting
from cgsh.hosts.gemini.locations import get_config_dir, get_settings_paths


def is_trusted(environment: Environment) -> bool | None:
    """Return whether `environment.cwd` is trusted. None means that the user has not decided, which is untrusted."""
    override = environment.variables.get("GEMINI_CLI_TRUST_WORKSPACE")
    if override == "false" or environment.variables.get("GEMINI_RESTRICTED_MODE") == "true":
        return False
    system_path, _, user_path, defaults_path = get_settings_paths(environment)  # a project cannot set its own trust
    settings_paths = [system_path, user_path, defaults_path]
    if override == "true" or read_setting(settings_paths, "security", "folderTrust", "enabled") is False:
        return True
    default_rules_path = os.path.join(get_config_dir(environment), "trustedFolders.json")
    rules = read_setting([environment.variables.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or default_rules_path])
    if not isinstance(rules, dict):
        return None
    matching_paths = [path for path, level in rules.items() if _is_covered_by_rule(environment.cwd, path, level)]
    if not matching_paths:
        return None
    return bool(rules[max(matching_paths, key=len)] != "DO_NOT_TRUST")


def _is_covered_by_rule(directory: str, rule_path: str, trust_level: object) -> bool:
    if trust_level == "TRUST_PARENT":
        rule_path = os.path.dirname(rule_path)
    return Path(directory).resolve().is_relative_to(Path(rule_path).resolve())
