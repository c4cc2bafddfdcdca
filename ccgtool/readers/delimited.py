"""CSV and TSV, with any usual separator."""

import csv
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, takewhile

from ccgtool.data.streams import BLOCK_BYTES, MAX_DOCUMENT_BYTES, OpenFile
from ccgtool.errors import CcgError
from ccgtool.readers import tables
from ccgtool.readers.tables import NumberedRow, Table, batched, is_blank

SEPARATORS = ",\t;|"
_NO_SEPARATOR = "\x1f"


@dataclass(frozen=True)
class Dialect:
    separator: str
    quoted: bool = True
    spaced: bool = False  # A space follows each separator.

    def rows(self, lines: Iterable[str], name: str) -> Iterator[NumberedRow]:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT_BYTES))
        reader = csv.reader(
            lines,
            delimiter=self.separator,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=self.spaced,
            strict=True,
        )
        line = 1
        try:
            for row in reader:
                yield line, row
                line = reader.line_num + 1
        except csv.Error as fault:
            raise CcgError(
                f"{name}, line {line:,}, has a quoted cell that does not end properly. Close it "
                'within 50 MB, and write a quote inside it as "".'
            ) from fault

    def sample(self, lines: list[str], size: int | None = tables.SAMPLE_ROWS) -> list[list[str]]:
        """The first rows that are not blank, as far as they can be read."""
        rows: list[list[str]] = []
        try:
            rows.extend(islice((r for _, r in self.rows(lines, "") if not is_blank(r)), size))
        except CcgError:
            return rows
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
        rows = rows[tables.find_header(rows, wanted) :] if rows else [[]]
        header, width = rows[0], len(rows[0])
        fitting = sum(len(row) == width for row in rows)
        is_named, is_split = tables.names_any(header, wanted), width > 1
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
        body = bare_rows[tables.find_header(bare_rows, wanted) :]
        if len(bare_rows) > len(quoted_rows) and len(set(map(len, body))) == 1:
            return bare, body
    return dialect, rows


def read_delimited(opened: OpenFile, wanted: Sequence[str]) -> Table:
    dialect, _ = sniff(first_lines(opened), wanted)
    rows = dialect.rows(opened.lines(ends=True), opened.name)
    return tables.table_of_rows(opened.name, rows, wanted)
