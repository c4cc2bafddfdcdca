"""Writing Excel workbooks, in which text stays text and nothing is cut off."""

import json
import math
import re
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import IO, Any

from ccgtool.data.destination import writing
from ccgtool.data.ownership import workbook_mark
from ccgtool.data.streams import Source
from ccgtool.data.tab_names import continued
from ccgtool.errors import CcgError
from ccgtool.reporting import note

# Excel's limits. A cell's length is counted in UTF-16, and the header takes a row.
MOST_ROWS, _MOST_COLUMNS, _LONGEST_CELL = 1_048_575, 16_384, 32_767
_MOST_BYTES_HELD = 1 << 24
_WIDEST_COLUMN, _PROSE_WIDTH, _LINE = 60, 90, 15
_ALIGNED = {"align": "left", "valign": "top"}
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Tab:
    """A sheet of a workbook. Its rows are read once."""

    name: str
    columns: Sequence[str]
    rows: Iterable[Sequence[Any]]
    formats: Mapping[str, str] = field(default_factory=dict)  # By column; "wrap" is for prose.
    draw: Callable[[Any, Any], None] | None = None  # Adds charts to XlsxWriter's book and sheet.


def write_workbook(path: Source, tabs: Sequence[Tab]) -> None:
    """The last tab holds the rows that the workbook is known by."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    with writing(path, ".xlsx") as stream, ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        spools = [
            _Spool(tab, stack.enter_context(tempfile.TemporaryFile(dir=folder))) for tab in tabs
        ]
        is_large = sum(spool.n_bytes for spool in spools) > _MOST_BYTES_HELD
        built = Path(folder, "book.xlsx")
        book = Workbook(built, {"constant_memory": is_large, "tmpdir": folder, "use_zip64": True})
        book.set_properties({"created": datetime(1980, 1, 1)})  # Else it is the time of writing.
        for spool in spools:
            spool.write(book)
        try:
            book.close()
        except FileCreateError as fault:
            raise fault.args[0] from None
        with zipfile.ZipFile(built, "a") as archive:
            archive.comment = workbook_mark(spools[-1].header)
        with built.open("rb") as whole:
            shutil.copyfileobj(whole, stream)


class _Spool:
    """A tab's rows on disk. The header is written first, but depends on the longest cells."""

    def __init__(self, tab: Tab, file: IO[bytes]) -> None:
        self.tab, self.file, self.n_rows = tab, file, 0
        self.parts = [1] * len(tab.columns)
        self.widths = [max(8, len(name) + 2) for name in tab.columns]
        for row in tab.rows:
            for column, cell in enumerate(row):
                if isinstance(cell, str) and len(cell) > min(self.widths[column], _WIDEST_COLUMN):
                    self.widths[column] = len(cell)
                    self.parts[column] = max(self.parts[column], len(_pieces(cell)))
            file.write(json.dumps(row).encode() + b"\n")
            self.n_rows += 1
        self.n_bytes = file.tell()
        self.continued = [
            (column, part) for column, count in enumerate(self.parts) for part in range(1, count)
        ]
        self.header = [
            *tab.columns,
            *(continued(tab.columns[column], part + 1) for column, part in self.continued),
        ]
        if len(self.header) > _MOST_COLUMNS:
            raise CcgError(f"Excel holds {_MOST_COLUMNS:,} columns at most. Save as .csv instead.")

    def _rows(self) -> Iterator[list[Any]]:
        self.file.seek(0)
        for row in map(json.loads, self.file):
            cut = {at: _pieces(row[at]) for at, count in enumerate(self.parts) if count > 1}
            for column, pieces in cut.items():
                row[column] = pieces[0]
            yield row + ["".join(cut[at][part : part + 1]) for at, part in self.continued]

    def write(self, book: Any) -> None:
        tab, rows = self.tab, self._rows()
        heading = book.add_format({"bold": True, "bottom": 1, "bg_color": "#eef1f5"})
        prose = [at for at, name in enumerate(tab.columns) if tab.formats.get(name) == "wrap"]
        n_sheets = max(1, math.ceil(self.n_rows / MOST_ROWS))
        for number in range(1, n_sheets + 1):
            sheet = book.add_worksheet(tab.name if number == 1 else f"{tab.name} {number}")
            for column, name in enumerate(tab.columns):
                style = tab.formats.get(name, "General")
                look = {"text_wrap": True} if style == "wrap" else {"num_format": style}
                width = (
                    _PROSE_WIDTH
                    if style == "wrap"
                    else min(self.widths[column] + 2, _WIDEST_COLUMN)
                )
                sheet.set_column(column, column, width, book.add_format(look | _ALIGNED))
            _write_row(sheet, 0, self.header, heading)
            for at, row in enumerate(islice(rows, MOST_ROWS), start=1):
                _write_row(sheet, at, row)
                if prose:  # LibreOffice does not make room for wrapped lines by itself.
                    longest = max(len(row[column]) for column in prose)
                    sheet.set_row(at, min(_LINE * math.ceil(1.1 * longest / _PROSE_WIDTH) + 4, 400))
            sheet.set_landscape()
            sheet.fit_to_pages(1, 0)
            if self.header:
                sheet.freeze_panes(1, 0)
                sheet.autofilter(0, 0, sheet.dim_rowmax, len(self.header) - 1)
            if tab.draw:
                tab.draw(book, sheet)
        if n_sheets > 1:
            note(f"A sheet holds {MOST_ROWS:,} rows, so the rest are in '{tab.name} 2' and on.")
        if self.continued:
            note(
                f"A cell holds {_LONGEST_CELL:,} characters, so longer ones go on in columns "
                f"such as {self.header[len(tab.columns)]!r}."
            )


def _pieces(cell: Any) -> list[Any]:
    """A cell in parts that Excel can hold."""
    if not isinstance(cell, str) or len(cell.encode("utf-16-le", "replace")) <= 2 * _LONGEST_CELL:
        return [cell]
    step = _LONGEST_CELL // 2 if max(cell) > "\uffff" else _LONGEST_CELL
    return [cell[start : start + step] for start in range(0, len(cell), step)]


def _write_row(sheet: Any, row: int, cells: Sequence[Any], *style: Any) -> None:
    for column, cell in enumerate(cells):
        if cell is None or cell == "":
            continue
        if not isinstance(cell, str):
            sheet.write(row, column, cell)
        elif (text := _SURROGATE.sub("?", cell)).startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would take this for XML of its own.
            sheet.write_rich_string(row, column, text[0], text[1], text[2:], *style)
        else:
            sheet.write_string(row, column, text, *style)
