"""Small real projects and outputs that several tests run commands on."""

import sys

# An unknown tool whose 200 lines are certain to be filtered.
NOISY = [sys.executable, "-c", "for n in range(200): print(f'INFO fetched page {n} of the index')"]
NOISE = "".join(f"INFO fetched page {index} of the index\n" for index in range(200)).encode()
VARIED = "".join(f"{chr(0x4E00 + index) * 9}\n" for index in range(90)).encode()  # long, with nothing to fold


def create_changed_repository(user, file_count=12):
    """Create a repository with uncommitted changes in `file_count` files, and return its `git diff` output."""
    for index in range(file_count):
        user.write(f"shop/part_{index}.py", "".join(f"limit_{index}_{row} = {row * 7}\n" for row in range(40)))
    for argv in (["init", "-q"], ["add", "."], ["commit", "-qm", "start"]):
        user.run("git", *argv, check=True)
    for index in range(file_count):
        file = user.project / f"shop/part_{index}.py"
        file.write_text(file.read_text().replace("= 70\n", "= 71\n").replace("= 210\n", "= 211\nextra = 1\n"))
    return user.run("git", "diff").stdout


def get_changed_lines(diff):
    return [line for line in diff.splitlines() if line[:1] in b"+-" and line and line[:4] not in (b"+++ ", b"--- ")]


def create_failing_suite(user, passing_count=120, failing_count=25):
    """Write a pytest suite, and return a map from each failing test's name to its message."""
    exception_names = ["ValueError", "KeyError", "TypeError", "RuntimeError", "LookupError"]
    subjects = ["coupon", "invoice", "refund", "basket", "payout"]
    failures = {}
    source = "".join(
        f"def test_total_of_order_{index}():\n    assert sum([{index}, 1]) == {index + 1}\n\n\n"
        for index in range(passing_count)
    )
    for index in range(failing_count):
        name, message = (
            f"test_{subjects[index % 5]}_rule_{index}",
            f"{subjects[index // 5 % 5]} limit {index} was not applied",
        )
        failures[name] = message
        source += (
            f"def {name}():\n    rows = [{{'id': row, 'cents': row * {index}}} for row in range(3)]\n"
            f"    total = sum(row['cents'] for row in rows)\n    if total >= 0:\n"
            f"        raise {exception_names[index % 5]}({message!r})\n\n\n"
        )
    user.write("tests/test_orders.py", source)
    return failures


def add_tool(user, name, output, status=0):
    """Create the program `name`, unknown to cgsh, that prints `output`. Return the command that runs it."""
    data = user.write(f"{name}.out", output)
    user.write(name, f"#!/bin/sh\n/bin/cat '{data}'\nexit {status}\n").chmod(0o755)
    return f"./{name}"


def make_varied_lines(count, start=0):
    """Return `count` lines that have nothing in common for a filter to fold."""
    words = [f"{a}{b}{c}" for a in "bdgklmnprs" for b in ("a", "ee", "i", "oo", "u") for c in "bdgklmnt"]
    word_indexes = ((i % 400, i // 400 % 400, i * i % 397, i * 7 % 389) for i in range(start, start + count))
    return "".join(" ".join(words[word_index] for word_index in line) + "\n" for line in word_indexes)
