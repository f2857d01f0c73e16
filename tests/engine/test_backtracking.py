"""Outputs that can cause catastrophic backtracking. A regression exceeds the test suite's timeout."""

import pytest

from tests.support.engine import get_agent_text

TEXMF = "(/usr/share/texmf/tex/latex/base/article.cls\n"
CASES = {
    "latex": ("pdflatex a.tex", TEXMF + "(/" * 200 + " stuck\n", 50),
    "conda": ("conda install a", "Linking a" + "-1" * 990 + " stuck\n", 3000),
    "hex letters": ("./job", f"error {'a' * 1_000_000} stuck\n" + "INFO a step\nINFO step 2\n" * 30, 1),
}


@pytest.mark.parametrize(("command", "text", "repeat_count"), CASES.values(), ids=CASES)
def test_near_match_is_kept_without_backtracking(command, text, repeat_count):
    assert " stuck" in get_agent_text(command, text * repeat_count)


def test_table_with_20000_columns_is_filtered():
    header, *rows = (f"{n:<5}" * 20_000 for n in range(50))
    assert "49 49 49" in get_agent_text("./job", "\n".join([header, "-" * 9, *rows]))
