"""Spreadsheets: .xlsx, .xls and .ods."""

import datetime
import re
import zipfile
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from decimal import Decimal
from itertools import islice
from typing import Any

from ccgtool.data.columns import plain_name
from ccgtool.data.streams import BLOCK_BYTES, OpenFile, check_unpacked
from ccgtool.errors import CcgError
from ccgtool.machine import require_memory
from ccgtool.readers.headers import names_any
from ccgtool.readers.remarks import Remarks
from ccgtool.readers.tables import Table, table_of_rows
from ccgtool.reporting import note

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?r="([A-Z]{1,3})(\d{1,9})"[^>]*(?<!/)>')


def is_workbook(zipped: zipfile.ZipFile) -> bool:
    names = set(zipped.namelist())
    return (
        bool(names & {"xl/workbook.xml", "xl/workbook.bin"}) or {"mimetype", "content.xml"} <= names
    )


def read_sheet(
    opened: OpenFile, sheet: str | None, wanted: Sequence[str], remarks: Remarks
) -> Table:
    """The sheet of that name or number; by default the first that has a wanted column."""
    import python_calamine as calamine

    def load() -> tuple[str, list[str], list[list[Any]]]:
        _check_size(opened)
        book = calamine.CalamineWorkbook.from_filelike(opened.whole())
        shown = calamine.SheetVisibleEnum.Visible
        names = [each.name for each in book.sheets_metadata if sheet or each.visible == shown]
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=True)
            for name in _chosen(names, sheet, opened.name)
        }
        filled = [name for name in sheets if sheets[name].height] or list(sheets)

        def has_wanted(name: str) -> bool:
            top = islice(sheets[name].iter_rows() if sheets[name].height else (), 30)
            return any(names_any(list(map(str, row)), wanted[:-2]) for row in top)

        name = next(filter(has_wanted, filled), None) or max(filled, key=lambda n: sheets[n].height)
        rows = sheets[name].to_python(skip_empty_area=False, preserve_errors=True)
        with suppress(calamine.MergedCellsNotSupported):
            _fill_merged(rows, sheets[name].merged_cell_ranges)
        return name, filled, rows

    # In a thread of its own, one long call does not hold up Ctrl-C.
    pool = ThreadPoolExecutor(1)
    job = pool.submit(load)
    pool.shutdown(wait=False)
    if (fault := job.exception()) and not isinstance(fault, CcgError | MemoryError):
        raise CcgError(
            f"{opened.name} is damaged, has a password or is not a spreadsheet. Save it again."
        ) from fault
    name, filled, rows = job.result()
    cells = (list(map(_typed, row)) for row in rows)
    numbered = ((line, row if any(row) else []) for line, row in enumerate(cells, start=1))
    if len(filled) > 1:
        note(f"Read the sheet {name!r} of {opened.name}; `--sheet` picks another.")
    return table_of_rows(opened.name, numbered, wanted, remarks)


def _fill_merged(rows: list[list[Any]], ranges: Iterable[tuple[tuple[int, int], ...]]) -> None:
    """A merged cell counts in each of its rows that has anything else, and in its first column."""
    is_filled = [any(cell != "" for cell in row) for row in rows] if ranges else []
    for (top, column), (bottom, _) in ranges:
        for row in range(top + 1, min(bottom + 1, len(rows))):
            if is_filled[row] and column < len(rows[row]):
                rows[row][column] = rows[top][column]


def _chosen(names: list[str], sheet: str | None, owner: str) -> list[str]:
    if sheet is None:
        return names
    by_name = [name for name in names if plain_name(name) == plain_name(sheet)]
    by_number = [name for number, name in enumerate(names, start=1) if str(number) == sheet]
    if not (found := by_name or by_number):
        raise CcgError(f"{owner} has no sheet {sheet!r}. Its sheets are {', '.join(names)}.")
    return found[:1]


def _check_size(opened: OpenFile) -> None:
    """calamine holds every cell up to the last filled one, and ends the process if it cannot."""
    if not zipfile.is_zipfile(opened.whole()):
        return
    zipped = zipfile.ZipFile(opened.whole())
    check_unpacked(sum(info.file_size for info in zipped.infolist()), opened.size, opened.name)
    for name in zipped.namelist():
        if name.startswith("xl/worksheets/"):
            height = width = 0
            with zipped.open(name) as stream:
                while block := stream.read(BLOCK_BYTES):
                    for letters, row in _FILLED_CELL.findall(block):
                        height, width = max(height, int(row)), max(width, _column_number(letters))
            remedy = "Delete stray cells far from the table, or save the sheet as CSV."
            require_memory(60 * height * width, f"Reading {opened.name}", remedy)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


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
