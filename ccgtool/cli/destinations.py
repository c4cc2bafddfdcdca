"""Where a command's file goes, settled before any long work."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ccgtool.cli.output import at_terminal
from ccgtool.data.destination import check_destination, ending_of
from ccgtool.data.ownership import SHEET_ENDINGS
from ccgtool.errors import CcgError, UsageError
from ccgtool.reporting import note


def archive_destination(
    output: str | None, inputs: Sequence[str | None], kind: str, detail: Callable[[], str] = str
) -> str:
    """-o, else standard output, else (at a terminal) INPUT.KIND.npz beside the first input."""

    _check_pipes(inputs)
    if output in (None, "-") and not at_terminal():
        return "-"
    if output == "-":
        raise UsageError(
            "An .npz file cannot go to a terminal. Name a file with `-o`, or use a pipe."
        )
    if output is None:
        source = Path(inputs[0] or "-")
        if str(source) == "-" or source.is_fifo():
            raise UsageError("The input is a pipe, so the result has no name. Give one with `-o`.")
        source = source if source.stem not in ("", "..") else source.resolve()
        stem = Path(source.name.removesuffix(".gz")).stem
        output = require_new(str(source.with_name(f"{stem}.{detail()}{kind}.npz")))
    check_destination(output, kind, inputs)
    return output


def require_new(path: str) -> str:
    """A name that we chose never replaces anything."""
    if Path(path).exists():
        raise CcgError(f"{path} already exists. To replace it, name it with `-o`.")
    return path


def check_report_destination(
    output: str | None,
    inputs: Sequence[str | None],
    endings: Sequence[str] = SHEET_ENDINGS,
    header: Sequence[str] = (),
) -> None:
    """Check a report's optional -o, whose ending names the format."""
    _check_pipes(inputs)
    if output is not None:
        check_destination(output, ending_of(output, endings), inputs, header)


def _check_pipes(inputs: Sequence[str | None]) -> None:
    if list(inputs).count("-") > 1:
        raise UsageError("Only one input can be standard input. Name a file for the others.")


def note_written(destination: str | None) -> None:
    if destination not in (None, "-"):
        note(f"Wrote {destination}.")


def save_result(result: Any, output: str | None) -> None:
    if output:
        result.save(output)
        note_written(output)
