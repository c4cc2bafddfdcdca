"""Labels, or whole columns, that come in a file of their own."""

from collections.abc import Iterable

from ccgtool.errors import CcgError
from ccgtool.text.columns import find_column
from ccgtool.text.tables import Columns, plain_name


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
