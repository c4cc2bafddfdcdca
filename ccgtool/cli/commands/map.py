from typing import Annotated

from typer import Option

from ccgtool.cli import options
from ccgtool.cli.destinations import check_report_destination, written
from ccgtool.cli.messages import counted, progress, say
from ccgtool.errors import CcgError, UsageError


def map(
    model: options.ModelFile,
    corpus: options.CorpusFile,
    output: Annotated[
        str | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="A page (.html) or a still figure (.svg); map.html by default.",
        ),
    ] = None,
    color: Annotated[
        str | None, Option(metavar="COL", help="Colour by a column, and include it in the page.")
    ] = None,
    columns: Annotated[
        list[str] | None,
        Option(metavar="COL,...", help="More columns to colour by, filter by and download."),
    ] = None,
    no_text: Annotated[
        bool, Option("--no-text", help="Leave the documents out; keep the words and shading.")
    ] = False,
    count: Annotated[
        int | None, Option(min=1, metavar="N", help="How many topics, as in 'ccg topics'.")
    ] = None,
    search: Annotated[
        str | None, Option(metavar="WORDS", help="Light the islands of a keyword.")
    ] = None,
    document: Annotated[
        list[str] | None,
        Option(metavar="ID", help="Draw a document's windows. A figure can take several."),
    ] = None,
    title: Annotated[str | None, Option(metavar="TEXT", help="A heading for the map.")] = None,
) -> None:
    """Write the map: one HTML file to explore offline, or an SVG figure.

    The page holds each document's text, id and label, and only those other columns that you name.

    Example: ccg map model.npz corpus.npz --color year -o map.html
    """
    import os

    from ccgtool.atlas.figure import make_figure
    from ccgtool.atlas.page import make_map
    from ccgtool.data.files import load_model, load_shards

    if output is None and os.path.exists("map.html"):
        raise CcgError("map.html already exists. To replace it, name it with -o.")
    output = output or "map.html"
    check_report_destination(output, [model, corpus], (".html", ".htm", ".svg"))
    is_figure, documents = output.lower().endswith(".svg"), document or []
    if is_figure and columns:
        raise UsageError("A figure holds no columns. Use --color, or write an .html page.")
    if not is_figure and len(documents) > 1:
        raise UsageError("A page opens on one document. Name one, or write an .svg figure.")
    fitted, shards = load_model(model), load_shards(corpus, ["corpus"])
    if is_figure:
        figure = make_figure(
            fitted,
            shards,
            color=color,
            count=count,
            search=search,
            documents=documents,
            title=title,
        )
        figure.save(output)
        say(" ".join([f"Drew {counted(figure.n_words, 'word')}.", *figure.notes]) + written(output))
        return
    with progress("Placing documents") as update:
        page = make_map(
            fitted,
            shards,
            color=color,
            columns=columns or [],
            text=not no_text,
            count=count,
            search=search,
            document=documents[0] if documents else None,
            title=title,
            progress=update,
        )
    page.save(output)
    say(
        f"Mapped {counted(page.n_documents, 'document')} in {counted(page.n_topics, 'topic')} "
        f"({len(page.html) / 1e6:,.1f} MB). {' '.join(page.notes)}{written(output)}"
    )
