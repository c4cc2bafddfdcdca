"""Reports: a table at a terminal, TSV in a pipe, JSON on request, and rows or arrays with -o."""

import csv
import io
import json
import math
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from ccgtool.cli.messages import printable

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_PLAIN_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?%?")
_TSV_ESCAPES = str.maketrans({"\t": "\\t", "\n": "\\n", "\r": "\\r"})


@dataclass(frozen=True)
class Table:
    """Cells are str, int, float or None. Rows may be a generator, which is read once."""

    columns: Sequence[str]
    rows: Iterable[Sequence[Any]]
    title: str = ""
    formats: Mapping[str, str] = field(default_factory=dict)  # At a terminal: {"share": ".1%"}


def report(
    table: Table,
    document: Mapping[str, Any] | Callable[[], Mapping[str, Any]],
    as_json: bool,
    details: Sequence[Table] = (),
) -> None:
    """Print `document` as JSON, or `table`. Only a terminal also gets the `details`."""
    if as_json:
        print(to_json(document() if callable(document) else document))
    elif sys.stdout.isatty():
        for shown in (table, *details):
            draw(shown)
    else:
        sys.stdout.write(_tsv_line(table.columns))
        sys.stdout.writelines(map(_tsv_line, table.rows))


def to_json(value: object) -> str:
    """Strict JSON: NumPy values become plain ones, and NaN becomes null."""
    # The library escapes C0 codes only; the rest could still act on a terminal.
    text = json.dumps(_plain(value), ensure_ascii=False)
    return re.sub("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]", lambda m: f"\\u{ord(m[0]):04x}", text)


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _cell(value: Any, float_format: str = ".6g") -> str:
    if isinstance(value, str):
        return value
    value = _plain(value)
    return "" if value is None else format(value, float_format if isinstance(value, float) else "")


def _tsv_line(row: Sequence[Any]) -> str:
    return "\t".join(_cell(value).translate(_TSV_ESCAPES) for value in row) + "\n"


def draw(table: Table, most_rows: int = 2000) -> None:
    """Draw a table at a terminal. Users' text is never read as markup or control codes."""
    from rich import box
    from rich.console import Console
    from rich.table import Table as Drawing
    from rich.text import Text

    def text(value: Any, column: str = "") -> Text:
        return Text(printable(" ".join(_cell(value, table.formats.get(column, ".4g")).split())))

    rows = list(islice(table.rows, most_rows + 1))
    drawing = Drawing(title=text(table.title) or None, title_justify="left", box=box.SIMPLE_HEAD)
    for index, column in enumerate(table.columns):
        is_text = any(isinstance(row[index], str) for row in rows)
        drawing.add_column(text(column), justify="left" if is_text else "right", overflow="fold")
    for row in rows[:most_rows]:
        drawing.add_row(*map(text, row, table.columns))
    if len(rows) > most_rows:
        drawing.caption = f"The first {most_rows:,} rows. Use -o or a pipe for all."
    Console().print(drawing)


def neutralised(value: Any) -> str:
    """A cell that a spreadsheet shows instead of running it."""
    cell = _cell(value)
    return f"'{cell}" if _FORMULA.match(cell) and not _PLAIN_NUMBER.fullmatch(cell) else cell


def save_report(
    output: str, table: Table, arrays: Callable[[], Mapping[str, Any]] | None = None
) -> None:
    """Save rows, or for .npz the `arrays`, which default to the table's columns."""
    from ccgtool.data.destination import writing

    suffix = Path(output).suffix.lower()
    with writing(output) as stream:
        if suffix == ".npz":
            import zipfile

            import numpy as np

            named = arrays() if arrays else _column_arrays(table)
            # np.savez takes names as keywords, and a user's column may be called "file".
            with zipfile.ZipFile(stream, "w") as archive:
                for name, array in named.items():
                    with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                        np.save(member, array, allow_pickle=False)
            return
        text = io.TextIOWrapper(stream, "utf-8", "replace", newline="")
        if suffix == ".jsonl":
            for row in table.rows:
                text.write(to_json(dict(zip(table.columns, row, strict=True))) + "\n")
        else:
            writer = csv.writer(text, delimiter="," if suffix == ".csv" else "\t")
            writer.writerow(map(neutralised, table.columns))
            writer.writerows(map(neutralised, row) for row in table.rows)
        text.detach()


def _column_arrays(table: Table) -> dict[str, Any]:
    """Numbers as arrays, with NaN for a gap; text as UTF-8 JSON, as in ccg's other files."""
    import numpy as np

    from ccgtool.data.archive import pack_json

    rows, arrays = list(table.rows), {}
    for index, column in enumerate(table.columns):
        cells = [row[index] for row in rows]
        is_text = any(isinstance(cell, str) for cell in cells)
        numbers = [np.nan if cell is None else cell for cell in cells]
        arrays[column] = pack_json(cells) if is_text else np.array(numbers)
    return arrays
