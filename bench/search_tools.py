"""Print the tokens that cgsh saves on each host's built-in search tools: `python -m bench.search_tools`.

A scripted model makes each real client search a copy of this repository's release 0.2.0.
"""

import subprocess
import tempfile
from pathlib import Path

from cgsh.ledger.tokens import estimate_tokens
from tests.support import copilot, opencode, pi
from tests.support.user import BIN, REPOSITORY, User

COMMIT = "5f2c732"
PATTERNS = ("import", "def test_", "TODO|raise ", "Environment", "budget", r"class \w+", "return None", "subprocess")
GLOBS = ("**/*.py", "**/*.toml", "tests/**/*.py", "cgsh/**/*.py")

# For each client: the host, its runner, its glob tool, and the arguments that make grep print numbered matches.
CLIENTS = {
    "OpenCode 1": ("opencode", opencode.run_agent, "glob", {}),
    "OpenCode 2": ("opencode", opencode.run_version_2_agent, "glob", {}),
    "Kilo": ("kilo", opencode.run_kilo_agent, "glob", {}),
    "Pi": ("pi", pi.run_agent_with_search_tools, "find", {}),
    "Copilot CLI": ("copilot", copilot.run_agent, "glob", {"output_mode": "content", "-n": True}),
}


def format_saving(user, results):
    """Return the share of the estimated tokens that cgsh saved in `results`, as a table cell."""
    original_tokens = result_tokens = 0
    for result in results:
        is_filtered = f"original: `{BIN}/cgsh show" in result
        original_tokens += estimate_tokens(user.recall(result) if is_filtered else result.encode())
        result_tokens += estimate_tokens(result.encode())
    return f"{1 - result_tokens / original_tokens:.0%}"


def main():
    archive = subprocess.run(["git", "archive", COMMIT], cwd=REPOSITORY, capture_output=True, check=True).stdout
    print("| Host | grep | glob |\n|---|--:|--:|")
    for title, (host, run_agent, glob_tool, grep_arguments) in CLIENTS.items():
        with tempfile.TemporaryDirectory() as directory:
            user = User(Path(directory))
            user.run("tar", "x", input=archive, check=True)
            user.run("cgsh", "install", host, check=True)
            steps = [("grep", {"pattern": pattern, **grep_arguments}) for pattern in PATTERNS]
            results = run_agent(user, steps + [(glob_tool, {"pattern": pattern}) for pattern in GLOBS])
            cells = format_saving(user, results[: len(steps)]), format_saving(user, results[len(steps) :])
        print(f"| {title} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
