"""Options and output that the commands which compare documents share."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Annotated, Any, Literal

from typer import Argument, Option

from ccgtool.cli.output import Table, report, save_report

Files = Annotated[
    list[str] | None,
    Argument(
        metavar="FILE...",
        help="Embeddings, corpora or kernels of the same documents; else standard input.",
    ),
]
Similarity = Annotated[
    Literal["hellinger", "linear", "intersection", "centred"],
    Option(
        metavar="NAME",
        help="For embeddings. hellinger sums √(ab); linear sums ab, as the paper does; "
        "intersection sums min(a, b); centred is the cosine of √a and √b less their mean.",
    ),
]
Of = Annotated[
    Literal["cells", "windows"],
    Option(help="For embeddings: compare the usage of cells (Λ) or of windows (θ)."),
]
Weighting = Annotated[
    Literal["log", "raw"],
    Option(help="For corpora: log is sublinear TF-IDF; raw is the paper's bag of words."),
]


def deliver(
    table: Table,
    document: Callable[[Table], Mapping[str, Any]],
    as_json: bool,
    output: str | None,
    details: Sequence[Table] = (),
) -> None:
    """Rows that are made as they are read go to `output`, or else stream to standard output."""
    rows = iter(table.rows)
    # Reading a row first lets a refusal come before the header is printed.
    first = list(rows if as_json or (sys.stdout.isatty() and not output) else islice(rows, 1))
    table = replace(table, rows=first if as_json else chain(first, rows))
    if output:
        save_report(output, table)
    if as_json or not output:
        report(table, lambda: document(table), as_json, details)
