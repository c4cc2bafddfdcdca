from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ccgtool.cli import comparing, options
from ccgtool.cli.destinations import check_report_destination, written
from ccgtool.cli.messages import counted, progress, say
from ccgtool.cli.output import Table, report, save_report
from ccgtool.errors import UsageError

if TYPE_CHECKING:
    from ccgtool.data.files import Shards
    from ccgtool.tasks.features import Part
    from ccgtool.tasks.retrieve import PairRanks

_COLUMNS = ["query", "rank", "target", "score", "label"]


def retrieve(
    queries: Annotated[
        str,
        Argument(
            metavar="QUERIES",
            help="An embedding, corpus or folder of shards. With --query, the one to search.",
            show_default=False,
        ),
    ] = "-",
    targets: Annotated[
        str | None,
        Argument(metavar="[TARGETS]", help="Where to look; else among the queries themselves."),
    ] = None,
    top: Annotated[int, Option(min=1, metavar="K", help="Targets for each query.")] = 10,
    query: Annotated[
        list[str] | None,
        Option(
            metavar="TEXT", help="Search for this text. An embedding needs --model. Repeatable."
        ),
    ] = None,
    paired: Annotated[
        bool, Option("--paired", help="Measure how well each query finds its own target.")
    ] = False,
    similarity: comparing.Similarity = "centred",
    of: comparing.Of = "cells",
    model: options.ModelOption = None,
    corpus: Annotated[
        str | None, Option(metavar="FILE", help="The targets' corpus, for snippets.")
    ] = None,
    as_json: options.Json = False,
    output: options.ReportOutput = None,
) -> None:
    """Find the documents most like others, or most like a typed text.

    The search is exact. Embeddings must lie on one grid, as those of a model and of another
    fitted --onto it do, so that text can find images. Corpora are compared by TF-IDF.

    Example: ccg retrieve embedding.npz --model model.npz --query "spicy noodle soup"
    """
    from ccgtool.data.files import load_shards
    from ccgtool.tasks import retrieve as task
    from ccgtool.tasks.features import Measure

    if paired and (query or targets is None):
        raise UsageError("--paired needs a file of queries and a file of targets, and no --query.")
    if query and targets is not None:
        raise UsageError("With --query, name only the file to search.")
    if model and not query:
        raise UsageError("--model only serves --query. Add a query, or leave the model out.")
    check_report_destination(output, [queries, targets, model, corpus])
    measure, kinds = Measure(similarity, of), ["embedding", "corpus"]
    asking: Any = load_shards(queries, kinds)
    among = asking if targets is None else load_shards(targets, kinds)
    if paired:
        with progress("Ranking") as update:
            ranks = task.rank_pairs(asking, among, measure, update)
        return _report_pairs(ranks, as_json, output)
    if query:
        asking = _typed(query, among, model)
    texts = load_shards(corpus, ["corpus"]) if corpus else None
    if texts is None and query and among.kind == "corpus":
        texts = among
    others, tally = among if targets is not None or query else None, Counter[str]()
    columns = [*_COLUMNS, *(["snippet"] if texts is not None else [])]

    def rows() -> Iterator[Sequence[Any]]:
        with progress("Searching") as update:
            for match in task.retrieve(asking, others, top, measure, texts, update):
                tally["queries"] += match.rank in (None, 1)
                tally["unplaced"] += match.rank is None
                yield match[: len(columns)]

    table = Table(columns, rows(), formats={"score": ".3f"})
    comparing.deliver(table, lambda table: {"queries": _grouped(table)}, as_json, output)
    found = "1 query" if tally["queries"] == 1 else f"{tally['queries']:,} queries"
    lost = f"; {tally['unplaced']:,} unplaced or like no target" if tally["unplaced"] else ""
    say(f"{found}{lost}.{written(output or '-')}")


def _typed(texts: list[str], among: Shards[Any], model: str | None) -> Part:
    from ccgtool.data.files import load_model
    from ccgtool.tasks.pairs import examples
    from ccgtool.tasks.typed import typed_queries

    if model is None and among.kind != "corpus":
        raise UsageError(f"Searching {among.name} for a text needs its words. Add --model FILE.")
    queries, unknown = typed_queries(texts, load_model(model) if model else among[0])
    if unknown:
        say(f"Ignored, as not in the vocabulary: {examples(unknown, 10)}.")
    return queries


def _grouped(table: Table) -> list[dict[str, Any]]:
    queries: list[dict[str, Any]] = []
    for query, rank, *rest in table.rows:
        if rank in (None, 1):
            queries.append({"id": query, "unplaced": rank is None, "matches": []})
        if rank is not None:
            keys = ["rank", "id", *table.columns[3:]]
            queries[-1]["matches"].append(dict(zip(keys, [rank, *rest], strict=True)))
    return queries


def _report_pairs(ranks: PairRanks, as_json: bool, output: str | None) -> None:
    figures = {
        "auc": ranks.auc,
        "recall_at_1": ranks.recall_at(1),
        "recall_at_10": ranks.recall_at(10),
        "median_rank": ranks.median_rank,
        "n_pairs": len(ranks.ranks),
        "n_unplaced": ranks.n_unplaced,
    }
    if output:
        inspected, error = ranks.error_curve()
        curve = Table(["inspected", "error"], zip(inspected.tolist(), error.tolist(), strict=True))
        arrays = {"inspected": inspected, "error": error, "ranks": ranks.ranks, **figures}
        save_report(output, curve, lambda: arrays)
    formats = {"auc": ".2f", "recall_at_1": ".1%", "recall_at_10": ".1%", "median_rank": "g"}
    report(Table(list(figures), [list(figures.values())], formats=formats), figures, as_json)
    lost = f", {ranks.n_unplaced:,} of them with an unplaced side" if ranks.n_unplaced else ""
    say(
        f"{counted(len(ranks.ranks), 'pair')}{lost}. An area of 0 is perfect and 50 is chance."
        + written(output or "-")
    )
