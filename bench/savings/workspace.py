"""A temporary home in which commands run, isolated from the user's settings."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

_TIMEOUT_SECONDS = 300
_PACKAGE_JSON = Path(__file__).with_name("package.json")


@dataclass(frozen=True)
class Run:
    command: str
    exit_code: int
    output: str


class Workspace:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.project_directory = home / "shop"
        path = [Path(sys.executable).parent, home / "node_modules/.bin", os.environ["PATH"]]
        self.variables = {
            "HOME": str(home),
            "PATH": os.pathsep.join(map(str, path)),
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "TERM": "xterm-256color",
            "CLAUDECODE": "1",  # as in Claude Code's shell, where some tools print less
            "GOFLAGS": "-count=1",  # otherwise a case's second run comes from Go's test cache
            "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
            "RTK_TELEMETRY_DISABLED": "1",
            "NPM_CONFIG_UPDATE_NOTIFIER": "false",
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        }
        # rtk's hook is called but not installed. rtk's warning about that would count as output tokens.
        for config_directory in (home / ".config/rtk", home / "Library/Application Support/rtk"):
            config_directory.mkdir(parents=True)
            (config_directory / "config.toml").write_text("[hooks]\nsuppress_hook_warning = true\n")

    def has_program(self, program: str) -> bool:
        return shutil.which(program, path=self.variables["PATH"]) is not None

    def install_npm_tools(self) -> None:
        """Install the tools in package.json. Only this step uses the network, and so the user's npm settings."""
        shutil.copy(_PACKAGE_JSON, self.home)
        options = ["--no-package-lock", "--no-audit", "--no-fund", "--prefer-offline", "--loglevel=error"]
        subprocess.run(["npm", "install", *options], cwd=self.home, stdout=sys.stderr, check=False)

    def clear(self) -> None:
        """Replace the project directory with an empty one."""
        shutil.rmtree(self.project_directory, ignore_errors=True)
        self.project_directory.mkdir()

    def run(self, command: str, stdin: str | None = None) -> Run:
        """Run `command` as an agent's shell tool does: without a terminal, and with stderr merged into stdout."""
        stdin_source: int | None = subprocess.DEVNULL
        stdin_bytes = None
        if stdin is not None:
            stdin_source, stdin_bytes = None, stdin.encode()
        process = subprocess.run(
            ["bash", "-c", command],
            cwd=self.project_directory,
            env=self.variables,
            input=stdin_bytes,
            stdin=stdin_source,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=_TIMEOUT_SECONDS,
            check=False,
        )
        return Run(command, process.returncode, self._normalize_paths(process.stdout.decode(errors="replace")))

    def _normalize_paths(self, output: str) -> str:
        """Return `output` with fixed paths for this machine's, so that token counts do not depend on them."""
        output = output.replace(str(self.home), "/home/dev")
        for prefix, replacement in {sys.prefix: "/home/dev/shop/.venv", sys.base_prefix: "/usr"}.items():
            output = output.replace(f"{prefix}/", f"{replacement}/")
        return output
