"""Finding a table's header: under any titles, and of one, two or three rows."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import chain

from ccgtool.data.columns import HEADING_JOINT, plain_name

Row = list[str]

_MOST_TITLE_ROWS = 30
_QUESTION_CODE = re.compile(r"Q(ID)?\d", re.IGNORECASE)
_NUMERIC = re.compile(r"[\W\d]*\d[\W\d]*")


def is_blank(row: Sequence[str]) -> bool:
    return not any(map(str.strip, row))


def _filled(row: Sequence[str]) -> int:
    return sum(map(bool, map(str.strip, row)))


def commonest(numbers: Iterable[int]) -> int:
    counts = Counter(numbers)
    return max(counts, key=lambda number: (counts[number], number))


def names_any(row: Sequence[str], wanted: Collection[str]) -> bool:
    names = chain(row, *(cell.split(HEADING_JOINT) for cell in row if HEADING_JOINT in cell))
    return not set(map(plain_name, names)).isdisjoint(map(plain_name, wanted))


def find_header(rows: Sequence[Row], wanted: Collection[str]) -> int:
    """The index of a row of the header among a table's first rows, none of them blank.

    It is the first row that names a wanted column, else the first that is as full as the rows
    usually are. A title is neither, though it may be padded to the table's width.
    """
    width, usual = (commonest(map(measure, rows)) for measure in (len, _filled))
    top = list(enumerate(rows[:_MOST_TITLE_ROWS]))
    named = (i for i, row in top if names_any(row, wanted) and _filled(row) >= min(usual, 2))
    full = (
        i for i, row in top if len(row) == width and _filled(row) >= max(usual - 1, min(usual, 2))
    )
    return next(chain(named, full), 0)


def header_rows(rows: Sequence[Row], wanted: Collection[str]) -> range:
    """The indices of all the rows of the header."""
    at = find_header(rows, wanted)
    # A survey's rows can be fuller than either row of its header.
    surveys = (top for top in range(min(at + 1, len(rows) - 1)) if _is_survey(*rows[top : top + 3]))
    merged = (top for top in (at - 1, at) if top >= 0 and _has_subheadings(rows[top:]))
    top = next(chain(surveys, merged), None)
    start, stop = (at, at + 1) if top is None else (top, top + 2)
    for index in range(start + 1, min(start + 3, len(rows))):
        if _is_import_ids(rows[index]):
            stop = index + 1
    return range(start, stop)


def _is_import_ids(row: Sequence[str]) -> bool:
    """The last row of a Qualtrics header."""
    return any(re.match(r"""\{["']ImportId["']""", cell) for cell in row)


def _is_survey(top: Row, second: Row, third: Sequence[str] = ()) -> bool:
    """Qualtrics puts each question under its code, and SurveyMonkey its choices under it."""
    if len(top) != len(second) or top == second:
        return False
    under = dict(zip(map(plain_name, top), map(plain_name, second), strict=True))
    start = under.get("startdate")
    if "open-endedresponse" in under.values() or _is_import_ids(third):
        return True
    if under.get("respondentid") == "":
        return start == "" or "response" in under.values()
    if "responseid" not in under.values() and not any(map(_QUESTION_CODE.match, top)):
        return False
    restates = any(a and a == b and not _QUESTION_CODE.match(a) for a, b in under.items())
    is_translated = bool(start and start.isalpha() and third and _NUMERIC.fullmatch(third[0]))
    return restates or is_translated or under.get("v1") == "responseid"


def _has_subheadings(rows: Sequence[Row]) -> bool:
    """Whether the second row divides the first one's headings, as under merged cells."""
    top, *rest = ([cell.strip() for cell in row] for row in rows if len(row) == len(rows[0]))
    if len(rest) < 2 or len(rows[1]) != len(top):
        return False
    second, *body = rest
    columns = list(zip(top, second, zip(*body, strict=True), strict=True))
    questions = [(cell, cells) for code, cell, cells in columns if _QUESTION_CODE.match(code)]
    if len(questions) > 1 and all(
        cell.endswith("?") and not any(each.endswith("?") for each in cells[:5])
        for cell, cells in questions
    ):
        return True
    spans = [i for i in range(len(top) - 1) if top[i] and not top[i + 1] and second[i + 1]]
    if not spans or not all(second[i] for i in spans):
        return False
    # A column that every row fills, such as the id, has no cell of its own in a second header row.
    has_gap = any(name and cell in ("", name) and all(cells) for name, cell, cells in columns)
    is_data = any(cell and cell in cells for _, cell, cells in columns)
    if has_gap:
        return not is_data
    return len(spans) > 1 and not is_data and not any(map(_NUMERIC.fullmatch, second))


def headings(rows: Sequence[Row]) -> Row:
    """One heading for each column. A blank above a subheading continues the heading before it."""
    top, *lower = (row for row in rows if not _is_import_ids(row))
    if not lower or len(lower[0]) != len(top):
        return top
    joined, above = [], ""
    for first, second in zip(map(str.strip, top), map(str.strip, lower[0]), strict=True):
        above = first or (above if second else "")
        parts = [above] if plain_name(above) == plain_name(second) else [above, second]
        joined.append(HEADING_JOINT.join(filter(None, parts)))
    return joined


def distinct_names(header: Sequence[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(header, start=1):
        name = cell.strip() or f"column {number}"
        while name in names:
            name = f"{name} ({number})"
        names[name] = None
    return list(names)
