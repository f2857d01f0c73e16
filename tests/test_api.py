from functools import partial
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cgsh
from tests.support.engine import FILTER_FILES
from tests.support.filtering import add_filter, write_config
from tests.support.projects import NOISE


@pytest.fixture(autouse=True)
def _user_environment(user, monkeypatch):
    for name, value in user.env.items():
        monkeypatch.setenv(name, value)


@pytest.mark.parametrize("output", [NOISE, NOISE.decode()], ids=["bytes", "text"])
def test_long_output_is_filtered_and_stored(user, output):
    result = cgsh.filter_output("./crawl", output, 0)
    assert (result.changed, result.verdict, result.filter) == (True, "filtered", "generic")
    assert result.text.endswith(f"`cgsh show {result.id}`]\n")
    assert user.recall(result.text) == NOISE


def test_short_output_is_unchanged():
    assert cgsh.filter_output("ls", "a\r\n\udcff") == cgsh.Filtered("a\r\n\udcff", False, "short", None, None)


def test_text_with_lone_surrogate_is_unchanged():
    text = NOISE.decode() + "\ud800"
    assert cgsh.filter_output("./crawl", text).text == text


def test_budget_is_respected_and_too_small_budget_is_rejected():
    output = "".join(f"{chr(0x4E00 + n) * 9}\n" for n in range(900))
    assert len(cgsh.filter_output("./crawl", output, budget=500).text) <= 500
    with pytest.raises(ValueError, match="at least 300"):
        cgsh.filter_output("./crawl", output, budget=5)


@given(st.sampled_from(FILTER_FILES), st.integers(0, 1500), st.binary(max_size=3))
def test_corrupt_filter_or_config_never_loses_output(user, path, index, corruption):
    text = Path(path).read_bytes().partition(b"[[test]]")[0].replace(b"commands = [", b"commands = ['crawl', ")
    for write in (partial(add_filter, user, "damaged.toml"), partial(write_config, user)):
        write(text[:index] + corruption + text[index + 1 :])
    result = cgsh.filter_output("./crawl", NOISE + b"fatal: page 200 is gone\n")
    assert "fatal: page 200 is gone" in result.text
    assert result.verdict != "cgsh failed"


def test_crash_returns_original_and_logs_traceback(monkeypatch, user):
    monkeypatch.setattr("cgsh.pipeline.shrink_output", lambda *_: 1 / 0)
    assert cgsh.filter_output("./crawl", NOISE).text == NOISE.decode()
    assert "ZeroDivisionError" in (user.home / ".local/state/cgsh/crash.log").read_text()


def test_float_exit_code_gives_working_hint(user):
    assert user.recall(cgsh.filter_output("./crawl", NOISE, 1.0).text) == NOISE
