"""Reading a column's cells as numbers or dates, in the spellings that people use.

Each reader takes how often each cell occurs, and returns nothing unless nearly all rows can be
read. A spelling is settled for the whole column, never cell by cell.
"""

import re
from collections import Counter
from collections.abc import Callable
from datetime import date, datetime
from typing import TypeVar

Parsed = TypeVar("Parsed")

_MOST_UNREAD = 0.1  # Room for the odd "n/a".
_DECORATION = re.compile(r"[\s$€£¥₹%'’]")
_WITH_POINT = re.compile(
    r"[+-]?(([1-9]\d{0,2}(,\d{3})+|0|[1-9]\d*)(\.\d*)?|\.\d+)([eE][+-]?\d\d?)?"
)
_SWAP_MARKS = str.maketrans(".,", ",.")
_NUMERIC_DATE = re.compile(r"(?<![\d./:-])(\d{1,2})([./-])\s?(\d{1,2})\2\s?\d\d(\d\d)?(?!\d)")
_COMPACT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d")
_PAD = datetime(4, 1, 1)  # Fills what a date leaves out; its year marks a date that gave none.


class AmbiguousDates(Exception):
    """Every date in the column could be read day first or month first."""


def _read(tally: Counter[str], reader: Callable[[str], Parsed | None]) -> dict[str, Parsed]:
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

    numeric = {cell: match for cell in tally if (match := _NUMERIC_DATE.search(cell[:80]))}
    day_first = any(int(match[1]) > 12 for match in numeric.values())
    month_first = any(int(match[3]) > 12 for match in numeric.values())
    if not day_first and not month_first:
        # Nobody writes month.day.year.
        day_first = all(match[2] == "." for match in numeric.values())

    def day_of(cell: str) -> date | None:
        if len(cell) > 80 or not re.search(r"\d.*\W.*\d|[^\W\d]{3}\W*\d\d|^\d{8}$|\d年", cell):
            return None
        text = re.sub("[年月]", "-", cell).replace("日", " ").strip(" -")
        try:
            day = parse(text, default=_PAD, dayfirst=day_first and cell in numeric, ignoretz=True)
        except (ValueError, OverflowError):
            return None
        return day.date() if day.year > 1000 else None

    dates = _read(tally, day_of)
    pairs = ((match[0], int(match[1]), int(match[3])) for match in numeric.values())
    doubtful = sorted(
        day for day, first, second in pairs if first != second and max(first, second) < 13
    )
    if dates and doubtful and day_first == month_first:
        raise AmbiguousDates(
            f"Dates such as {doubtful[0]} could be day first or month first, so they are grouped "
            "as typed. Write them as year-month-day to get periods."
        )
    return dates
