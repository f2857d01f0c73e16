"""Fuzz target: any command string parses, selects filters and obeys `# cgsh:raw`. See `harness`."""

from tests.fuzz.harness import instrument_imports, run_fuzzer

with instrument_imports():
    from cgsh.engine.line import decode_text, encode_text
    from cgsh.engine.selection import Selection
    from cgsh.shell.command import Command
    from tests.support.engine import CATALOGUE, SAMPLES

SYNTAX_SEEDS = [
    "cd /srv && A=1 env -u B timeout -k 1 5 uv run --with x python -m pytest -q 2>&1 | tee log | tail -n 5",
    'for f in *.py; do echo "$(cat "$f")" `nl a` ${x:-y} $\'a\\\'b\'; done >out <in',
    "cat <<-'END' | bash -lc 'eval \"git -C x show a:b\"'\n\ttext\n\tEND\n(make &) || diff <(ls a) >(sort -u) # note",
    "cg-run --raw -c 'npx -p a b@1' ; find . -exec sed -n 1p {} + | xargs -n 1 grep x |& sort -n; ssh h cat a.log.1",
]


def check_input(data):
    text = decode_text(data)
    command = Command(text)
    selection = Selection(command, CATALOGUE, ())
    selection.is_read_only(has_stdin=False)
    assert selection.is_endless in (True, False)
    raw_command = Command(f"# cgsh:raw\n{text}")
    assert raw_command.is_raw or raw_command.is_requested_text, "`# cgsh:raw` was ignored"


if __name__ == "__main__":
    run_fuzzer(check_input, map(encode_text, [*SYNTAX_SEEDS, *(command for command, _, _ in SAMPLES)]), max_length=2000)
