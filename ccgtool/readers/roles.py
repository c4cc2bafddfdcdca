"""Which columns hold the text, the label and the id, and which rows to keep."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ccgtool.data.columns import find_column, label_key, plain_name
from ccgtool.data.corpus import Corpus
from ccgtool.data.documents import Documents
from ccgtool.data.streams import MAX_DOCUMENT_BYTES, too_long
from ccgtool.errors import CcgError, UsageError
from ccgtool.readers.tables import Columns
from ccgtool.reporting import examples


@dataclass(frozen=True)
class Roles:
    """Column names. What is not named falls to the columns called text, label and id."""

    text: Sequence[str] = ()
    label: str | None = None
    id: str | None = None

    @property
    def wanted(self) -> list[str]:
        """The text columns, the label and the id: the names that tell a header from a title."""
        return [*(self.text or ["text"]), self.label or "label", self.id or "id"]


def _evident_text(columns: Columns, roles: Roles, owner: str) -> str:
    if found := find_column(columns, "text", owner, needed=False):
        return found
    taken = {plain_name(roles.label or "label"), plain_name(roles.id or "id")}
    others = [name for name in columns if plain_name(name) not in taken]
    # A file with no header would lose its first document to the name of the column.
    if len(others) == 1 and (len(columns) > 1 or len(others[0].split()) < 3):
        return others[0]
    raise CcgError(
        f"Cannot tell which column of {owner} holds the text. Name it with `--text`; "
        "the columns are "
        f"{examples(columns, 30)}. If there is no header, add one or give `--format lines`."
    )


def documents_of(columns: Columns, roles: Roles, owner: str, rows: range) -> Documents:
    """The ids and labels of these rows, which are numbered through all the inputs."""
    label = find_column(columns, roles.label or "label", owner, needed=bool(roles.label))
    own = find_column(columns, roles.id or "id", owner, needed=bool(roles.id))
    labels = list(map(str.strip, columns[label])) if label else [""] * len(rows)
    if own is None:
        return Documents(list(map(str, rows)), labels, own_ids=False)
    ids = [cell.strip() or f"row-{row}" for row, cell in zip(rows, columns[own], strict=True)]
    return Documents(ids, labels)


def text_columns_of(columns: Columns, roles: Roles, owner: str, rows: range) -> list[str]:
    named = [find_column(columns, name, owner) for name in roles.text]
    texts = list(dict.fromkeys(filter(None, named))) or [_evident_text(columns, roles, owner)]
    for name in texts:
        sizes = list(map(len, columns[name]))
        if max(sizes, default=0) > MAX_DOCUMENT_BYTES:
            raise too_long(f"Row {rows[np.argmax(sizes)]:,} of {owner}")
    return texts


class RowFilter:
    """Conditions such as 'split=train' or 'year=2020,2021', all of which a row must meet."""

    def __init__(self, conditions: Sequence[str]) -> None:
        self._conditions = []
        for condition in conditions:
            column, equals, values = condition.partition("=")
            if not (equals and column.strip()):
                raise UsageError(
                    f"`--where` cannot be {condition!r}. Write COL=VALUE or COL=VALUE,VALUE."
                )
            self._conditions.append((column, label_key(values), dict[str, None]()))

    def mask(self, batch: Corpus) -> np.ndarray:
        kept = np.ones(len(batch), bool)
        for column, values, seen in self._conditions:
            cells = list(map(label_key, batch.column(column)))
            allowed = {values, *map(str.strip, values.split(","))}
            kept &= np.array([cell in allowed for cell in cells], bool)
            seen |= dict.fromkeys(allowed.intersection(cells))
            seen |= dict.fromkeys(cells if len(seen) < 12 else ())
        return kept

    def check_all_found(self, owner: str) -> None:
        """A value that no row has is most likely mistyped, and would give the wrong subset."""
        for column, values, seen in self._conditions:
            missing = [value for value in map(str.strip, values.split(",")) if value not in seen]
            if missing and values not in seen:
                raise CcgError(
                    f"No row of {owner} has {column}={missing[0]}. "
                    f"Check `--where`; the column holds {examples(seen, 12)}."
                )


class SideTable:
    """Rows that join the documents by id if both sides have ids, and else by position."""

    def __init__(self, batches: Iterable[Columns], name: str, id_column: str) -> None:
        self.name, self._id_column, self._size = name, id_column, 0
        self._columns: Columns = {}
        for batch in batches:
            for column in batch:
                self._columns.setdefault(column, [""] * self._size).extend(batch[column])
            self._size += max(map(len, batch.values()), default=0)
            for cells in self._columns.values():
                cells += [""] * (self._size - len(cells))
        ids = self._ids(self._columns, name)
        self._row_of = {each: row for row, each in enumerate(ids)}
        self._has_repeats, self._found = len(self._row_of) < len(ids), set[str]()
        self._is_by_id = False

    def _ids(self, columns: Columns, owner: str) -> list[str]:
        column = find_column(columns, self._id_column, owner, needed=False)
        return list(map(str.strip, columns[column])) if column else []

    def joined(self, columns: Columns, rows: range, owner: str) -> Columns:
        """A batch's columns and ours, which replace those of the same name. Rows count from 1."""
        ids, places = self._ids(columns, owner), [row - 1 for row in rows]
        ours = set(map(plain_name, self._columns))
        if ids and self._row_of:
            if self._has_repeats:
                raise CcgError(f"{self.name} lists an id twice. Keep one row for each id.")
            self._is_by_id, places = True, [self._row_of.get(each, self._size) for each in ids]
            self._found.update(self._row_of.keys() & ids)
            ours.discard(plain_name(self._id_column))
        return {name: cells for name, cells in columns.items() if plain_name(name) not in ours} | {
            name: [cells[place] if place < self._size else "" for place in places]
            for name, cells in self._columns.items()
            if plain_name(name) in ours
        }

    def check_all_used(self, n_documents: int, owner: str) -> None:
        if self._is_by_id and (strays := self._row_of.keys() - self._found):
            raise CcgError(
                f"{self.name} has ids that {owner} lacks, such as {min(strays)!r}. "
                "Mend them, or remove its id column to match by row."
            )
        if not self._is_by_id and self._size != n_documents:
            raise CcgError(
                f"{self.name} has {self._size:,} labels, and {owner} has {n_documents:,} "
                "documents. Give one label a line for each document."
            )
