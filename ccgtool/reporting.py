"""How the library tells of its work without printing: notes to a logger, progress to a watcher."""

import logging
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice

from ccgtool.errors import Message

_log = logging.getLogger("ccgtool")
_watcher: ContextVar[Callable[[float, str], None] | None] = ContextVar("watcher", default=None)


def note(marked: str) -> None:
    """A line of the summary. It names options as a `Message` does."""
    _log.info(Message(marked))


def announce(marked: str) -> None:
    """A line that explains a wait, and so is shown at once, also where logging is not set up."""
    _log.warning(Message(marked))


def progress(share: float, detail: str = "") -> None:
    """So much of the work is done, from 0 to 1."""
    if watcher := _watcher.get():
        watcher(share, detail)


@contextmanager
def watching(watcher: Callable[[float, str], None] | None) -> Iterator[None]:
    """Inside the block, progress goes to `watcher`, or with None to nobody."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def counted(number: int, noun: str) -> str:
    """'1 document', '2,000 documents'."""
    plural = re.sub("y$", "ie", noun) + ("es" if noun.endswith("s") else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def examples(values: Collection[str], most: int = 3) -> str:
    """The first few values, quoted, for a message."""
    shown = ", ".join(repr(value[:60]) for value in islice(values, most))
    return shown + (f" and {len(values) - most:,} more" if len(values) > most else "")
