from hypothesis import given
from hypothesis import strategies as st

from cgsh.hosts.claude.simulated_client import build_script
from cgsh.hosts.claude.wrapper import extract_command

FRAGMENTS = ["'", '"', "'\"'\"'", " ", "\n", "\\", "ls", " eval ", " < /dev/null", " && pwd -P >| x", "é"]


@given(st.lists(st.sampled_from(FRAGMENTS), min_size=1).map("".join))
def test_any_command_is_extracted_from_the_clients_script(tmp_path, command):
    assert (
        extract_command(build_script("{ 'eval' 'case x in '\"'\"'y'\"'\"') ;; esac'; }", command, tmp_path)) == command
    )


def test_a_script_of_another_form_has_no_command():
    assert extract_command("eval 'ls'") is None
    assert extract_command("bash -c 'ls' && pwd -P >| x") is None
