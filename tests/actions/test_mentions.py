import re

from hypothesis import given
from hypothesis import strategies as st

from tests.support.shaping import apply_rules

RULE = {"shape": "mentions", "mention": r"(?P<name>\w+) <\S+>", "short": "{name}"}


def test_full_form_is_shown_only_at_the_first_mention():
    lines = ["by dev <dev@example.com> today", "by dev <dev@example.com> before"]
    assert apply_rules(lines, RULE) == [lines[0], "by dev before"]


def test_full_form_is_shown_again_when_it_changes():
    lines = ["dev <dev@example.com>", "dev <dev@example.org>", "dev <dev@example.com>"]
    assert apply_rules(lines, RULE) == lines


def test_mentions_are_compared_in_display_order():
    gather = {"group": r"^(?P<key>\d) (?P<item>.+)", "gather": True}
    lines = ["1 dev <dev@example.com>", "2 dev <dev@example.org>", "1 dev <dev@example.org>"]
    assert apply_rules(lines, gather, RULE) == ["1", "dev <dev@example.com>", "dev <dev@example.org>", "2", "dev"]


@given(st.lists(st.tuples(st.sampled_from(["dev", "bot"]), st.sampled_from(["a@example.com", "b@example.com"]))))
def test_every_mention_round_trips(authors):
    parsed_authors, addresses = [], {}
    for row in apply_rules([f"by {name} <{address}>" for name, address in authors], RULE):
        name, address = re.fullmatch(r"by (\w+)(?: <(.+)>)?", row).groups()
        addresses[name] = address or addresses[name]
        parsed_authors.append((name, addresses[name]))
    assert parsed_authors == authors
