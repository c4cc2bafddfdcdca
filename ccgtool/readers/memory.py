"""Documents that are in memory already: texts, a data frame, or a dict of columns."""

from collections.abc import Iterable, Mapping
from typing import Any

from ccgtool.errors import CcgError, UsageError
from ccgtool.readers.tables import Table, batch_rows


def table_in_memory(source: Any) -> Table:
    if isinstance(source, Mapping) or hasattr(source, "columns"):
        names = source.keys() if isinstance(source, Mapping) else source.columns
        columns = {str(name): as_cells(source[name]) for name in names}
    else:
        texts = list(source) if isinstance(source, Iterable) else [source]
        if not all(isinstance(text, str) or _is_missing(text) for text in texts):
            raise UsageError("Each text must be one string. For a matrix, use from_counts.")
        columns = {"text": as_cells(texts)}
    if len({len(cells) for cells in columns.values()}) != 1:
        raise CcgError("The table needs one or more columns, all of one length.")
    return Table("the table", list(batch_rows(list(columns), zip(*columns.values(), strict=True))))


def as_cells(values: Iterable[Any]) -> list[str]:
    return [each if type(each) is str else _as_cell(each) for each in values]


def _as_cell(value: Any) -> str:
    if _is_missing(value):
        return ""
    # A data frame turns a column of whole numbers into floats as soon as it has a gap.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _is_missing(value: Any) -> bool:
    """None, or a NaN, NA or NaT, none of which is plainly equal to itself."""
    return value is None or str(value == value) in ("False", "<NA>")
