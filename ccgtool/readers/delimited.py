"""CSV and TSV, with any usual separator."""

import csv
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import filterfalse, islice, takewhile
from typing import Any

from ccgtool.data.streams import BLOCK_BYTES, MAX_DOCUMENT_BYTES, OpenFile
from ccgtool.readers import tables
from ccgtool.readers.headers import find_header, is_blank, names_any
from ccgtool.readers.remarks import Remarks
from ccgtool.readers.tables import NumberedRow, Table, batched

SEPARATORS = ",\t;|"
_NO_SEPARATOR = "\x1f"
_OPEN_QUOTE = (
    "has a quoted cell that does not end properly. "
    'Close it within 50 MB, and write a quote inside it as "".'
)


@dataclass(frozen=True)
class Dialect:
    separator: str
    quoted: bool = True
    spaced: bool = False  # A space follows each separator.

    def reader(self, lines: Iterable[str]) -> Any:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT_BYTES))
        return csv.reader(
            lines,
            delimiter=self.separator,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=self.spaced,
            strict=True,
        )

    def rows(self, lines: Iterator[str], name: str, remarks: Remarks) -> Iterator[NumberedRow]:
        """A quote left open swallows the lines after it, so those are read again without it."""
        taken: list[str] = []
        again: deque[str] = deque()

        def recorded() -> Iterator[str]:
            while (line := again.popleft() if again else next(lines, None)) is not None:
                taken.append(line)
                yield line

        line = 1
        while True:
            reader, first = self.reader(recorded() if remarks.skips_bad_rows else lines), line
            try:
                for row in reader:
                    yield line, row
                    line = first + reader.line_num
                    taken.clear()
                return
            except csv.Error:
                remarks.bad_row(name, line, _OPEN_QUOTE)
            again.extendleft(reversed(taken[1:]))
            taken.clear()
            line += 1

    def sample(self, lines: list[str], size: int | None = tables.SAMPLE_ROWS) -> list[list[str]]:
        """The first rows that are not blank, as far as they can be read."""
        rows: list[list[str]] = []
        with suppress(csv.Error):
            rows.extend(islice(filterfalse(is_blank, self.reader(lines)), size))
        return rows


def first_lines(opened: OpenFile) -> list[str]:
    """About a megabyte of lines, and at least a few."""
    return next(
        batched(opened.lines(ends=True), lambda line: min(8 * len(line), 2 * BLOCK_BYTES)), []
    )


def sniff(lines: list[str], wanted: Collection[str]) -> tuple[Dialect, list[list[str]]]:
    """The dialect under which the lines look most like a table, and its rows from the header on.

    csv.Sniffer goes by how often characters occur, so the commas of prose mislead it.
    """

    lines = list(takewhile(lambda line: len(line) < BLOCK_BYTES, lines))

    def read(dialect: Dialect) -> tuple[tuple[float, ...], Dialect, list[list[str]]]:
        rows = dialect.sample(lines)
        rows = rows[find_header(rows, wanted) :] if rows else [[]]
        header, width = rows[0], len(rows[0])
        fitting = sum(len(row) == width for row in rows)
        is_named, is_split = names_any(header, wanted), width > 1
        is_single = dialect.separator == _NO_SEPARATOR
        is_table = is_split and (is_named or fitting > len(rows) / 2)
        return (is_named, is_table, is_single, fitting, width), dialect, rows

    readings = (read(Dialect(separator)) for separator in SEPARATORS + _NO_SEPARATOR)
    _, dialect, rows = max(readings, key=lambda reading: reading[0])
    if len(rows[0]) > 1 and all(cell.startswith(" ") for cell in rows[0][1:]):
        dialect = replace(dialect, spaced=True)
    if dialect.separator == "\t":
        # Many programs write TSV without quoting, so a quote there may be just a character.
        bare = replace(dialect, quoted=False)
        bare_rows, quoted_rows = bare.sample(lines, None), dialect.sample(lines, None)
        body = bare_rows[find_header(bare_rows, wanted) :]
        if len(bare_rows) > len(quoted_rows) and len(set(map(len, body))) == 1:
            return bare, body
    return dialect, rows


def read_delimited(opened: OpenFile, wanted: Sequence[str], remarks: Remarks) -> Table:
    dialect, _ = sniff(first_lines(opened), wanted)
    rows = dialect.rows(opened.lines(ends=True), opened.name, remarks)
    return tables.table_of_rows(opened.name, rows, wanted, remarks)
