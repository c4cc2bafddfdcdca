"""Spreadsheets: .xlsx, .xls and .ods."""

import json
import re
import zipfile
from collections.abc import Sequence
from itertools import chain

from ccgtool.data.streams import ARCHIVE_FAULTS, BLOCK_BYTES, OpenFile, check_unpacked
from ccgtool.errors import CcgError
from ccgtool.machine import require_memory
from ccgtool.readers.apart import lines_from_process
from ccgtool.readers.remarks import Remarks
from ccgtool.readers.tables import Table, table_of_rows
from ccgtool.readers.workbook_cells import sheet_parts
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
    fault = f"{opened.name} is damaged, has a password or is not a spreadsheet. Save it again."
    try:
        _check_size(opened)
    except CcgError:
        raise
    except ARCHIVE_FAULTS as cause:
        raise CcgError(fault) from cause
    lines = lines_from_process(sheet_parts, opened.whole(), fault, sheet, wanted)
    parts = map(json.loads, lines)
    name, names = next(parts)
    if name is None:
        raise CcgError(
            f"{opened.name} has no sheet {sheet or 1!r}. Its sheets are {', '.join(names)}."
        )
    if len(names) > 1:
        note(f"Read the sheet {name!r} of {opened.name}; `--sheet` picks another.")
    rows = enumerate(chain.from_iterable(parts), start=1)
    return table_of_rows(opened.name, rows, wanted, remarks)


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
