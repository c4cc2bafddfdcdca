"""The cells of a spreadsheet, as text. This runs apart; see apart.py."""

import datetime
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import islice
from typing import IO, Any

from ccgtool.data.columns import plain_name
from ccgtool.data.tab_names import CHARTS_TAB, NAMES_TAB, ROWS_TAB, continued
from ccgtool.readers.headers import names_any

_ROWS_A_PART = 1000


def sheet_parts(file: IO[bytes], sheet: str | None, wanted: Sequence[str]) -> Iterator[Any]:
    """The chosen sheet's name, or None, and those to choose from. Then its rows, some at a time."""
    import python_calamine as calamine

    book = calamine.CalamineWorkbook.from_filelike(file)
    shown = calamine.SheetVisibleEnum.Visible
    names = [each.name for each in book.sheets_metadata if sheet or each.visible == shown]
    *texts, _, id = wanted
    if sheet is None and {ROWS_TAB, CHARTS_TAB} <= set(names):  # One of our reports.
        sheet = NAMES_TAB if (texts, id) == (["name"], "topic") else ROWS_TAB
    if not (chosen := names if sheet is None else _named(names, sheet)):
        yield None, names
        return

    def load(name: str) -> Any:
        try:
            return book.get_sheet_by_name(name, load_merged_cells=True)
        except calamine.MergedCellsNotSupported:
            return book.get_sheet_by_name(name, load_merged_cells=False)

    def has_text(name: str) -> bool:
        top = islice(sheets[name].iter_rows() if sheets[name].height else (), 30)
        return any(names_any(list(map(str, row)), texts) for row in top)

    sheets = {name: load(name) for name in chosen}
    filled = [name for name in sheets if sheets[name].height] or chosen
    name = next(filter(has_text, filled), None) or max(filled, key=lambda n: sheets[n].height)
    yield name, filled
    rows = sheets[name].to_python(skip_empty_area=False, preserve_errors=True)
    with suppress(calamine.MergedCellsNotSupported):
        _fill_merged(rows, sheets[name].merged_cell_ranges)
    _rejoin(rows)
    for start in range(0, len(rows), _ROWS_A_PART):
        typed = (list(map(_typed, row)) for row in rows[start : start + _ROWS_A_PART])
        yield [row if any(row) else [] for row in typed]


def _named(names: list[str], sheet: str) -> list[str]:
    by_name = [name for name in names if plain_name(name) == plain_name(sheet)]
    by_number = [name for number, name in enumerate(names, start=1) if str(number) == sheet]
    return (by_name or by_number)[:1]


def _fill_merged(rows: list[list[Any]], ranges: Iterable[tuple[tuple[int, int], ...]]) -> None:
    """A merged cell counts in each of its rows that has anything else, and in its first column."""
    is_filled = [any(cell != "" for cell in row) for row in rows] if ranges else []
    for (top, column), (bottom, _) in ranges:
        for row in range(top + 1, min(bottom + 1, len(rows))):
            if is_filled[row] and column < len(rows[row]):
                rows[row][column] = rows[top][column]


def _rejoin(rows: list[list[Any]]) -> None:
    """Put together the cells that we cut to fit Excel."""
    header = rows[0] if rows else []
    names = set(map(str, header))
    for whole, heading in enumerate(header):
        part = 2
        while (name := continued(heading, part)) in names and name in header[whole:]:
            column = header.index(name, whole)
            for row in rows[1:]:
                if rest := row.pop(column):
                    row[whole] = f"{row[whole]}{rest}"
            del header[column]
            part += 1


def _typed(value: Any) -> str:
    """A cell's value. Spreadsheets keep every number as a float of 15 digits."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return str(int(Decimal(repr(value)))) if value.is_integer() else f"{value:.15g}"
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return str(getattr(value, "value", value))  # An error has one, such as #N/A.
