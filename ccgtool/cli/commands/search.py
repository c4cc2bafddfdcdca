from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ccgtool.cli import options
from ccgtool.cli.destinations import REPORT_SUFFIXES, check_report_destination, written
from ccgtool.cli.messages import counted, say
from ccgtool.cli.output import Table, report, save_report

if TYPE_CHECKING:
    from ccgtool.data.corpus import Corpus
    from ccgtool.tasks.search import Search


def search(
    model: options.ModelFile,
    corpus: options.CorpusFile,
    words: Annotated[
        list[str], Argument(metavar="WORD...", help="Several words narrow the search.")
    ],
    top: Annotated[int, Option(min=0, metavar="K", help="Documents shown for each island.")] = 3,
    as_json: options.Json = False,
    output: Annotated[
        str | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Save all documents (.csv, .tsv, .jsonl), arrays (.npz) or a figure (.svg).",
        ),
    ] = None,
) -> None:
    """Find a word's islands: the separate contexts in which it is used.

    Each island has its place on the grid, its share of the word, the words that set it apart,
    and the documents whose use of the word it explains.

    Example: ccg search model.npz corpus.npz fry
    """
    import sys

    import numpy as np

    from ccgtool.atlas.survey import require_flat
    from ccgtool.data.files import load_model, load_shards
    from ccgtool.tasks import search as task
    from ccgtool.tasks.snippets import fetch, snippets

    check_report_destination(output, [model, corpus], (*REPORT_SUFFIXES, ".svg"))
    is_figure = output is not None and output.lower().endswith(".svg")
    fitted, shards = load_model(model), load_shards(corpus, ["corpus"])
    if is_figure:
        require_flat(fitted)
    found = task.search(fitted, shards, " ".join(words))

    def documents(most: int | None) -> Corpus:
        return fetch(shards, np.concatenate([island.rows[:most] for island in found.islands]))

    if output and is_figure:
        from ccgtool.atlas.figure import search_figure

        search_figure(found).save(output)
    elif output:
        is_arrays = output.lower().endswith(".npz")
        rows = Table([], []) if is_arrays else _sheet(found, documents(None))
        save_report(output, rows, lambda: _arrays(found))

    is_terminal = sys.stdout.isatty() and not as_json
    excerpts = snippets(documents(top), found.spellings) if is_terminal or as_json else []
    listed = _listed(found, top, excerpts)
    if is_terminal:
        from ccgtool.cli.picture import draw_islands

        draw_islands(found)
    report(
        _table(listed, is_terminal),
        {"query": found.query.text, "islands": listed},
        as_json,
        _details(listed),
    )
    total = sum(len(island.ids) for island in found.islands)
    islands = counted(len(listed), "island")
    summary = f"{found.query.text}: {counted(total, 'document')} on {islands}."
    say(" ".join([summary, *found.notes]) + written(output or "-"))


def _listed(found: Search, top: int, excerpts: list[str]) -> list[dict[str, Any]]:
    remaining = iter(excerpts)
    return [
        {
            "island": number,
            "place": island.place,
            "cells": len(island.cells),
            "share": island.share,
            "words": island.words,
            "documents": island.ids,
            "examples": [{"id": id, "snippet": next(remaining, "")} for id in island.ids[:top]],
        }
        for number, island in enumerate(found.islands, start=1)
    ]


def _table(listed: list[dict[str, Any]], is_terminal: bool) -> Table:
    columns = ["island", "place", "share", "documents", "words", "examples"]
    rows = [
        [
            island["island"],
            ",".join(map(str, island["place"])),
            island["share"],
            len(island["documents"]),
            ", ".join(island["words"]),
            ", ".join(example["id"] for example in island["examples"]),
        ]
        for island in listed
    ]
    width = len(columns) - is_terminal  # A terminal gets the examples in full, below.
    return Table(columns[:width], [row[:width] for row in rows], formats={"share": ".0%"})


def _details(listed: list[dict[str, Any]]) -> list[Table]:
    rows = [
        [island["island"] if rank == 0 else None, example["id"], example["snippet"]]
        for island in listed
        for rank, example in enumerate(island["examples"])
    ]
    return [Table(["island", "id", "snippet"], rows)] if rows else []


def _sheet(found: Search, documents: Corpus) -> Table:
    from ccgtool.cli.sheets import with_own_columns
    from ccgtool.tasks.snippets import snippets

    excerpts = iter(snippets(documents, found.spellings))
    added = (
        [number, ", ".join(island.words[:5]), rank, next(excerpts)]
        for number, island in enumerate(found.islands, start=1)
        for rank in range(1, len(island.ids) + 1)
    )
    return with_own_columns(
        [documents], Table(["island", "island_words", "rank", "snippet"], added)
    )


def _arrays(found: Search) -> dict[str, Any]:
    import numpy as np

    from ccgtool.data.archive import pack_json

    grid, islands = found.model.torus.grid, found.islands
    return {
        "light": found.light.reshape(grid),
        "co_occurs": found.co_occurs,
        "island_of_cell": found.island_of_cell.reshape(grid) + 1,
        "shares": np.array([island.share for island in islands]),
        "places": np.array([island.place for island in islands]),
        "words": pack_json([island.words for island in islands]),
        "rows": np.concatenate([island.rows for island in islands]),
        "island_of_row": np.repeat(np.arange(len(islands)) + 1, [len(i.ids) for i in islands]),
        "ids": pack_json([id for island in islands for id in island.ids]),
    }
