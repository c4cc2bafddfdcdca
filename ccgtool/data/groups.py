"""Sorting documents into a few groups by a column: its categories, ranges or periods."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

import numpy as np

from ccgtool.data.columns import usual_spellings
from ccgtool.data.dates import (
    AmbiguousDates,
    are_steps_of_time,
    dates_of_numbers,
    read_dates,
    read_steps,
)
from ccgtool.data.periods import into_periods
from ccgtool.data.values import read_amounts, read_numbers
from ccgtool.errors import CcgError
from ccgtool.reporting import note

BLANK = "(blank)"
OTHER = "(other)"
MOST_CATEGORIES = 200
_MOST_STEPS = 12
_RANGES = 6


@dataclass(frozen=True, eq=False)
class Groups:
    kind: str  # "categories" (the largest first), or "numbers", "dates" or "steps" (in order)
    names: list[str]  # The first `n_proper` are values; OTHER and BLANK may follow.
    n_proper: int
    of_document: np.ndarray  # (documents,): an index into `names`
    days: np.ndarray | None = None  # For dates, (documents,): datetime64[D], NaT if there is none
    timeline: Sequence[str] = ()  # If the groups are steps of time: all of them, even empty ones

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.of_document, minlength=len(self.names))


def group(cells: Sequence[str], heading: str = "", period: str | None = None) -> Groups:
    """Numbers fall into round ranges, dates into periods, the rest as typed."""
    tally = Counter(filter(None, map(str.strip, cells)))
    numbers = read_numbers(tally)
    timeline: list[str] = []
    try:
        dates = dates_of_numbers(numbers, heading) if numbers else read_dates(tally)
    except AmbiguousDates as doubt:
        if period:
            raise CcgError(f"{doubt}. Write the column {heading!r} as year-month-day.") from None
        note(f"{doubt}, so they are grouped as typed. Write them as year-month-day to get periods.")
        dates = {}
    if dates:
        rows = Counter[date]()
        for cell, day in dates.items():
            rows[day] += tally[cell]
        of_day, timeline = into_periods(rows, period)
        kind = "dates"
        name_of = {cell: of_day[dates[cell]] for cell in sorted(dates, key=dates.__getitem__)}
    elif numbers:
        kind, name_of = "numbers", _ranges(numbers, tally)
    elif 1 < len(tally) <= MOST_CATEGORIES and (steps := read_steps(tally)):
        usual = usual_spellings(tally)
        kind, name_of = (
            "steps",
            {cell: usual[cell] for cell in sorted(steps, key=steps.__getitem__)},
        )
        timeline = list(dict.fromkeys(name_of.values())) if are_steps_of_time(steps) else []
    elif len(tally) <= MOST_CATEGORIES and (scale := _scale(tally)):
        kind, name_of = "steps", scale
    else:
        kind, name_of = "categories", _categories(tally)
    index = {name: at for at, name in enumerate(dict.fromkeys(name_of.values()))}
    n_proper = len(index)
    codes = {cell: index[name_of[cell]] if cell in name_of else n_proper for cell in tally}
    names = [*index, *[OTHER] * (len(name_of) < len(tally))]
    of_document = np.array([codes.get(cell.strip(), len(names)) for cell in cells], np.int32)
    names += [BLANK] * (tally.total() < len(cells))
    days = _days(cells, dates) if dates else None
    return Groups(kind, names, n_proper, of_document, days, timeline)


def _days(cells: Sequence[str], dates: dict[str, date]) -> np.ndarray:
    ordinals = np.array(
        [dates[cell].toordinal() if cell in dates else 0 for cell in map(str.strip, cells)]
    )
    return np.where(ordinals, np.datetime64(date.min) + (ordinals - 1), np.datetime64("NaT", "D"))


def _categories(tally: Counter[str]) -> dict[str, str]:
    """The commonest categories, each under its usual spelling."""
    name_of = usual_spellings(tally)
    sizes = Counter[str]()
    for cell, name in name_of.items():
        sizes[name] += tally[cell]
    ranked = sorted(sizes, key=lambda name: (-sizes[name], name))[:MOST_CATEGORIES]
    rank = {name: place for place, name in enumerate(ranked)}
    cells = sorted(
        (cell for cell in name_of if name_of[cell] in rank), key=lambda c: rank[name_of[c]]
    )
    return {cell: name_of[cell] for cell in cells}


def _scale(tally: Counter[str]) -> dict[str, str]:
    """Ratings such as "4 stars" in order, each in its usual spelling, and then other cells."""
    amounts = read_amounts(tally)
    if not 1 < len(set(amounts.values())) <= _MOST_STEPS:
        return {}
    usual = {amounts[cell]: cell for cell in sorted(amounts, key=tally.__getitem__)}
    others = _categories(Counter({cell: n for cell, n in tally.items() if cell not in amounts}))
    return {
        cell: usual[amounts[cell]] for cell in sorted(amounts, key=amounts.__getitem__)
    } | others


def _ranges(numbers: dict[str, float], tally: Counter[str]) -> dict[str, str]:
    cells = sorted(numbers, key=numbers.__getitem__)
    values = np.array([numbers[cell] for cell in cells])
    if len(np.unique(values)) <= _MOST_STEPS:
        return {cell: _figure(numbers[cell]) for cell in cells}
    shares = np.linspace(0, 1, _RANGES + 1)[1:-1]
    weights = [tally[cell] for cell in cells]
    cuts = np.unique(np.quantile(values, shares, method="inverted_cdf", weights=weights))
    if len(cuts) < 3:  # One value fills most rows; tell the others apart too.
        cuts = np.unique(np.quantile(np.unique(values), shares, method="inverted_cdf"))
    gaps = np.diff([values[0], *cuts, values[-1]])
    rooms = np.where(gaps[:-1] > 0, np.minimum(gaps[:-1], np.where(gaps[1:], gaps[1:], np.inf)), 0)
    rounded = {_round(cut, room) for cut, room in zip(cuts, rooms, strict=True) if room}
    edges = sorted(edge for edge in rounded if values[0] < edge <= values[-1])
    is_whole = bool((values % 1 == 0).all())

    def span(low: float, high: float) -> str:
        if not is_whole:
            return f"{_figure(low)} to under {_figure(high)}"
        return _figure(low) if high - low == 1 else f"{_figure(low)} to {_figure(high - 1)}"

    names = [
        f"under {_figure(edges[0])}",
        *(span(low, high) for low, high in pairwise(edges)),
        f"{_figure(edges[-1])} or more",
    ]
    steps = np.searchsorted(edges, values, side="right").tolist()
    return {cell: names[step] for cell, step in zip(cells, steps, strict=True)}


def _round(value: float, room: float) -> float:
    """The roundest number within half of `room` of the value."""
    unit = 10.0 ** math.floor(math.log10(room))
    unit *= 5 if room >= 5 * unit else 1
    return float(f"{round(value / unit) * unit:.15g}")


def _figure(value: float) -> str:
    return f"{value:,.15g}" if abs(value) >= 10_000 else f"{value + 0.0:.15g}"
