"""Tables in batches of columns, and from the rows of a sheet."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np

from ccgtool.data.columns import plain_name
from ccgtool.data.corpus import Corpus
from ccgtool.data.documents import Selection
from ccgtool.machine import Item
from ccgtool.readers.headers import (
    commonest,
    distinct_names,
    header_rows,
    headings,
    is_blank,
    names_any,
)
from ccgtool.readers.remarks import Remarks
from ccgtool.reporting import counted, note

Columns = dict[str, list[str]]
NumberedRow = tuple[int, list[str]]  # With its line in the file.

BATCH_CHARACTERS, BATCH_ROWS = 8_000_000, 20_000
SAMPLE_ROWS = 200
_TOTALS = ("total", "totals", "grandtotal", "sum", "summe", "gesamt")


@dataclass(frozen=True)
class Table:
    name: str
    batches: Iterable[Columns]  # A later batch may lack a column, or bring a new one.
    is_users: bool = True  # False if the columns are ours, as for a folder of files.
    text: Sequence[str] = ()  # The text columns by default, if the format settles them.
    are_files: bool = False  # Whether the ids are paths.


@dataclass(frozen=True)
class Batch:
    """Some rows of an input: counts, or texts or descriptors that are still to be counted."""

    corpus: Corpus
    holds: str = "texts"  # Or "counts", or "descriptors".
    is_users_table: bool = False  # If so, its cells stay as typed even under --strip.
    are_files: bool = False
    descriptors: Sequence[np.ndarray] = ()

    def take(self, rows: Selection) -> "Batch":
        corpus = self.corpus.take(rows)
        chosen = np.arange(len(self.descriptors))[rows].tolist() if self.descriptors else []
        descriptors = [self.descriptors[row] for row in chosen]
        return replace(
            self, corpus=replace(corpus, columns=dict(corpus.columns)), descriptors=descriptors
        )


def batched(items: Iterable[Item], size: Callable[[Item], int]) -> Iterator[list[Item]]:
    batch, filled = [], 0
    for item in items:
        batch.append(item)
        filled += size(item)
        if filled >= BATCH_CHARACTERS or len(batch) == BATCH_ROWS:
            yield batch
            batch, filled = [], 0
    if batch:
        yield batch


def rows_in(columns: Columns) -> int:
    return max(map(len, columns.values()), default=0)


def batch_rows(names: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[Columns]:
    for batch in batched(rows, lambda row: sum(map(len, row))):
        yield dict(zip(names, map(list, zip(*batch, strict=True)), strict=True))


def table_of_rows(
    name: str, rows: Iterable[NumberedRow], wanted: Sequence[str], remarks: Remarks
) -> Table:
    """A table from the rows of a sheet or a CSV file, title and blank rows included."""
    rows = iter(rows)
    start: list[NumberedRow] = []
    sample: list[int] = []
    for line, row in islice(rows, 50 * SAMPLE_ROWS):
        if not is_blank(row):
            sample.append(len(start))
        start.append((line, row))
        if len(sample) == SAMPLE_ROWS:
            break
    if not sample:
        return Table(name, [])
    top = header_rows([start[index][1] for index in sample], wanted)
    titles = [start[sample[index]][1] for index in top]
    header, end = headings(titles), sample[top[-1]]
    if len(top) > 1:
        note(f"The header of {name} has {len(top)} rows. A column answers to either of its names.")
    # Some programs end every row but the header with a separator, or only the header.
    width = commonest([len(start[index][1]) for index in sample if index > end] or [len(header)])
    if width < len(header) and is_blank(header[width:]):
        header = header[:width]
    body = _checked_rows(name, chain(start[end + 1 :], rows), titles, len(header), width, remarks)
    body = _without_margins(name, body, header, wanted)
    names = distinct_names(header)
    unnamed = {names[index] for index, cell in enumerate(header) if not cell.strip()}
    batches = (
        {name: cells for name, cells in batch.items() if name not in unnamed or any(cells)}
        for batch in batch_rows(names, body)
    )
    return Table(name, batches)


def _checked_rows(
    name: str,
    rows: Iterable[NumberedRow],
    titles: list[list[str]],
    width: int,
    usual_width: int,
    remarks: Remarks,
) -> Iterator[list[str]]:
    repeats = titles if width > 1 else []  # Where exports were joined, the header comes again.
    for line, row in rows:
        if row in repeats:
            continue
        # In a table of one column, a quoted empty cell is an empty document, not a blank row.
        if len(row) == width and (row[0].strip() or width == 1 or not is_blank(row)):
            yield row
        elif is_blank(row):
            continue
        elif len(row) == usual_width > width and is_blank(row[width:]):
            yield row[:width]
        else:
            remarks.bad_row(
                name,
                line,
                f"has {counted(len(row), 'cell')} where the header has {width}. "
                "Mend that row; a cell that holds the separator needs double quotes.",
            )


def _without_margins(
    name: str, rows: Iterator[list[str]], header: list[str], wanted: Sequence[str]
) -> Iterator[list[str]]:
    """Without a first row of units, or a last row of totals. Neither has any text."""
    texts, ids, named = (
        [index for index, cell in enumerate(header) if names_any([cell], names)]
        for names in (wanted[:-2], wanted[-1:], wanted)
    )
    last = next(rows, None)
    if last and ids and texts and is_blank([last[index] for index in named]):
        note(f"Skipped the row under the header of {name}: it has no id and no text.")
        last = next(rows, None)
    for row in rows:
        yield last or row
        last = row
    first_cell = plain_name(next(filter(str.strip, last or []), "")).rstrip(":")
    if last and first_cell in _TOTALS and texts and is_blank([last[index] for index in texts]):
        note(f"Skipped the row of totals that ends {name}.")
    elif last:
        yield last
