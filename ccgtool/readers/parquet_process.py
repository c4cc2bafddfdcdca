"""A program: Parquet on standard input, to a line of JSON for each batch on standard output.

It runs apart because on some damaged files the library prints a Rust panic, or ends its process.
It imports nothing of ours, and so starts in a few hundredths of a second.
"""

import json
import sys
from typing import Any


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


def _as_text(value: Any) -> str:
    if isinstance(value, bytes):
        return "" if b"\0" in value else value.decode(errors="replace")  # Pictures are no text.
    return str(value)


def _convert() -> None:
    from arro3.io import read_parquet

    for batch in read_parquet(sys.stdin.buffer):
        columns = dict(zip(batch.column_names, map(_values, batch.columns), strict=True))
        sys.stdout.buffer.write(json.dumps(columns, default=_as_text).encode() + b"\n")


if __name__ == "__main__":
    _convert()
