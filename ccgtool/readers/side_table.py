"""Joining the file of --labels to the documents."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from unicodedata import normalize

from ccgtool.data.columns import matching_columns
from ccgtool.data.corpus import Corpus
from ccgtool.data.sheets import neutralised
from ccgtool.errors import CcgError
from ccgtool.readers.roles import Roles, first_column
from ccgtool.readers.tables import Batch, Columns, rows_in
from ccgtool.reporting import counted, examples, note


def _unguarded(cell: str) -> str:
    """A cell without the apostrophe that keeps a spreadsheet from running it."""
    cell = cell.strip()
    return cell[1:] if cell[:1] == "'" and neutralised(cell[1:]) == cell else cell


def _file_names(path: str) -> Iterator[str]:
    """What a sheet may call a file, the most exact first."""
    for name in (path, PurePosixPath(path).name):
        yield from (name, name.removesuffix(PurePosixPath(name).suffix), f"{name}.npy")


class SideTable:
    """Rows that join the documents by id. Only rows that name no document join by position."""

    def __init__(self, batches: Iterable[Columns], name: str, roles: Roles) -> None:
        self.name, self._roles, self._size = name, roles, 0
        self._columns: Columns = {}
        for batch in batches:
            for column in batch:
                self._columns.setdefault(column, [""] * self._size).extend(batch[column])
            self._size += rows_in(batch)
            for cells in self._columns.values():
                cells += [""] * (self._size - len(cells))
        self._key = first_column(self._columns, [*roles.id_names, "id"], name)
        self._label = first_column(self._columns, roles.label_names, name)
        self.restart()

    def restart(self) -> None:
        self._n_documents = 0
        self._row_of: dict[str, int] | None = None  # None while joining by position.
        self._joined: dict[int, str] = {}  # The id of the document that each row went to.

    @property
    def names_passages(self) -> bool:
        ids = self._cells(self._key) if self._key else [""]
        return all("#" in each and each.rpartition("#")[2].isdecimal() for each in ids)

    def _cells(self, column: str) -> list[str]:
        return list(map(_unguarded, self._columns[column]))

    def joined(self, batch: Batch) -> Batch:
        """The batch with our columns. Documents that we do not list keep their own cells."""
        corpus = batch.corpus
        if not self._n_documents and self._joins_by_id(batch):
            self._row_of = self._index(batch)
        places = self._places(batch)
        self._n_documents += len(corpus)

        def merged(ours: Sequence[str], own: Sequence[str]) -> list[str]:
            pairs = zip(places, own, strict=True)
            return [cell if place is None else ours[place] for place, cell in pairs]

        columns, documents = dict(corpus.columns), corpus.documents
        own_label = first_column(columns, self._roles.label_names, corpus.name)
        label = self._label
        if not label and (self._row_of is not None or not own_label):
            label = first_column(self._columns, ["label"], self.name)
        if self._roles.label and not (label or own_label):
            raise CcgError(
                f"Neither {corpus.name} nor {self.name} has a column {self._roles.label!r}. "
                f"Their columns are {examples(columns | self._columns, 30)}."
            )
        for name, cells in self._columns.items():
            heading = (name == label and own_label) or [*matching_columns(columns, name), name][0]
            if heading not in corpus.text_columns and (name != self._key or self._row_of is None):
                columns[heading] = merged(cells, columns.get(heading, [""] * len(corpus)))
        if label:
            labels = merged(self._columns[label], documents.labels)
            documents = replace(documents, labels=list(map(_unguarded, labels)))
        if self._key and self._row_of is None:
            ids = map(_unguarded, merged(self._columns[self._key], documents.ids))
            filled = [each or f"row-{row}" for each, row in zip(ids, documents.ids, strict=True)]
            documents = replace(documents, ids=filled, own_ids=True)
        return replace(batch, corpus=replace(corpus, columns=columns, documents=documents))

    def _joins_by_id(self, first: Batch) -> bool:
        corpus = first.corpus
        self._key = self._key or self._unnamed_key(first)
        if not self._key:
            if self._roles.id and len(self._columns) > 1:
                raise CcgError(
                    f"{self.name} has no column {self._roles.id!r} to join by. "
                    f"Its columns are {examples(self._columns, 30)}."
                )
            if corpus.documents.own_ids:
                note(f"{self.name} has no ids, so its rows join the documents in order.")
            return False
        if corpus.documents.own_ids or corpus.documents.are_passages:
            return True
        ids = self._cells(self._key)
        is_whole = len(ids) == len(corpus)
        if all(map(str.isdecimal, ids)) and (not is_whole or set(ids) == set(corpus.documents.ids)):
            if is_whole and first.holds == "counts" and ids != corpus.documents.ids:
                raise CcgError(
                    f"The ids of {self.name} could be row numbers of {corpus.name}, or names for "
                    "its rows in order. Sort by them if they are row numbers, or else remove them."
                )
            return True
        if first.is_users_table:
            raise CcgError(
                f"{self.name} has ids, and {corpus.name} has none to join them to. Name the column "
                "that both have with `--id`, or remove the ids to join by row."
            )
        note(f"{corpus.name} has no ids, so its rows take those of {self.name} in order.")
        return False

    def _unnamed_key(self, first: Batch) -> str | None:
        """A column that names files. Any other that would join unlike rows is an error."""
        corpus = first.corpus
        for name in self._columns:
            cells = self._cells(name)
            if name == self._label or len(self._columns) == 1 or len(set(cells)) < len(cells):
                continue
            if first.are_files:
                paths = {each for cell in cells for each in _paths(cell, corpus)}
                if any(paths.intersection(_file_names(each)) for each in corpus.documents.ids):
                    return name
            shared = [corpus.columns[each] for each in matching_columns(corpus.columns, name)]
            for own in (list(map(_unguarded, each)) for each in [corpus.documents.ids, *shared]):
                size = min(len(own), len(cells))
                if len(set(own) & set(cells)) > size / 2 and own[:size] != cells[:size]:
                    raise CcgError(
                        f"The column {name!r} of {self.name} lists the documents, but not row for "
                        "row. Give it one name in both files, and name it with `--id`."
                    )
        return None

    def _index(self, first: Batch) -> dict[str, int]:
        row_of: dict[str, int] = {}
        ids = self._cells(str(self._key))
        for row, key in enumerate(ids):
            earlier = row_of.setdefault(key, row) if key else row
            if earlier != row and any(c[row] != c[earlier] for c in self._columns.values()):
                raise CcgError(f"{self.name} lists the id {key!r} twice. Keep one row for each id.")
        if blanks := ids.count(""):
            note(f"Left out {counted(blanks, 'row')} of {self.name} with no id.")
        self._listed = dict(row_of)
        if first.are_files:
            return {
                path: row for key, row in row_of.items() for path in _paths(key, first.corpus)
            } | row_of
        return row_of

    def _places(self, batch: Batch) -> list[int | None]:
        ids, row_of = batch.corpus.documents.ids, self._row_of
        if row_of is None:
            rows = range(self._n_documents, self._n_documents + len(ids))
            return [row if row < self._size else None for row in rows]
        places = []
        for each in map(_unguarded, ids):
            names = _file_names(each) if batch.are_files else [each]
            place = next((row_of[name] for name in names if name in row_of), None)
            if place is not None and self._joined.setdefault(place, each) != each:
                raise CcgError(
                    f"A row of {self.name} fits both {self._joined[place]} and {each}. "
                    "Give each file's path inside the folder."
                )
            places.append(place)
        return places

    def check_all_used(self, owner: str) -> None:
        if self._row_of is None:
            if self._size != self._n_documents:
                raise CcgError(
                    f"{self.name} has {self._size:,} labels, and {owner} has "
                    f"{self._n_documents:,} documents. Give one label a line for each document."
                )
        elif strays := [key for key, row in self._listed.items() if row not in self._joined]:
            raise CcgError(
                f"{self.name} has ids that {owner} lacks, such as {strays[0]!r}. "
                "Mend them, or remove its id column to match by row."
            )


def _paths(cell: str, folder: Corpus) -> list[str]:
    """A path as typed on any system, and the part of it that is inside the folder or archive."""
    path = normalize("NFC", cell).replace("\\", "/").removeprefix("./")
    name = PurePosixPath(folder.name.replace("\\", "/")).name.partition(".")[0]
    return [path, f"/{path}".rpartition(f"/{name}/")[2]]
