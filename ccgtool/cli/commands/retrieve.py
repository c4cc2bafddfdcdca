from typing import Annotated, Any

from typer import Argument

import ccgtool
from ccgtool.cli import options
from ccgtool.cli.destinations import check_report_destination, save_result
from ccgtool.cli.options import flag, option, passed_to
from ccgtool.cli.output import deliver, print_json, show

_QUERIES = "An embedding, corpus or folder of shards. With --query, the one to search."


def retrieve(
    queries: Annotated[str, Argument(metavar="QUERIES", help=_QUERIES, show_default=False)] = "-",
    targets: Annotated[
        str | None,
        Argument(metavar="[TARGETS]", help="Where to look; else among the queries themselves."),
    ] = None,
    top: Annotated[int, option("K", "Targets for each query.")] = 10,
    query: Annotated[
        list[str] | None,
        option("TEXT", "Search for this text. An embedding needs --model. Repeatable."),
    ] = None,
    paired: Annotated[
        bool, flag("--paired", "Measure how well each query finds its own target.")
    ] = False,
    approximate: options.Approximate = False,
    similarity: options.Similarity = "centred",
    of: options.Of = "cells",
    model: options.ModelOption = None,
    corpus: Annotated[str | None, option("FILE", "The targets' corpus, for snippets.")] = None,
    as_json: options.Json = False,
    output: options.ReportOutput = None,
) -> None:
    """Find the documents most like others, or most like a typed text.

    The search is exact by default. Embeddings must lie on one grid, as those of a model and of
    another fitted --onto it do, so that text can find images. Corpora are compared by TF-IDF.

    Example: ccg retrieve embedding.npz --model model.npz --query "spicy noodle soup"
    """
    from ccgtool.data.sheets import Sheet

    check_report_destination(output, [queries, targets, model, corpus])
    found = ccgtool.retrieve(**passed_to(ccgtool.retrieve, locals()))
    if not paired:
        return deliver(found.sheet(), output, _by_query if as_json else None, score=".3f")
    save_result(found, output)
    if as_json:
        return print_json(found.figures)
    sheet = Sheet(list(found.figures), [list(found.figures.values())])
    show(sheet, auc=".2f", recall_at_1=".1%", recall_at_10=".1%", median_rank="g")


def _by_query(sheet: Any) -> dict[str, Any]:
    queries: list[dict[str, Any]] = []
    keys = ["rank", "id", *sheet.columns[3:]]
    for query, rank, *rest in sheet.rows:
        if rank in (None, 1):
            queries.append({"id": query, "unplaced": rank is None, "matches": []})
        if rank is not None:
            queries[-1]["matches"].append(dict(zip(keys, [rank, *rest], strict=True)))
    return {"queries": queries}
