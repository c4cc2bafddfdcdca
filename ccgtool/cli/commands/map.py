from typing import Annotated, Any

import ccgtool
from ccgtool.cli import options
from ccgtool.cli.destinations import check_report_destination, require_new, save_result
from ccgtool.cli.options import flag, option, passed_to
from ccgtool.errors import UsageError

_SAVE = "A page (.html) or a still figure (.svg); map.html by default."


def map(
    model: options.ModelFile,
    corpus: options.CorpusOrTable,
    output: Annotated[str | None, options.output(_SAVE)] = None,
    color: Annotated[
        str | None, option("COL", "Colour by a column, and include it in the page.")
    ] = None,
    columns: Annotated[
        list[str] | None, option("COL,...", "More columns to colour by, filter by and download.")
    ] = None,
    multi: options.Multi = None,
    no_text: Annotated[
        bool, flag("--no-text", "Leave the documents out; keep the words and shading.")
    ] = False,
    count: Annotated[int | None, option("N", "How many topics, as in 'ccg topics'.")] = None,
    names: options.NamesSheet = None,
    search: Annotated[str | None, option("WORDS", "Light the islands of a keyword.")] = None,
    document: Annotated[
        list[str] | None, option("ID", "Draw a document's windows. A figure can take several.")
    ] = None,
    title: Annotated[str | None, option("TEXT", "A heading for the map.")] = None,
) -> None:
    """Write the map: one HTML file to explore offline, or an SVG figure.

    The page holds each document's text, id and label, and only those other columns that you name.

    Example: ccg map model.npz corpus.npz --color year -o map.html
    """
    output = output or require_new("map.html")
    check_report_destination(output, [model, corpus, names], (".html", ".htm", ".svg"))
    is_figure = output.lower().endswith(".svg")
    if is_figure and (columns or multi):
        raise UsageError("A figure holds no columns. Use --color, or write an .html page.")
    draw: Any = ccgtool.figure if is_figure else ccgtool.map
    save_result(draw(**passed_to(draw, locals())), output)
