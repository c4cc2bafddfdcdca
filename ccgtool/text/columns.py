"""Which columns hold the text, the label and the id, and which rows to keep."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ccgtool.data.corpus import Corpus
from ccgtool.data.documents import Documents
from ccgtool.data.rows import Rows
from ccgtool.data.vocabulary import Vocabulary
from ccgtool.errors import CcgError, UsageError
from ccgtool.text.streams import MAX_DOCUMENT_BYTES, too_long
from ccgtool.text.tables import Columns, Table, plain_name


@dataclass(frozen=True)
class Roles:
    """Column names. What is not named falls to the columns called text, label and id."""

    text: Sequence[str] = ()
    label: str | None = None
    id: str | None = None

    @property
    def wanted(self) -> list[str]:
        """Names by which a header can be told from a title."""
        return [*(self.text or ["text"]), self.label or "label", self.id or "id"]


def _listed(names: Iterable[str], most: int = 30) -> str:
    shown = [repr(name if len(name) <= 60 else f"{name[:57]}...") for name in names]
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "")


def find_column(names: Collection[str], name: str, owner: str, needed: bool = True) -> str | None:
    matches = [each for each in names if plain_name(each) == plain_name(name)]
    matches = [name] if name in matches else matches
    if len(matches) > 1:
        raise CcgError(f"{owner} has the columns {_listed(matches)}. Name one of them exactly.")
    if needed and not matches:
        raise CcgError(f"{owner} has no column {name!r}. Its columns are {_listed(names)}.")
    if matches and any(
        each.startswith(f"{matches[0]} (") and each[len(matches[0]) + 2 : -1] == str(number)
        for number, each in enumerate(names, start=1)
    ):
        raise CcgError(f"{owner} has two columns called {matches[0]!r}. Rename one of them.")
    return matches[0] if matches else None


def _evident_text(columns: Columns, taken: Collection[str | None], owner: str) -> str:
    if found := find_column(columns, "text", owner, needed=False):
        return found
    others = [name for name in columns if name not in taken]
    # A file with no header would lose its first document to the name of the column.
    if len(others) == 1 and (len(columns) > 1 or len(others[0].split()) < 3):
        return others[0]
    raise CcgError(
        f"Cannot tell which column of {owner} holds the text. Name it with --text; the columns are "
        f"{_listed(columns)}. If there is no header, add one or give --format lines."
    )


def uncounted(columns: Columns, texts: Sequence[str], documents: Documents, name: str) -> Corpus:
    """A corpus of texts that has no words yet."""
    indptr = np.zeros(len(documents) + 1, np.int64)
    counts = Rows(indptr, np.zeros(0, np.int32), np.zeros(0, np.float32), 0)
    return Corpus(counts, Vocabulary(0, []), documents, columns, tuple(texts), name=name)


def documents_of(columns: Columns, roles: Roles, owner: str, rows: range) -> Documents:
    """The ids and labels of these rows, which are numbered through all the inputs."""
    label = find_column(columns, roles.label or "label", owner, needed=bool(roles.label))
    own = find_column(columns, roles.id or "id", owner, needed=bool(roles.id))
    labels = list(map(str.strip, columns[label])) if label else [""] * len(rows)
    if own is None:
        return Documents(list(map(str, rows)), labels, own_ids=False)
    ids = [cell.strip() or f"row-{row}" for row, cell in zip(rows, columns[own], strict=True)]
    return Documents(ids, labels)


def assign_roles(table: Table, roles: Roles, first_row: int) -> Iterator[Corpus]:
    """Each batch of a table as a corpus with no words yet."""
    texts: list[str] = []
    for columns in table.batches:
        if not texts:
            taken = [find_column(columns, name, table.name, False) for name in roles.wanted[-2:]]
            named = [find_column(columns, name, table.name) for name in roles.text]
            texts = list(dict.fromkeys(filter(None, named)))
            texts = texts or [_evident_text(columns, taken, table.name)]
        rows = range(first_row, first_row + max(map(len, columns.values()), default=0))
        for name in texts:
            sizes = list(map(len, columns.setdefault(name, [""] * len(rows))))
            if max(sizes, default=0) > MAX_DOCUMENT_BYTES:
                raise too_long(f"Row {rows[np.argmax(sizes)]:,} of {table.name}")
        yield uncounted(columns, texts, documents_of(columns, roles, table.name, rows), table.name)
        first_row = rows.stop


class RowFilter:
    """Conditions such as 'split=train' or 'year=2020,2021', all of which a row must meet."""

    def __init__(self, conditions: Sequence[str]) -> None:
        self._conditions = []
        for condition in conditions:
            column, equals, values = condition.partition("=")
            if not (equals and column.strip()):
                raise UsageError(f"--where {condition} is not COL=VALUE or COL=VALUE,VALUE.")
            self._conditions.append((column, values.strip().casefold(), dict[str, None]()))

    def apply(self, batch: Corpus) -> Corpus:
        if not self._conditions:
            return batch
        kept = np.ones(len(batch), bool)
        built_in = {"id": batch.documents.ids, "label": batch.documents.labels}
        for column, values, seen in self._conditions:
            needed = plain_name(column) not in built_in
            name = find_column(batch.columns, column, batch.name, needed)
            typed = batch.columns[name] if name else built_in[plain_name(column)]
            cells = [cell.strip().casefold() for cell in typed]
            allowed = {values, *map(str.strip, values.split(","))}
            kept &= np.array([cell in allowed for cell in cells], bool)
            seen |= dict.fromkeys(allowed.intersection(cells))
            seen |= dict.fromkeys(cells if len(seen) < 12 else ())
        chosen = batch.take(kept)
        return replace(chosen, columns=dict(chosen.columns))

    def check_all_found(self, owner: str) -> None:
        """A value that no row has is most likely mistyped, and would give the wrong subset."""
        for column, values, seen in self._conditions:
            missing = [value for value in map(str.strip, values.split(",")) if value not in seen]
            if missing and values not in seen:
                raise CcgError(
                    f"No row of {owner} has {column}={missing[0]}. "
                    f"Check --where; the column holds {_listed(seen, 12)}."
                )
