"""Which columns hold the text, the label and the id, and which rows to keep."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ccgtool.data.corpus import Corpus
from ccgtool.data.documents import Documents
from ccgtool.data.rows import Rows
from ccgtool.data.streams import MAX_DOCUMENT_BYTES, too_long
from ccgtool.data.vocabulary import Vocabulary
from ccgtool.errors import CcgError, UsageError
from ccgtool.text.tables import Columns, plain_name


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
    renamed = {f"{each} ({number})" for each in matches for number in range(len(names) + 2)}
    if not renamed.isdisjoint(names):  # As tables.py names a second column of one name.
        raise CcgError(f"{owner} has two columns called {matches[0]!r}. Rename one of them.")
    return matches[0] if matches else None


def _evident_text(columns: Columns, roles: Roles, owner: str) -> str:
    if found := find_column(columns, "text", owner, needed=False):
        return found
    taken = {plain_name(roles.label or "label"), plain_name(roles.id or "id")}
    others = [name for name in columns if plain_name(name) not in taken]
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
                raise UsageError(f"--where {condition} is not COL=VALUE or COL=VALUE,VALUE.")
            self._conditions.append((column, values.strip().casefold(), dict[str, None]()))

    def mask(self, batch: Corpus) -> np.ndarray:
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
        return kept

    def check_all_found(self, owner: str) -> None:
        """A value that no row has is most likely mistyped, and would give the wrong subset."""
        for column, values, seen in self._conditions:
            missing = [value for value in map(str.strip, values.split(",")) if value not in seen]
            if missing and values not in seen:
                raise CcgError(
                    f"No row of {owner} has {column}={missing[0]}. "
                    f"Check --where; the column holds {_listed(seen, 12)}."
                )
