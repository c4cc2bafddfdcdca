"""Cutting dates into periods."""

from collections.abc import Callable, Mapping
from datetime import date
from typing import NamedTuple

import numpy as np

EARLIER, LATER = "earlier", "later"
_USUAL_STEPS = range(5, 15)
_MOST_STEPS = 31  # If the next longer period gives fewer steps than usual.
_THIN_TAIL = 0.01
_PLACEHOLDER_DAYS = 20 * 365  # So far from the others, 1900-01-01 or 2099-12-31 means "unknown".


class Period(NamedTuple):
    number: Callable[[date], int]  # It grows by one from each period to the next.
    name: Callable[[int], str]


def _years(count: int) -> Period:
    return Period(
        lambda day: day.year // count, lambda n: f"{n * count:04} to {(n + 1) * count - 1:04}"
    )


_PERIODS = {
    "day": Period(date.toordinal, lambda n: str(date.fromordinal(n))),
    "week": Period(
        lambda day: (day.toordinal() - 1) // 7, lambda n: f"week of {date.fromordinal(7 * n + 1)}"
    ),
    "month": Period(
        lambda day: 12 * day.year + day.month - 1, lambda n: f"{n // 12:04}-{n % 12 + 1:02}"
    ),
    "quarter": Period(
        lambda day: 4 * day.year + (day.month - 1) // 3, lambda n: f"{n // 4:04} Q{n % 4 + 1}"
    ),
    "year": Period(lambda day: day.year, lambda n: f"{n:04}"),
    "five years": _years(5),
    "decade": Period(lambda day: day.year // 10, lambda n: f"{n * 10:04}s"),
    "century": _years(100),
}


def into_periods(rows: Mapping[date, int], asked: str | None) -> tuple[dict[date, str], list[str]]:
    """From each day's number of rows: its period, and all periods in order, even empty ones.

    Stray days are EARLIER or LATER, which are no periods.
    """
    days = sorted(rows)
    kept = _without_strays(days, np.array([rows[day] for day in days]))
    running = np.cumsum([rows[day] for day in kept])
    ends = np.searchsorted(running, running[-1] * np.array([_THIN_TAIL, 1 - _THIN_TAIL]))
    bulk = kept[ends[0] : ends[1] + 1]
    period = _PERIODS[asked] if asked else _readable(kept, bulk)
    steps = _steps(period, kept)
    if not asked and len(steps) > max(_USUAL_STEPS[-1], len(_steps(period, bulk)) + 2):
        steps = _steps(period, bulk)
    names = {n: period.name(n) for n in steps}
    name_of = {
        day: names.get(period.number(day), EARLIER if day < bulk[0] else LATER) for day in days
    }
    return name_of, list(names.values())


def _steps(period: Period, days: list[date]) -> range:
    return range(period.number(days[0]), period.number(days[-1]) + 1)


def _without_strays(days: list[date], rows: np.ndarray) -> list[date]:
    """Less typing errors and placeholders, which lie beyond a long gap at either end."""
    ordinals = np.array([day.toordinal() for day in days])
    before = np.cumsum(rows)
    low, high = np.searchsorted(before, before[-1] * np.array([0.25, 0.75]))
    gaps = np.diff(ordinals)
    start, stop = 0, len(days)
    for at in np.flatnonzero(gaps > max(31, 4 * (ordinals[high] - ordinals[low]))).tolist():
        is_early = at < low
        n_rows = before[at] if is_early else before[-1] - before[at]
        n_days = at + 1 if is_early else len(days) - at - 1
        is_placeholder = gaps[at] > _PLACEHOLDER_DAYS and n_days <= 3
        if is_placeholder or n_rows <= max(2, 2 * _THIN_TAIL * before[-1]):
            start, stop = (at + 1, stop) if is_early else (start, min(stop, at + 1))
    return days[start:stop]


def _readable(days: list[date], bulk: list[date]) -> Period:
    """The shortest period that cuts the bulk of the days into few steps, but not too few."""
    periods = list(_PERIODS.values())
    # A column of months or years reads as the first day of each, and names nothing shorter.
    if all(day.day == 1 for day in days):
        are_years = len(days) > 1 and all(day.month == 1 for day in days)
        if are_years and len(days) <= _USUAL_STEPS[-1]:
            return _PERIODS["year"]
        periods = periods[list(_PERIODS).index("year" if are_years else "month") :]
    counts = [len(_steps(period, bulk)) for period in periods]
    at = next((at for at, count in enumerate(counts) if count <= _USUAL_STEPS[-1]), -1)
    is_coarse = at > 0 and counts[at] < _USUAL_STEPS[0] and counts[at - 1] <= _MOST_STEPS
    return periods[at - is_coarse]
