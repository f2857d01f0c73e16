import json

import pytest

from cgsh.engine.size import is_short
from tests.support.shells import BASHES
from tests.support.user import REPOSITORY, require_program


def is_forwarded(user, shell, payload):
    """Return whether if_long.sh forwards `payload`, and assert that a forwarded payload is unchanged."""
    text = json.dumps(payload, separators=(",", ":"), ensure_ascii=False).encode()
    stdout = user.run(require_program(shell), REPOSITORY / "cgsh/hosts/if_long.sh", "cat", input=text).stdout
    assert stdout in (b"", text)
    return bool(stdout)


@pytest.mark.parametrize("shell", ["sh", *BASHES])
@pytest.mark.parametrize("line_ending", ["\n", "\r"])
@pytest.mark.parametrize("line_count", [0, 49, 50, 5000])
def test_threshold_matches_engine_is_short(user, shell, line_ending, line_count):
    output = line_ending.join(['* $(touch made) `é` %s "returnDisplay": \\ '] * line_count)
    assert is_forwarded(user, shell, {"output": output}) != is_short(output.encode())
    assert not (user.project / "made").exists()


@pytest.mark.parametrize("shell", ["sh", *BASHES])
@pytest.mark.parametrize("padding", range(3))
def test_large_payload_is_unchanged_if_prefix_ends_inside_character(user, shell, padding):
    assert is_forwarded(user, shell, {"output": " " * padding + "\N{SNOWMAN}" * 50_000 + "\n" * 50})


def test_gemini_return_display_is_not_counted(user):
    assert not is_forwarded(user, "sh", {"llmContent": "line\n" * 40, "returnDisplay": "line\n" * 40})


def test_copilot_preview_of_saved_output_counts_as_long(user):
    assert is_forwarded(user, "sh", {"textResultForLlm": "Output too large to read at once (1.7 MB). Saved to: x"})
    assert not is_forwarded(user, "sh", {"textResultForLlm": '"textResultForLlm":"Output too large'})
