"""Where a command's file goes, settled before any long work."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from ccgtool.errors import CcgError, UsageError

REPORT_SUFFIXES = (".csv", ".tsv", ".jsonl", ".npz")


def archive_destination(
    output: str | None, inputs: Sequence[str | None], tag: str | Callable[[], str]
) -> str:
    """-o, else standard output, else (at a terminal) INPUT.TAG.npz beside the first input."""
    from ccgtool.data.destination import check_destination

    if list(inputs).count("-") > 1:
        raise UsageError("Only one input can be standard input. Name a file for the others.")
    if output in (None, "-") and not sys.stdout.isatty():
        return "-"
    if output == "-":
        raise UsageError(
            "An .npz file cannot go to a terminal. Name a file with -o, or use a pipe."
        )
    if output is None:
        source = Path(inputs[0] or "-")
        if str(source) == "-" or source.is_fifo():
            raise UsageError("The input is a pipe, so the result has no name. Give one with -o.")
        source = source if source.stem not in ("", "..") else source.resolve()
        stem = Path(source.name.removesuffix(".gz")).stem
        output = str(source.with_name(f"{stem}.{tag() if callable(tag) else tag}.npz"))
        if Path(output).exists():
            raise CcgError(f"{output} already exists. To replace it, name it with -o.")
    check_destination(output, inputs)
    return output


def check_report_destination(
    output: str | None, inputs: Sequence[str | None], suffixes: Sequence[str] = REPORT_SUFFIXES
) -> None:
    """Check a report's optional -o, whose ending names the format."""
    from ccgtool.data.destination import check_destination

    if list(inputs).count("-") > 1:
        raise UsageError("Only one input can be standard input. Name a file for the others.")
    if output is not None:
        if not output.lower().endswith(tuple(suffixes)):
            raise UsageError(
                f"Cannot tell the format of {output}. End it in {', '.join(suffixes)}."
            )
        check_destination(output, inputs)


def written(destination: str) -> str:
    """The end of a summary: where the file went."""
    return "" if destination == "-" else f" Wrote {destination}."
