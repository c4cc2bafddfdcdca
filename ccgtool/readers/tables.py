"""Tables in batches of columns, and finding the header among the rows that people put above it."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from ccgtool.data.columns import plain_name
from ccgtool.errors import CcgError
from ccgtool.machine import Item
from ccgtool.reporting import note

Columns = dict[str, list[str]]
NumberedRow = tuple[int, list[str]]  # With its line in the file.

BATCH_CHARACTERS, BATCH_ROWS = 8_000_000, 20_000
SAMPLE_ROWS = 200
_MOST_TITLE_ROWS = 30
_TOTALS = ("total", "totals", "grandtotal", "sum", "summe", "gesamt")


@dataclass(frozen=True)
class Table:
    name: str
    batches: Iterable[Columns]  # A later batch may lack a column, or bring a new one.
    is_users: bool = True  # False if the columns are ours, as for a folder of files.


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


def batch_rows(names: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[Columns]:
    for batch in batched(rows, lambda row: sum(map(len, row))):
        yield dict(zip(names, map(list, zip(*batch, strict=True)), strict=True))


def is_blank(row: Sequence[str]) -> bool:
    return not any(map(str.strip, row))


def _filled(row: Sequence[str]) -> int:
    return sum(map(bool, map(str.strip, row)))


def names_any(row: Sequence[str], wanted: Collection[str]) -> bool:
    return not set(map(plain_name, row)).isdisjoint(map(plain_name, wanted))


def find_header(rows: Sequence[list[str]], wanted: Collection[str]) -> int:
    """The index of the header among a table's first rows, none of them blank.

    It is the first row that names a wanted column, else the first that is as full as the rows
    usually are. A title is neither, though it may be padded to the table's width.
    """
    width, usual = (_commonest(map(measure, rows)) for measure in (len, _filled))
    top = list(enumerate(rows[:_MOST_TITLE_ROWS]))
    named = (i for i, row in top if names_any(row, wanted) and _filled(row) >= min(usual, 2))
    full = (
        i for i, row in top if len(row) == width and _filled(row) >= max(usual - 1, min(usual, 2))
    )
    return next(chain(named, full), 0)


def _commonest(numbers: Iterable[int]) -> int:
    counts = Counter(numbers)
    return max(counts, key=lambda number: (counts[number], number))


def table_of_rows(name: str, rows: Iterable[NumberedRow], wanted: Sequence[str]) -> Table:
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
    at = sample[find_header([start[index][1] for index in sample], wanted)]
    header = start[at][1]
    # Some programs end every row but the header with a separator, or only the header.
    width = _commonest([len(start[index][1]) for index in sample if index > at] or [len(header)])
    if width < len(header) and is_blank(header[width:]):
        header = header[:width]
    body = _checked_rows(name, chain(start[at + 1 :], rows), header, max(width, len(header)))
    body = _without_margins(name, body, header, wanted)
    names = _distinct_names(header)
    unnamed = {names[index] for index, cell in enumerate(header) if not cell.strip()}
    batches = (
        {name: cells for name, cells in batch.items() if name not in unnamed or any(cells)}
        for batch in batch_rows(names, body)
    )
    return Table(name, batches)


def _checked_rows(
    name: str, rows: Iterable[NumberedRow], header: list[str], padded_width: int
) -> Iterator[list[str]]:
    width = len(header)
    for line, row in rows:
        # In a table of one column, a quoted empty cell is an empty document, not a blank row.
        if (is_blank(row) and not len(row) == width == 1) or (row == header and width > 1):
            continue
        if len(row) != width:
            if len(row) != padded_width or not is_blank(row[width:]):
                cells = "1 cell" if len(row) == 1 else f"{len(row)} cells"
                raise CcgError(
                    f"{name}, line {line:,}, has {cells} where the header has {width}. "
                    "Mend that row; a cell that holds the separator needs double quotes."
                )
            row = row[:width]
        yield row


def _without_margins(
    name: str, rows: Iterator[list[str]], header: list[str], wanted: Sequence[str]
) -> Iterator[list[str]]:
    """Without a first row of units, or a last row of totals. Neither has any text."""
    *texts, _, ids = (
        [i for i, cell in enumerate(header) if names_any([cell], [each])] for each in wanted
    )
    named = [index for index, cell in enumerate(header) if names_any([cell], wanted)]
    last = next(rows, None)
    if last and ids and all(texts) and is_blank([last[index] for index in named]):
        note(f"Skipped the row under the header of {name}: it has no id and no text.")
        last = next(rows, None)
    for row in rows:
        yield last or row
        last = row
    first_cell = plain_name(next(filter(str.strip, last or []), "")).rstrip(":")
    if (
        last
        and first_cell in _TOTALS
        and all(texts)
        and is_blank([last[text[0]] for text in texts])
    ):
        note(f"Skipped the row of totals that ends {name}.")
    elif last:
        yield last


def _distinct_names(header: Sequence[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(header, start=1):
        name = cell.strip() or f"column {number}"
        while name in names:
            name = f"{name} ({number})"
        names[name] = None
    return list(names)
