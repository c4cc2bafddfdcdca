"""Documents that are in memory already: texts, a data frame, or a dict of columns."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ccgtool.data.columns import HEADING_JOINT
from ccgtool.errors import CcgError, UsageError
from ccgtool.readers.headers import distinct_names
from ccgtool.readers.tables import Table, batch_rows


def table_in_memory(source: Any) -> Table:
    if isinstance(source, Mapping) or hasattr(source, "columns"):
        # A data frame may repeat a name, or have several rows of names.
        pairs = (
            list(source.items())
            if hasattr(source, "items")
            else [(name, source[name]) for name in source.columns]
        )
        names = distinct_names([_heading(name) for name, _ in pairs])
        columns = {name: as_cells(cells) for name, (_, cells) in zip(names, pairs, strict=True)}
    else:
        texts = list(source) if isinstance(source, Iterable) else [source]
        if not all(isinstance(text, str) or _is_missing(text) for text in texts):
            raise UsageError("Each text must be one string. For a matrix, use from_counts.")
        columns = {"text": as_cells(texts)}
    if len({len(cells) for cells in columns.values()}) != 1:
        raise CcgError("The table needs one or more columns, all of one length.")
    return Table("the table", list(batch_rows(list(columns), zip(*columns.values(), strict=True))))


def _heading(name: Any) -> str:
    return (
        HEADING_JOINT.join(filter(None, map(str, name))) if isinstance(name, tuple) else str(name)
    )


def as_cells(values: Iterable[Any]) -> list[str]:
    return [each if type(each) is str else _as_cell(each) for each in values]


def _as_cell(value: Any) -> str:
    if isinstance(value, list | tuple | np.ndarray):
        return ", ".join(as_cells(value))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if _is_missing(value):
        return ""
    # A data frame turns a column of whole numbers into floats as soon as it has a gap.
    return str(
        int(value) if isinstance(value, float | np.floating) and value.is_integer() else value
    )


def _is_missing(value: Any) -> bool:
    """None, or a NaN, NA or NaT, none of which is plainly equal to itself."""
    return value is None or str(value == value) in ("False", "<NA>")
