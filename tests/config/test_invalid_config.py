"""An invalid config.toml may disable filtering, but never deletes an original or stores a secret."""

import pytest

from cgsh.hosts.note import get_agent_note
from tests.support.filtering import (
    get_output_text,
    list_originals,
    make_noise,
    run_cgsh_filter,
    set_file_age,
    write_config,
)
from tests.support.projects import NOISE

EXCLUDE_VAULT = "[leave_alone]\ncommands = ['vault read']\n"
LONG_RETENTION = "[retention]\ndays = 365\n"
INVALID_CONFIGS = ["presett = 'tight'\n", "preset = 'tight\n", "[caps]\nlist = 'many'\n"]


def write_project_config(user, text, trusted=True):
    user.write(".cgsh/config.toml", text)
    if trusted:
        user.run("cgsh", "trust", "--yes", check=True)


@pytest.mark.parametrize("invalid_config", INVALID_CONFIGS)
def test_the_last_valid_settings_apply_while_the_file_is_invalid(user, invalid_config):
    write_config(user, EXCLUDE_VAULT + LONG_RETENTION)
    shown = run_cgsh_filter(user, make_noise("old"))
    set_file_age(list_originals(user)[0], 40)
    write_config(user, invalid_config)
    assert run_cgsh_filter(user, NOISE, "vault read db") == NOISE
    assert user.recall(run_cgsh_filter(user)) == NOISE
    assert user.recall(shown) == make_noise("old")
    for command in ("stats", "doctor"):
        assert "the last good settings hold" in get_output_text(user.run("cgsh", command))


def test_the_last_valid_settings_apply_while_the_directory_symlink_is_broken(user):
    config_directory = write_config(user, EXCLUDE_VAULT + LONG_RETENTION).parent
    shown = run_cgsh_filter(user, make_noise("old"))
    set_file_age(list_originals(user)[0], 40)
    config_directory.rename(user.home / "dotfiles")
    config_directory.symlink_to(user.home / "unmounted")
    assert run_cgsh_filter(user, NOISE, "vault read db") == NOISE
    assert user.recall(shown) == make_noise("old")
    assert "config.toml" in get_output_text(user.run("cgsh", "doctor"))


def test_exclusions_and_retention_added_by_an_invalid_edit_are_respected(user):
    write_config(user, "preset = 'tight'")
    shown = run_cgsh_filter(user, make_noise("old"))
    set_file_age(list_originals(user)[0], 40)
    write_config(user, INVALID_CONFIGS[0] + EXCLUDE_VAULT + LONG_RETENTION)
    assert run_cgsh_filter(user, NOISE, "vault read db") == NOISE
    assert run_cgsh_filter(user) != NOISE
    assert user.recall(shown) == make_noise("old")


def test_without_valid_settings_nothing_is_stored_or_deleted_until_the_file_is_fixed(user):
    shown = run_cgsh_filter(user, make_noise("old"))
    set_file_age(list_originals(user)[0], 40)
    write_config(user, INVALID_CONFIGS[1] + EXCLUDE_VAULT + LONG_RETENTION)
    assert run_cgsh_filter(user) == NOISE
    assert (user.recall(shown), len(list_originals(user))) == (make_noise("old"), 1)
    assert "config.toml has a mistake" in get_output_text(user.run("cgsh", "stats"))
    assert "nothing is filtered or stored" in get_output_text(user.run("cgsh", "doctor"))
    write_config(user, EXCLUDE_VAULT)
    assert run_cgsh_filter(user) != NOISE
    assert "expired" in get_output_text(user.run("cgsh", "show", shown.split()[-1][:12].decode()))


@pytest.mark.parametrize("trusted_again", [True, False])
def test_project_exclusions_apply_after_an_invalid_edit_until_trust_is_revoked(user, trusted_again):
    write_project_config(user, EXCLUDE_VAULT)
    write_project_config(user, INVALID_CONFIGS[0], trusted_again)
    assert run_cgsh_filter(user, NOISE, "vault read db") == NOISE
    assert run_cgsh_filter(user) != NOISE
    user.run("cgsh", "trust", "--revoke", check=True)
    assert run_cgsh_filter(user, NOISE, "vault read db") != NOISE


def test_a_project_file_that_was_never_valid_disables_storing_only_once_trusted(user):
    write_project_config(user, INVALID_CONFIGS[0] + EXCLUDE_VAULT, trusted=False)
    assert run_cgsh_filter(user) != NOISE
    write_project_config(user, INVALID_CONFIGS[0] + EXCLUDE_VAULT)
    assert run_cgsh_filter(user, make_noise("b")) == make_noise("b")


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_doctor_blames_the_invalid_file_and_not_the_hook(user, host):
    user.run("cgsh", "install", host, check=True)
    write_config(user, INVALID_CONFIGS[0])
    report = get_output_text(user.run("cgsh", "doctor"))
    assert "did you mean `preset`" in report
    assert "cannot be checked while config.toml is invalid" in report
    assert "cgsh install" not in report


@pytest.mark.parametrize(
    ("text", "has_note"), [("", False), ("tell_agent = true", True), ("tell_agent = true\npreset =", False)]
)
def test_agent_note_needs_a_valid_file_that_enables_it(user, text, has_note):
    write_config(user, text)
    assert bool(get_agent_note(user.environment)) == has_note
