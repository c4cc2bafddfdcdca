"""Reading a column's cells as numbers, in the spellings that people use.

Each reader takes how often each cell occurs, and returns nothing unless nearly all rows can be
read. A spelling is settled for the whole column, never cell by cell.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from typing import TypeVar

Parsed = TypeVar("Parsed")

_MOST_UNREAD = 0.1  # Room for the odd remark, beside any number of "n/a".
_DECORATION = re.compile(
    r"(?:US|[RAC])\$|[\s$€£¥₹₩₽₺%'’]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|kr\.?|zł|Kč|円|元"
)
_ACCOUNTED_LOSS = re.compile(r"^\((.+)\)$|^(.+)-$")
_WITH_POINT = re.compile(
    r"[+-]?(([1-9]\d{0,2}(,\d{3})+|0|[1-9]\d*)(\.\d*)?|\.\d+)([eE][+-]?\d\d?)?"
)
_SWAP_MARKS = str.maketrans(".,", ",.")
_COMPACT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d")
_WORDED = re.compile(
    r"(?P<number>[+-]?\d[\d.,]*?)(?P<rest>\.? *(?:[-–=:(] *)?(?:[^\W\d]|[★⭐*]).*| */ *\d+\D*)"
)
_GAP = re.compile(r"\W*|#?n/?[ad]\.?|nan|nat|null|none|unknown", re.IGNORECASE)


def plain_digits(cell: str) -> str:
    """Without full-width digits or unusual spaces."""
    return unicodedata.normalize("NFKC", cell)


def read_column(tally: Counter[str], reader: Callable[[str], Parsed | None]) -> dict[str, Parsed]:
    values, room = {}, _MOST_UNREAD * tally.total()
    for cell, count in tally.items():
        if (value := reader(cell)) is not None:
            values[cell] = value
        elif not _GAP.fullmatch(cell) and (room := room - count) < 0:
            return {}
    return values


def read_numbers(tally: Counter[str]) -> dict[str, float]:
    """1,234.5, 1.234,5 or (12), with any currency or percent sign. Codes such as 007 are none."""

    def number(cell: str) -> float | None:
        bare = _DECORATION.sub("", cell).replace("−", "-")
        if bare.endswith((")", "-")):
            bare = _ACCOUNTED_LOSS.sub(r"-\1\2", bare)
        return (
            float(bare.replace(",", "")) if len(bare) < 40 and _WITH_POINT.fullmatch(bare) else None
        )

    if read_column(tally, _COMPACT_DATE.fullmatch):
        return {}
    with_comma = read_column(tally, lambda cell: number(plain_digits(cell).translate(_SWAP_MARKS)))
    return max(read_column(tally, lambda cell: number(plain_digits(cell))), with_comma, key=len)


def read_amounts(tally: Counter[str]) -> dict[str, float]:
    """As `read_numbers`, and also 4 stars, 4/5, 4 - Good and ★★★★☆. Mixed units are none."""
    bare = {cell: cell for cell in tally}
    units, captions = set(), set()
    for cell in tally:
        if not cell.strip("★⭐☆\ufe0f "):
            bare[cell] = str(cell.count("★") + cell.count("⭐"))
        elif not _WITH_POINT.fullmatch(cell) and (found := _WORDED.fullmatch(cell)):
            bare[cell] = found["number"]
            rest = found["rest"].strip().casefold()
            if rest[0] in "-–=:(.":
                captions.add((found["number"], rest))
            else:
                units.add(re.sub(r"\s|(?<=\w\w)(?:e?s|e)\b", "", rest))
    # A lone k or M scales its number, and a point of a scale has one caption.
    if len(units) > 1 or units & {"k", "m"} or len(captions) > len(dict(captions)):
        return read_numbers(tally)
    plain = Counter[str]()
    for cell, count in tally.items():
        plain[bare[cell]] += count
    numbers = read_numbers(plain)
    return {cell: numbers[bare[cell]] for cell in tally if bare[cell] in numbers}
