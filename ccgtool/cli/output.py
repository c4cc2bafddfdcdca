"""What a command prints: results to standard output, and everything else to standard error."""

from __future__ import annotations

import logging
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any

from ccgtool.reporting import note, progress, watching

if TYPE_CHECKING:
    from ccgtool.data.sheets import Sheet

# Control codes and direction overrides would let users' text act on a terminal.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_TSV_ESCAPES = str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"})
_MOST_ROWS_DRAWN = 2000
logging.getLogger("ccgtool").addHandler(logging.NullHandler())  # Or --quiet would show warnings.


def printable(text: str) -> str:
    """Text with its control characters shown as escapes, such as \\x1b."""
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def say(message: str) -> None:
    print(printable(getattr(message, "for_shell", message)), file=sys.stderr)


class _Summary(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.lines: dict[str, None] = {}

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno > logging.INFO:
            say(record.msg)
        else:
            self.lines[record.msg] = None


@contextmanager
def telling(title: str) -> Iterator[None]:
    """Show progress at a terminal, and the library's notes once the command has succeeded."""
    logger = logging.getLogger("ccgtool")
    with ExitStack() as stack:
        stack.callback(logger.setLevel, logger.level)
        logger.setLevel(logging.INFO)
        logger.addHandler(summary := _Summary())
        stack.callback(logger.removeHandler, summary)
        if sys.stderr.isatty():
            stack.enter_context(_bar(title))
        yield
    sys.stdout.flush()
    for line in summary.lines:
        say(line)


@contextmanager
def _bar(title: str) -> Iterator[None]:
    from rich import progress as bars
    from rich.console import Console

    bar = bars.Progress(
        bars.TextColumn(title),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(),
        bars.TextColumn("{task.fields[detail]}", style="dim", markup=False),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    task = bar.add_task("", total=1, detail="")

    def update(share: float, detail: str) -> None:
        bar.update(task, completed=share, detail=printable(detail))
        # It leaves when the work is done, before any result is drawn.
        bar.start() if share < 1 else bar.stop()

    with watching(update), ExitStack() as stack:
        stack.callback(bar.stop)
        yield


def at_terminal() -> bool:
    return sys.stdout.isatty()


def print_json(document: Mapping[str, Any]) -> None:
    from ccgtool.data.sheets import to_json

    print(to_json(document))


def show(sheet: Sheet, title: str = "", **formats: str) -> None:
    """A table at a terminal, with `formats` for some columns, and TSV in a pipe."""
    from ccgtool.data.sheets import cell_text

    if at_terminal():
        return _draw(sheet, title, formats)
    for row in chain([sheet.columns], sheet.rows):
        sys.stdout.write(
            "\t".join(cell_text(value).translate(_TSV_ESCAPES) for value in row) + "\n"
        )


def _draw(sheet: Sheet, title: str, formats: Mapping[str, str]) -> None:
    """Users' text is never read as markup or control codes."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from ccgtool.data.sheets import cell_text

    def text(value: Any, column: str = "") -> Text:
        return Text(printable(" ".join(cell_text(value, formats.get(column, ".4g")).split())))

    rows = list(sheet.rows)
    progress(1)
    table = Table(title=text(title) or None, title_justify="left", box=box.SIMPLE_HEAD)
    for index, column in enumerate(sheet.columns):
        is_text = any(isinstance(row[index], str) for row in rows)
        table.add_column(text(column), justify="left" if is_text else "right", overflow="fold")
    for row in rows[:_MOST_ROWS_DRAWN]:
        table.add_row(*map(text, row, sheet.columns))
    if len(rows) > _MOST_ROWS_DRAWN:
        table.caption = f"The first {_MOST_ROWS_DRAWN:,} rows. Use -o or a pipe for all."
    Console().print(table)


def deliver(
    sheet: Sheet,
    output: str | None,
    as_json: Callable[[Sheet], Mapping[str, Any]] | None,
    **formats: str,
) -> None:
    """Rows that are made as they are read go to `output`, or else to standard output."""
    if as_json:
        sheet = replace(sheet, rows=list(sheet.rows))
        print_json(as_json(sheet))
    if output:
        sheet.save(output)
        note(f"Wrote {output}.")
    elif not as_json:
        show(sheet, **formats)


def show_examples(heading: str, examples: Mapping[Any, Sequence[Sequence[str]]]) -> None:
    """The ids and snippets of each numbered topic or island."""
    from ccgtool.data.sheets import Sheet

    rows = [
        [None if rank else number, *example]
        for number, own in examples.items()
        for rank, example in enumerate(own)
    ]
    if rows:
        show(Sheet([heading, "id", "example"], rows))
