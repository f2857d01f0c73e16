import os
import signal

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

from tests.support.user import User

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# Hypothesis also draws constants from the modules imported so far. The examples would then depend on the test order.
providers._get_local_constants = lambda: providers._local_constants

# A shell starts a background job with SIGINT ignored, and the commands that the signal tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def user(tmp_path):
    return User(tmp_path)


@pytest.fixture(autouse=True)
def _isolated_home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path_factory.getbasetemp() / "stray-home"))
    for name in list(os.environ):
        if (
            name.startswith(("XDG_", "CLAUDE", "CODEX", "GEMINI", "OPENCODE", "COPILOT", "KILO", "PI_", "CGSH"))
            and "TESTS" not in name
        ):
            monkeypatch.delenv(name)
