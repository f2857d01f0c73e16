import shlex

from hypothesis import given
from hypothesis import strategies as st

from cgsh.programs import join_shell_words


@given(st.lists(st.text("aZ0_@%+=:,./-é '$\n*~", max_size=4)))
def test_quoting_matches_shlex_join(words):
    assert join_shell_words(words) == shlex.join(words)
