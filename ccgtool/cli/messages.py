"""Standard error: summaries, errors and progress."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

quiet = False

# Control codes and direction overrides would let users' text act on a terminal.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Text with its control characters shown as escapes, such as \\x1b."""
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def say(message: str) -> None:
    if not quiet:
        print(printable(message), file=sys.stderr)


def complain(message: str) -> None:
    print(f"ccg: {printable(message)}", file=sys.stderr)


def counted(number: int, noun: str) -> str:
    """'1 document', '2,000 documents'."""
    return f"{number:,} {noun}" + ("" if number == 1 else "es" if noun.endswith("s") else "s")


@contextmanager
def progress(title: str) -> Iterator[Callable[..., None]]:
    """A bar with the time left, at a terminal only. Yields `update(share_done, note="")`."""
    if quiet or not sys.stderr.isatty():
        yield lambda share, note="": None
        return
    from rich import progress as bars
    from rich.console import Console

    with bars.Progress(
        bars.TextColumn(printable(title), markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(),
        bars.TextColumn("{task.fields[note]}", style="dim", markup=False),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("", total=1, note="")
        yield lambda share, note="": bar.update(task, completed=share, note=printable(note))
