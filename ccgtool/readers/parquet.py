"""The columns of a Parquet file. This runs apart; see apart.py."""

from collections.abc import Iterator
from typing import IO, Any


def _values(column: Any) -> list[Any]:
    from arro3.core import DataType

    kind = column.type
    if DataType.is_fixed_size_binary(kind):  # Such as UUIDs.
        return [value and value.hex() for value in column.to_pylist()]
    binaries = (DataType.is_binary, DataType.is_large_binary, DataType.is_binary_view)
    if DataType.is_nested(kind) or any(is_kind(kind) for is_kind in binaries):
        return column.to_pylist()
    # A time is written in the zone that its column states, never in this machine's.
    cells = column.cast(DataType.large_string()).to_pylist()
    if DataType.is_floating(kind):  # pandas saves whole numbers as floats once they have a gap.
        return [None if cell in (None, "NaN") else cell.removesuffix(".0") for cell in cells]
    return cells


def parquet_batches(file: IO[bytes]) -> Iterator[dict[str, list[Any]]]:
    from arro3.io import read_parquet

    for batch in read_parquet(file):
        yield dict(zip(batch.column_names, map(_values, batch.columns), strict=True))
