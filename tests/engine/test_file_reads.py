"""A file read stays exact however it is spelt, and whatever happens to the file or the directory."""

import subprocess

import pytest

from cgsh.engine.call import Call
from cgsh.environment import Environment
from cgsh.named_files import read_named_files
from tests.support.engine import get_agent_text
from tests.support.user import BIN

QUEUE = "queue\nof jobs\n" + "".join(f"job {n} is waiting\n" for n in range(80))
SCRIPT = "#!/bin/sh\nseq -f 'INFO fetched page %g' 200\n"


@pytest.fixture
def run(tmp_path):
    """Return a function that runs a command in a directory with sample files, and filters it without a start time."""
    files = {
        "queue.txt": QUEUE,
        "sub/queue.txt": "queue\nof jobs\n",
        "fetch": SCRIPT,
        "fetch.sh": SCRIPT,
        "drain": "#!/bin/sh\nsed -i '3,$d' queue.txt; echo drained\n",
        "up.sh": "cd ..\n",
    }
    (tmp_path / "sub").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)

    def run_command(command, directory=""):
        variables = {"PATH": f"{BIN}:/usr/bin:/bin", "HOME": str(tmp_path)}
        process = subprocess.run(["bash", "-c", command], cwd=tmp_path / directory, env=variables, capture_output=True)
        call = Call(command, working_directory=str(tmp_path / directory))
        contents = read_named_files(call, Environment(variables, str(tmp_path)))
        return get_agent_text(command, process.stdout.decode(), process.returncode, files=contents)

    return run_command


@pytest.mark.parametrize(
    "command",
    [
        'git init -q; git add .; echo "$(git show :queue.txt)"',
        'git init -q; git add .; text=$(git cat-file -p :queue.txt); echo "$text"',
        'gzip queue.txt; printf "%s\\n" "$(cd . && gunzip -c queue.txt.gz)"',
        "echo \"$(bash -c 'cat queue.txt')\"",
        'echo "$(echo "$(<queue.txt)")"',
        'echo "${unset:-$(cat queue.txt)}"',
        'declare text="$(cat queue.txt)"; echo "$text"',
        'readarray -t rows < <(cat queue.txt); for row in "${rows[@]}"; do echo "$row"; done',
        'IFS=$\'\\n\'; rows=($(cat queue.txt)); printf "%s\\n" "${rows[@]}"',
        "IFS=$'\\n'; for row in $(cat queue.txt); do echo \"$row\"; done",
        'exec 3<queue.txt; while read -u 3 row; do echo "$row"; done',
        "python -c \"print(open('queue.txt').read())\"",
        "false && cd sub; cat queue.txt; ./fetch",
        "true || cd sub; cat queue.txt; ./fetch",
        "if false; then cd sub; fi; cat queue.txt; ./fetch",
        "{ false && cd sub; }; cat queue.txt; ./fetch",
        "true | cd sub; cat queue.txt; ./fetch",
        "cd sub; . ../up.sh; cat queue.txt; ../fetch",
        "cd sub; env --chdir=.. cat queue.txt; ../fetch",
        "cd sub; env -C .. sh -c 'cat queue.txt'; ../fetch",
        "cat queue.txt; ./drain",
        "cat queue.txt; cp sub/* .; ./fetch.sh",
        "cat queue.txt; sed -i '3,$d' *.txt; ls",
        "cat queue.txt; sh drain; seq 3",
    ],
)
def test_file_read_is_exact(run, command):
    assert QUEUE in run(command)


@pytest.mark.parametrize(
    "command",
    ["cat fetch && ./fetch", "cat fetch; sh -e fetch", "cat fetch.sh; ./fetch", "true && cd . && cat fetch && ./fetch"],
)
def test_script_is_exact_and_its_output_is_filtered(run, command):
    result = run(command)
    assert result.startswith(SCRIPT)
    assert "page 100" not in result


@pytest.mark.parametrize("command", ["ls; pytest -q 2>&1 | tail -{}", "pytest -q 2>&1 | head -{}; ls"])
@pytest.mark.parametrize("limit", [38, 40, 42, 44])
def test_listing_is_not_moved_into_a_truncated_failure(run, tmp_path, command, limit):
    tests = "".join(f"def test_{n}():\n    total = {n}\n    assert total == -1\n" for n in range(8))
    (tmp_path / "test_totals.py").write_text(tests)
    names = [f"report_{letter}.txt" for letter in "abcdefghijklmn"]
    for name in names:
        (tmp_path / name).touch()
    assert "".join(f"\n{name}" for name in names) in run(command.format(limit))
