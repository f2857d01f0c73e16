"""Find pauses in a series of log entries. A note that spans a pause would read as uninterrupted activity."""

from itertools import pairwise

from cgsh.engine.patterns.compile_cache import compile_builtin_pattern

_CLOCK = compile_builtin_pattern(r"(?:(?:^(\d\d)/\w{3}/\d{4}|(\d\d?))[T: -]+)?\b(\d\d?):(\d\d):(\d\d)(?!:)")
_SECONDS_PER_DAY = 86_400
_MIN_GAP_SECONDS = 10
_MAX_GAPS = 5
# A gap is this many times longer than 90% of the intervals.
_PERIODIC_GAP_FACTOR = 2.5
_IRREGULAR_GAP_FACTOR = 10


def split_at_gaps[T](entries: list[T], times: list[str]) -> list[list[T]]:
    """Split `entries`, which have the timestamps `times`, at their longest pauses."""
    intervals = get_intervals(times)
    if len(intervals) < 2 or max(intervals) < _MIN_GAP_SECONDS:
        return [entries]
    ranked = sorted(intervals)
    median, usual_maximum = ranked[len(ranked) // 2], ranked[(len(ranked) - 1) * 9 // 10]
    factor = _PERIODIC_GAP_FACTOR if 0 < usual_maximum <= 1.5 * median else _IRREGULAR_GAP_FACTOR
    threshold = max(factor * usual_maximum, _MIN_GAP_SECONDS)
    gaps = sorted((-interval, index) for index, interval in enumerate(intervals, 1) if interval >= threshold)
    starts = sorted(index for _, index in gaps[:_MAX_GAPS])
    return [entries[start:stop] for start, stop in pairwise([0, *starts, len(entries)])]


def get_intervals(times: list[str]) -> list[float]:
    """Return the seconds from each of the timestamps `times` to the next, or [] if one of them is empty."""
    if not all(times):
        return []
    parsed_times = {time: _parse_time(time) for time in set(times)}
    intervals = []
    for (day, seconds), (next_day, next_seconds) in pairwise(map(parsed_times.__getitem__, times)):
        interval = next_seconds - seconds
        if next_day > day:
            interval += (next_day - day) * _SECONDS_PER_DAY
        elif next_day < day or (not day and interval < -_SECONDS_PER_DAY / 2):  # a new month, or midnight
            interval += _SECONDS_PER_DAY
        intervals.append(interval)
    return intervals


def find_timestamp(text: str) -> str:
    """Return the first time of day in `text`, with its day of the month, or "" if there is none."""
    match = _CLOCK.search(text.replace("T", " "))
    return match[0] if match else ""


def _parse_time(time: str) -> tuple[int, float]:
    """Return the day of the month in `time`, or 0 if it has none, and the seconds since that day or the epoch began."""
    if match := _CLOCK.search(time.replace("T", " ")):
        day = int(match[1] or match[2] or 0)
        return day, int(match[3]) * 3600 + int(match[4]) * 60 + int(match[5])
    extra_digit_count = max(len(time.partition(".")[0]) - 10, 0)  # an epoch time may be in milliseconds or less
    return 0, float(time) / 10**extra_digit_count
