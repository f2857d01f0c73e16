"""The facts about one run of a command that an entry point passes to the engine."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from cgsh.engine.run_snapshot import RunHistory
    from cgsh.shell.command import Command

MIN_BUDGET = 300  # characters; enough for a marker, the footer and a few lines

# The units in which a host measures an output.
CHARACTERS = "characters"
UTF8_BYTES = "UTF-8 bytes"
UTF16_UNITS = "UTF-16 units"  # the `length` of a JavaScript string


class Budget:
    """A host's output size limit. All sizes are in `unit`.

    Text longer than `limit` is truncated to `target`. Without cgsh, the host would show `host_truncation_size`
    of that text.
    """

    def __init__(
        self, limit: int, target: int | None = None, host_truncation_size: int | None = None, *, unit: str = CHARACTERS
    ) -> None:
        self.limit = limit
        self.target = target or limit
        self.host_truncation_size = host_truncation_size or limit
        self.unit = unit

    def measure(self, text: str) -> int:
        """Return the size of `text` in `unit`. An escaped invalid byte counts as the U+FFFD that replaces it."""
        if self.unit == CHARACTERS or text.isascii():
            return len(text)
        if self.unit == UTF8_BYTES:
            return len(text.encode("utf-8", "surrogatepass"))
        return len(text.encode("utf-16-le", "surrogatepass")) // 2

    def is_exceeded_by(self, output: bytes) -> bool:
        """Return whether `output` is larger than `limit`."""
        if output.isascii():
            return len(output) > self.limit
        prefix = output[: 4 * self.limit + 4]  # a character has at most 4 bytes
        return self.measure(prefix.decode("utf-8", "surrogateescape")) > self.limit

    def get_target_size(self, file_read_size: int) -> int | None:
        """Return the size to truncate the output to.

        Return None if the host shows only a preview and `file_read_size` alone reaches `limit`: truncation would then
        gain nothing.
        """
        if self.host_truncation_size >= self.limit:
            return self.target
        # This host shows a preview and saves the rest, so a small `target` serves only to keep the text short.
        if file_read_size >= self.limit:
            return None
        return min(self.target + file_read_size, self.limit)


class Call:
    def __init__(
        self,
        command: str,
        exit_code: int | None = None,
        *,
        budget: Budget | None = None,
        cgsh: str = "cgsh",
        rerun: str | None = None,
        has_stdin: bool = False,
        first_line: int = 1,
        working_directory: str | None = None,
        start_time: float | None = None,
        files: dict[str, bytes] | None = None,
        host_accepts: Callable[[bytes], bool] | None = None,
        compares_runs: bool = True,
        is_running: bool = False,
        is_stderr: bool = False,
    ) -> None:
        self.command = command
        self.exit_code = exit_code  # None while the command runs, or if the host does not report it
        self.budget = budget
        self.cgsh = cgsh  # the command that starts cgsh in the agent's shell, already quoted
        self.rerun = rerun  # the command that prints the raw output; offered only for a read-only command
        self.has_stdin = has_stdin  # stdin was a pipe or a file, which a re-run would lack
        self.first_line = first_line  # above 1 if the output continues lines that the agent has already received
        self.working_directory = working_directory  # where the command started, if not in the current directory
        self.start_time = start_time  # a `time.time` value, if the host reports one
        self.files = files or {}  # the current content of the files that a command list read, keyed as in `Part.files`
        self.host_accepts = host_accepts  # tests whether the host would deliver a replacement text untruncated
        self.compares_runs = compares_runs  # if false, the call neither reads nor changes the record of a previous run
        self.is_running = is_running  # more output may follow
        self.is_stderr = is_stderr  # the output is only stderr, and stdout is filtered separately
        # For a host on which short runs bypass cgsh: tests whether the command's previous run was long.
        self.was_previous_run_long: Callable[[], bool] | None = None
        self.run_history: RunHistory | None = None  # set by the pipeline, if this run may be compared with another
        self._parsed_command: Command | None = None

    def get_parsed_command(self) -> Command:
        """Return `command`, parsed on the first call. A short output never needs the parser."""
        if self._parsed_command is None:
            from cgsh.shell.command import Command

            self._parsed_command = Command(self.command)
        return self._parsed_command
