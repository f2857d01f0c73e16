"""A filter that has cost a project more tokens than it saved backs off: it uses `lossless` there for some days."""

import time

from cgsh.config.back_offs import BackOff, write_back_offs
from cgsh.environment import Environment
from cgsh.store.retention import SECONDS_PER_DAY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

    from cgsh.config.prices import Prices

_MIN_RECALLS = 3
_WINDOW_DAYS = 7


def start_back_off_if_costly(connection: Connection, project: str, filter_name: str, prices: Prices) -> None:
    """Start a back-off if the recent recalls of `filter_name` in `project` cost more tokens than the filter saved."""
    now = time.time()
    window_start = now - _WINDOW_DAYS * SECONDS_PER_DAY
    previous_back_off = connection.execute(
        "SELECT until FROM back_offs WHERE project = ? AND filter = ?", (project, filter_name)
    ).fetchone()
    if previous_back_off:  # the events that caused it must not count again
        window_start = max(window_start, previous_back_off[0])
    parameters = (project, filter_name, window_start)
    (saved_tokens,) = connection.execute(
        "SELECT total(tokens_before - tokens_after) FROM outputs WHERE project = ? AND filter = ? AND time > ?",
        parameters,
    ).fetchone()
    recall_count, fetched_tokens = connection.execute(
        "SELECT count(*), total(tokens) FROM recalls JOIN outputs ON output = id "
        "WHERE project = ? AND filter = ? AND recalls.time > ?",
        parameters,
    ).fetchone()
    net_tokens = saved_tokens - fetched_tokens - recall_count * prices.step_tokens
    if recall_count >= _MIN_RECALLS and net_tokens < 0:
        row = (project, filter_name, now, now + prices.back_off_days * SECONDS_PER_DAY)
        connection.execute("INSERT OR REPLACE INTO back_offs VALUES (?, ?, ?, ?)", row)


def get_active_back_offs(connection: Connection) -> list[BackOff]:
    query = "SELECT project, filter, until FROM back_offs WHERE until > ? ORDER BY project, filter"
    return connection.execute(query, (time.time(),)).fetchall()


def end_back_off(connection: Connection, project: str, filter_name: str) -> None:
    statement = "UPDATE back_offs SET until = ? WHERE project = ? AND filter = ?"
    connection.execute(statement, (time.time(), project, filter_name))


def publish_back_offs(connection: Connection, environment: Environment) -> None:
    """Write the active back-offs to the file that each call reads."""
    write_back_offs(get_active_back_offs(connection), environment)


def describe_back_off(filter_name: str, end_time: float) -> str:
    date = time.strftime("%Y-%m-%d %H:%M", time.localtime(end_time))
    return (
        f"{filter_name} cost more than it saved, so it has backed off to lossless until {date}; `cgsh reset` ends that"
    )
