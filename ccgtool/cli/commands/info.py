from typing import Annotated

from typer import Argument

import ccgtool
from ccgtool.cli import options
from ccgtool.cli.destinations import check_report_destination, note_written
from ccgtool.cli.options import flag
from ccgtool.cli.output import at_terminal, print_json, show
from ccgtool.data.ownership import SHEET_ENDINGS

_SAVE = (
    "Save the rows as .csv, .tsv, .xlsx, .jsonl or .npz, "
    "or the matrix as .mtx with its words beside it."
)
_MOST_LABELS_DRAWN = 100


def info(
    file: Annotated[
        str, Argument(metavar="FILE", help="Any ccg file, count matrix or folder of shards.")
    ] = "-",
    words: Annotated[bool, flag("--words", "List the words.")] = False,
    documents: Annotated[bool, flag("--documents", "List the ids and labels.")] = False,
    output: Annotated[str | None, options.output(_SAVE)] = None,
    as_json: options.Json = False,
) -> None:
    """Say what a file holds, list its words or documents, or export its counts.

    Example: ccg info corpus.npz --words
    """
    from ccgtool.data.ownership import MATRIX_ENDINGS
    from ccgtool.data.sheets import Sheet
    from ccgtool.inputs import opened
    from ccgtool.tasks.info import listing

    check_report_destination(
        output, [file], SHEET_ENDINGS + MATRIX_ENDINGS, ["id", "label"] * documents
    )
    found = opened(file)  # Once, since it may be a pipe.
    facts = ccgtool.info(found, words=words, documents=documents, output=output)
    note_written(output)
    if as_json:
        return print_json(facts)
    show(listing(found, words, documents))
    labels = facts.get("label_counts", {})
    if at_terminal() and not (words or documents) and 0 < len(labels) <= _MOST_LABELS_DRAWN:
        show(Sheet(["label", "documents"], labels.items()))
