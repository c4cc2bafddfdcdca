from typing import Annotated

from typer import Argument

import ccgtool
from ccgtool.cli import options
from ccgtool.cli.destinations import check_report_destination, save_result
from ccgtool.cli.options import option
from ccgtool.data.ownership import REPORT_ENDINGS

_SAVE = "Save all documents (.csv, .tsv, .xlsx, .jsonl), arrays (.npz) or a figure (.svg)."


def search(
    model: options.ModelFile,
    corpus: options.CorpusOrTable,
    words: Annotated[
        list[str], Argument(metavar="WORD...", help="Several words narrow the search.")
    ],
    top: Annotated[int, option("K", "Documents shown for each island.")] = 3,
    as_json: options.Json = False,
    output: Annotated[str | None, options.output(_SAVE)] = None,
) -> None:
    """Find a word's islands: the separate contexts in which it is used.

    Each island has its place on the grid, its share of the word, the words that set it apart,
    and the documents whose use of the word it explains. Put a query with a "quoted phrase" or a
    -word, which must be absent, in single quotes.

    Example: ccg search model.npz corpus.npz fry
    """
    from ccgtool.atlas.figure import search_figure
    from ccgtool.cli.commands.search.report import report

    check_report_destination(output, [model, corpus], REPORT_ENDINGS)
    found = ccgtool.search(model, corpus, words, top=top)
    save_result(search_figure(found) if str(output).lower().endswith(".svg") else found, output)
    report(found, as_json)
