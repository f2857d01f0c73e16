import pytest

from tests.support.projects import add_tool
from tests.support.shells import SHELLS
from tests.support.trap import NOISE, Session


@pytest.fixture(params=SHELLS)
def shell(request):
    return request.param


@pytest.fixture
def session(user, shell):
    return Session(user, shell)


@pytest.fixture(autouse=True)
def _noisy_tools(user):
    add_tool(user, "noisy", NOISE)
    add_tool(user, "failing", NOISE + "error: no space in the attic\n", status=3)
