"""Records an output or a recall. Recording never waits for the database, and its errors never reach the command."""

from cgsh.digest import create_hasher
from cgsh.engine.result import FALLBACK, FILTERED
from cgsh.environment import Environment
from cgsh.ledger import journal
from cgsh.ledger.program_names import is_command_word, is_known_program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cgsh.engine.result import Result
    from cgsh.shell.program import Program


def record_output(
    command_line: str, result: Result, host: str, token_counts: tuple[int, int], entry_id: str, environment: Environment
) -> None:
    """Record a long output. `token_counts` are its sizes before and after filtering."""
    recall_keys = ("", "")
    if result.text is not None:  # only a filtered output can be recalled
        recall_keys = (entry_id, _hash_command(result.programs))
    program, filter_name = get_recordable_program(command_line, result, environment), result.filter_name
    verdict = result.verdict
    if result.violations and verdict == FILTERED:
        verdict = FALLBACK
    _record_event(environment, journal.OUTPUT, host, program, filter_name, verdict, *token_counts, *recall_keys)


def get_recordable_program(command_line: str, result: Result, environment: Environment) -> str:
    """Return the name of the command's last program, or "" if that word may be an argument, and so a secret."""
    program = result.programs[-1].name if result.programs else ""
    if is_command_word(program, command_line):
        return program
    if is_known_program(program, result.filter_name, environment.find_project_root()):
        return program
    return ""


def record_show(entry_id: str, token_count: int, environment: Environment) -> None:
    """Record that `cgsh show` printed `token_count` tokens of the original `entry_id`."""
    _record_event(environment, journal.SHOW, entry_id, token_count)


def record_rerun(command_line: str, environment: Environment) -> None:
    """Record an unfiltered run of `command_line`, which counts as a recall if it follows a filtered run."""
    if journal.find_directories(environment):
        from cgsh.shell.command import Command

        _record_event(environment, journal.RERUN, _hash_command(Command(command_line).programs))


def try_ingest_journal(environment: Environment) -> None:
    """Ingest the journal if the database is available at once, and ignore any error."""
    try:
        from cgsh.ledger.ingest import ingest_journal

        ingest_journal(environment).close()
    except Exception:  # for example, a locked or read-only database; the journal keeps the events for the next ingest
        pass


def _hash_command(programs: list[Program]) -> str:
    """Return a digest that is long enough to match a rerun within minutes, and too short to reveal the arguments."""
    text = "\0".join(program.text for program in programs)
    return create_hasher(text.encode(errors="replace")).hexdigest()[:6]


def _record_event(environment: Environment, kind: str, *fields: object) -> None:
    should_ingest = journal.append_event(environment, kind, *fields)
    if should_ingest:
        try_ingest_journal(environment)
