"""Handing users their own rows back, with a result's columns added."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ccgtool.cli.output import Table
from ccgtool.data.corpus import Corpus


def with_own_columns(parts: Iterable[Corpus], added: Table) -> Table:
    """The parts' rows, each followed by a row of `added`. `parts` is gone through twice."""
    names = list(dict.fromkeys(name for part in parts for name in _own_columns(part)))
    taken = {name.casefold() for name in names}
    header = list(names)
    for name in added.columns:
        while name.casefold() in taken:
            name = f"ccg_{name}"
        header.append(name)

    def own_rows() -> Iterator[Sequence[Any]]:
        for part in parts:
            own = _own_columns(part)
            yield from zip(*(own.get(name, [""] * len(part)) for name in names), strict=True)

    return Table(header, ([*own, *more] for own, more in zip(own_rows(), added.rows, strict=True)))


def _own_columns(part: Corpus) -> dict[str, list[str]]:
    """The user's columns, after the ids and labels if those came from somewhere else."""
    columns, ids, labels = dict(part.columns), part.documents.ids, part.documents.labels
    missing = {"id": ids} | ({"label": labels} if any(labels) else {})
    present = [[cell.strip() for cell in cells] for cells in columns.values()]
    return {
        name: cells
        for name, cells in missing.items()
        if [cell.strip() for cell in cells] not in present
    } | columns
