"""Reading a column's cells as numbers or dates, in the spellings that people use.

Each reader takes how often each cell occurs, and returns nothing unless nearly all rows can be
read. A spelling is settled for the whole column, never cell by cell.
"""

import re
import warnings
from collections import Counter
from collections.abc import Callable
from datetime import date, datetime
from functools import cache
from typing import TypeVar

Value = TypeVar("Value")

_MOST_UNREAD = 0.1  # Room for the odd "n/a".
_DECORATION = re.compile(r"[\s$€£¥₹%'’]")
_WITH_POINT = re.compile(
    r"[+-]?(([1-9]\d{0,2}(,\d{3})+|0|[1-9]\d*)(\.\d*)?|\.\d+)([eE][+-]?\d\d?)?"
)
_SWAP_MARKS = str.maketrans(".,", ",.")
_TIME = re.compile(r"(,?\s+(at\s+)?|(?<=\d)T)\d{1,2}:\d\d(:\d\d)?([.,]\d+)?(\s*[ap]m\b)?", re.I)
_ZONE = re.compile(r"\s*(Z|[A-Z]{0,4}\s?[+-]\d\d:?\d\d|[A-Z]{2,4})?(\s*\(\w+\))?")
_NUMERIC_DATE = re.compile(r"(\d{1,2})([./-])\s?(\d{1,2})\2\s?\d\d(\d\d)?")
_COMPACT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d")
_PAD = datetime(4, 1, 1)  # Fills what a date leaves out; its year marks a date that gave none.


class AmbiguousDates(Exception):
    """Every date in the column could be read day first or month first."""


def _read(tally: Counter[str], reader: Callable[[str], Value | None]) -> dict[str, Value]:
    values, room = {}, _MOST_UNREAD * tally.total()
    for cell, count in tally.items():
        if (value := reader(cell)) is not None:
            values[cell] = value
        elif (room := room - count) < 0:
            return {}
    return values


def read_numbers(tally: Counter[str]) -> dict[str, float]:
    """1,234.5 or 1.234,5, with any currency or percent sign. Codes such as 007 are not numbers."""

    def number(cell: str) -> float | None:
        bare = _DECORATION.sub("", cell).replace("−", "-")
        return (
            float(bare.replace(",", "")) if len(bare) < 40 and _WITH_POINT.fullmatch(bare) else None
        )

    if _read(tally, _COMPACT_DATE.fullmatch):
        return {}
    with_comma = _read(tally, lambda cell: number(cell.translate(_SWAP_MARKS)))
    return max(_read(tally, number), with_comma, key=len)


def read_dates(tally: Counter[str]) -> dict[str, date]:
    """The day of each cell, as written: times and time zones are ignored."""
    from dateutil.parser import parse

    days = {cell: _without_time(cell) for cell in tally if len(cell) < 80}
    numeric = [match for day in set(days.values()) if (match := _NUMERIC_DATE.fullmatch(day))]
    day_first = any(int(match[1]) > 12 for match in numeric)
    month_first = any(int(match[3]) > 12 for match in numeric)
    if not day_first and not month_first:
        day_first = all(match[2] == "." for match in numeric)  # Nobody writes month.day.year.

    @cache
    def day_of(text: str) -> date | None:
        if not re.search(r"\d.*\W.*\d|[^\W\d]{3}\W*\d\d|^\d{8}$", text):
            return None
        try:
            with warnings.catch_warnings(action="ignore"):
                swapped = day_first and bool(_NUMERIC_DATE.fullmatch(text))
                day = parse(text, default=_PAD, dayfirst=swapped, ignoretz=True).date()
        except (ValueError, OverflowError):
            return None
        return day if day.year > 1000 else None

    dates = _read(tally, lambda cell: day_of(days.get(cell, "")))
    doubtful = sorted(
        m[0] for m in numeric if int(m[1]) != int(m[3]) and max(int(m[1]), int(m[3])) < 13
    )
    if dates and doubtful and day_first == month_first:
        raise AmbiguousDates(
            f"Dates such as {doubtful[0]} could be day first or month first, so they are grouped "
            "as typed. Write them as year-month-day to get periods."
        )
    return dates


def _without_time(cell: str) -> str:
    if time := _TIME.search(cell):
        zone = _ZONE.match(cell, time.end())
        cell = f"{cell[: time.start()]} {cell[zone.end() if zone else time.end() :]}"
    return re.sub("[年月]", "-", cell).replace("日", "").strip(" -")
