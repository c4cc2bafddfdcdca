"""Which columns hold the text, the label and the id, and which rows to keep."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ccgtool.data.columns import (
    find_column,
    label_key,
    matching_columns,
    missing_column,
    plain_name,
)
from ccgtool.data.corpus import Corpus
from ccgtool.data.documents import Documents
from ccgtool.data.streams import MAX_DOCUMENT_BYTES, too_long
from ccgtool.data.vocabulary import Vocabulary
from ccgtool.errors import CcgError, UsageError
from ccgtool.readers.tables import Columns, Table
from ccgtool.reporting import examples, note

# Or a run of an unspaced script.
_TWO_WORDS = re.compile(r"[^\W\d][^\w ,;]*[ ,;]\W*[^\W\d]|[^\x00-\u0dff]{4}")


@dataclass(frozen=True)
class Roles:
    """Column names. What is not named falls to the `usual` columns, then to text, label and id."""

    text: Sequence[str] = ()
    label: str | None = None
    id: str | None = None
    usual: "Roles | None" = None  # Those of the corpus that this one is to be like.
    needs_text: bool = True  # False if each document has a vector.

    @property
    def label_names(self) -> list[str]:
        return (
            [self.label]
            if self.label
            else [*(self.usual.label_names if self.usual else ()), "label"]
        )

    @property
    def id_names(self) -> list[str]:
        return [self.id] if self.id else [*(self.usual.id_names if self.usual else ()), "id"]

    @property
    def wanted(self) -> list[str]:
        """The text columns, the label and the id: the names that tell a header from a title."""
        text = self.text or [*(self.usual.text if self.usual else ()), "text"]
        return [*text, self.label_names[0], self.id_names[0]]


def first_column(columns: Collection[str], names: Iterable[str], owner: str) -> str | None:
    found = (find_column(columns, name, owner, needed=False) for name in names)
    return next(filter(None, found), None)


@dataclass(frozen=True)
class Layout:
    """The roles of one table's columns, judged by its first batch."""

    roles: Roles  # With the names that found the text.
    texts: list[str]  # Their headings.
    false_ids: str | None  # A column that is only called ID.

    @classmethod
    def of(cls, columns: Columns, roles: Roles, table: Table) -> "Layout":
        names = _text_names(columns, roles, table)
        texts = dict.fromkeys(each for name in names for each in matching_columns(columns, name))
        ids = None if roles.id else first_column(columns, roles.id_names, table.name)
        is_false = (
            ids and plain_name(ids) == "id" and table.is_users and _holds_no_ids(columns[ids])
        )
        if is_false:
            note(f"The column {ids!r} of {table.name} holds no ids, so rows are numbered instead.")
        return cls(replace(roles, text=names), list(texts), ids if is_false else None)

    def record(self, passages: int) -> dict[str, Any]:
        """What a vocabulary saves, for `recorded_reading`."""
        roles = self.roles
        names = {"text": list(roles.text), "label": roles.label_names[0], "id": roles.id_names[0]}
        return names | {"passages": passages}


def recorded_reading(like: Vocabulary | None) -> tuple[Roles | None, int]:
    """The columns and the length of passages that a vocabulary's corpus was read with."""
    if not (like and like.reading):
        return None, 0
    match like.reading:
        case {"text": [*text], "label": str(label), "id": str(id), "passages": int(words)} if (
            words >= 0 and all(isinstance(name, str) for name in text)
        ):
            return Roles(text, label, id), words
    raise CcgError("This vocabulary's record of its columns is damaged. Make the file again.")


def _text_names(columns: Columns, roles: Roles, table: Table) -> Sequence[str]:
    for name in roles.text:
        if not matching_columns(columns, name):
            raise missing_column(columns, name, table.name)
    usual = roles.usual.text if roles.usual else ()
    for names in (roles.text, usual, table.text, ["text"]):
        if names and all(matching_columns(columns, name) for name in names):
            return names
    taken = {
        each
        for name in roles.label_names + roles.id_names
        for each in matching_columns(columns, name)
    }
    others = [name for name in columns if name not in taken]
    if not (roles.needs_text or usual or any(_is_prose(columns[name]) for name in others)):
        return []
    # A file with no header would lose its first document to the name of the column.
    is_named = (
        len(columns) > 1
        or len(others) != 1
        or len(others[0].split()) < 3
        or others[0].endswith("?")
    )
    if len(others) == 1 and is_named and not usual:
        return others
    if len(others) == 1 and is_named and _is_prose(columns[others[0]]):
        note(f"{table.name} has no column {examples(usual)}, so {others[0]!r} is the text.")
        return others
    lacked = [name for name in usual if not matching_columns(columns, name)]
    cause = f", as it has no {examples(lacked)}" if lacked else ""
    raise CcgError(
        f"Cannot tell which column of {table.name} holds the text{cause}. Name it with `--text`; "
        f"the columns are {examples(columns, 30)}. "
        "If there is no header, add one or give `--format lines`."
    )


def _is_prose(cells: Sequence[str]) -> bool:
    filled = list(filter(None, cells))
    return sum(map(bool, map(_TWO_WORDS.search, filled))) > len(filled) / 2


def _holds_no_ids(cells: Sequence[str]) -> bool:
    """Web of Science, for one, keeps keywords in a column called ID."""
    filled = list(filter(str.strip, cells))
    are_lists = sum("; " in cell for cell in filled) > len(filled) / 4
    return are_lists or not filled or (len(filled) < len(cells) and _is_prose(filled))


def documents_of(columns: Columns, id: str | None, label: str | None, rows: range) -> Documents:
    """The ids and labels of these rows, which are numbered through all the inputs."""
    labels = list(map(str.strip, columns[label])) if label else [""] * len(rows)
    if id is None:
        return Documents(list(map(str, rows)), labels, own_ids=False)
    ids = [cell.strip() or f"row-{row}" for row, cell in zip(rows, columns[id], strict=True)]
    return Documents(ids, labels)


def check_lengths(cells: Sequence[str], owner: str, rows: range) -> None:
    sizes = list(map(len, cells))
    if max(sizes, default=0) > MAX_DOCUMENT_BYTES:
        raise too_long(f"Row {rows[np.argmax(sizes)]:,} of {owner}")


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

    def take_in(self, other: "RowFilter") -> None:
        for (*_, seen), (*_, more) in zip(self._conditions, other._conditions, strict=True):
            seen |= more

    def check_all_found(self, owner: str) -> None:
        """A value that no row has is most likely mistyped, and would give the wrong subset."""
        for column, values, seen in self._conditions:
            missing = [value for value in map(str.strip, values.split(",")) if value not in seen]
            if missing and values not in seen:
                raise CcgError(
                    f"No row of {owner} has {column}={missing[0]}. "
                    f"Check `--where`; the column holds {examples(seen, 12)}."
                )
