from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from ccgtool.cli import options
from ccgtool.cli.destinations import check_report_destination, written
from ccgtool.cli.messages import counted, progress, say
from ccgtool.cli.output import Table, report, save_report

if TYPE_CHECKING:
    from ccgtool.data.corpus import Corpus
    from ccgtool.data.files import Shards
    from ccgtool.tasks.topics import Topics

_MOST_GROUPS_DRAWN = 6


def topics(
    model: options.ModelFile,
    corpus: options.CorpusFile,
    count: Annotated[
        int | None,
        Option(min=1, metavar="N", help="How many topics; by default it suits the grid."),
    ] = None,
    by: Annotated[
        str | None,
        Option(metavar="COL", help="Compare a column's categories, ranges or periods."),
    ] = None,
    top: Annotated[int, Option(min=0, metavar="K", help="Example documents for each topic.")] = 2,
    as_json: options.Json = False,
    output: options.ReportOutput = None,
) -> None:
    """List what is in a corpus: the grid's regions, named by their words.

    A topic's share is its part of the average document. With -o, your rows come back with
    each one's main topic, its share of that row, and the runner-up.

    Example: ccg topics model.npz corpus.npz --by year -o sheet.csv
    """
    import sys

    from ccgtool.cli.sheets import with_own_columns
    from ccgtool.data.files import load_model, load_shards
    from ccgtool.tasks.topics import find_topics

    check_report_destination(output, [model, corpus])
    fitted, shards = load_model(model), load_shards(corpus, ["corpus"])
    with progress("Placing documents") as update:
        found = find_topics(fitted, shards, count, by, update)
    if output:
        sheet = with_own_columns(shards, _assignments(found))
        save_report(output, sheet, lambda: _arrays(found, shards))

    listed, is_terminal = _listed(found, shards, top), sys.stdout.isatty()
    document: dict[str, Any] = {"topics": listed, "unplaced": int((found.main < 0).sum())}
    details = [_examples(listed)] if top else []
    if groups := found.groups:
        document["groups"] = dict(zip(groups.names, groups.sizes.tolist(), strict=True))
        details.append(_comparison(listed, document["groups"], by or ""))
    report(_table(listed, is_terminal), document, as_json, details)
    summary = f"{counted(len(listed), 'topic')} in {counted(len(found.main), 'document')}."
    say(" ".join([summary, *found.notes]) + written(output or "-"))


def _listed(found: Topics, shards: Shards[Corpus], top: int) -> list[dict[str, Any]]:
    import numpy as np

    from ccgtool.tasks.snippets import fetch, snippets

    regions, listed = found.regions, []
    examples = [found.examples(topic, top) for topic in range(len(regions))]
    shown, start = fetch(shards, np.concatenate(examples)), 0
    for topic, (name, share, size) in enumerate(
        zip(regions.names, regions.shares.tolist(), found.sizes.tolist(), strict=True)
    ):
        own = shown.take(slice(start, start := start + len(examples[topic])))
        pairs = zip(own.documents.ids, snippets(own, regions.words[topic][:3]), strict=True)
        entry = {"topic": topic + 1, "name": name, "words": regions.words[topic], "share": share}
        entry |= {"n_documents": size, "examples": [{"id": a, "snippet": b} for a, b in pairs]}
        if found.groups and found.group_shares is not None:
            shares = found.group_shares[:, topic].tolist()
            entry["by"] = dict(zip(found.groups.names, shares, strict=True))
        listed.append(entry)
    return listed


def _table(listed: list[dict[str, Any]], is_terminal: bool) -> Table:
    columns = ["topic", "share", "documents", "words"]
    rows = [[t["topic"], t["share"], t["n_documents"], ", ".join(t["words"])] for t in listed]
    if not is_terminal:  # A terminal gets these as tables of their own.
        columns += ["name", "examples", *listed[0].get("by", {})]
        for row, topic in zip(rows, listed, strict=True):
            row += [topic["name"], ", ".join(example["id"] for example in topic["examples"])]
            row += topic.get("by", {}).values()
    return Table(columns, rows, formats={"share": ".1%"})


def _examples(listed: list[dict[str, Any]]) -> Table:
    rows = [
        [topic["topic"] if rank == 0 else None, example["id"], example["snippet"]]
        for topic in listed
        for rank, example in enumerate(topic["examples"])
    ]
    return Table(["topic", "id", "example"], rows)


def _comparison(listed: list[dict[str, Any]], sizes: dict[str, int], by: str) -> Table:
    """A column for each group or, if there are too many to fit, each group's leading topics."""
    title = f"Share of each topic, by {by}"
    if len(sizes) <= _MOST_GROUPS_DRAWN:
        columns = [f"{name} ({size:,})" for name, size in sizes.items()]
        rows = [[topic["topic"], topic["name"], *topic["by"].values()] for topic in listed]
        return Table(["topic", "name", *columns], rows, title, dict.fromkeys(columns, ".1%"))
    rows = []
    for name, size in sizes.items():
        ahead = sorted(listed, key=lambda topic: topic["share"] - topic["by"][name])[:2]
        for rank, topic in enumerate(ahead):
            heading = [None, None] if rank else [name, size]
            rows.append(
                [*heading, topic["topic"], topic["name"], topic["by"][name], topic["share"]]
            )
    columns = ["group", "documents", "topic", "name", "share", "overall"]
    title = f"The topics that stand out, by {by} (use a pipe or --json for all)"
    return Table(columns, rows, title, {"share": ".1%", "overall": ".1%"})


def _assignments(found: Topics) -> Table:
    names = found.regions.names

    def cells(topic: int, share: float) -> list[Any]:
        return [topic + 1, names[topic], round(share, 4)] if topic >= 0 else [None, "", None]

    rows = (
        [*cells(int(topics[0]), float(shares[0])), *cells(int(topics[1]), float(shares[1]))]
        for topics, shares in zip(found.leading, found.leading_shares, strict=True)
    )
    columns = [
        "topic",
        "topic_name",
        "topic_share",
        "runner_up",
        "runner_up_name",
        "runner_up_share",
    ]
    return Table(columns, rows)


def _arrays(found: Topics, shards: Shards[Corpus]) -> dict[str, Any]:
    """Topics are numbered from 1, as in the table; 0 is none."""
    from ccgtool.data.archive import pack_json

    regions = found.regions
    return {
        "topic_of_cell": regions.of_cell.reshape(regions.torus.grid) + 1,
        "shares": regions.shares,
        "words": pack_json(regions.words),
        "ids": pack_json([id for shard in shards for id in shard.documents.ids]),
        "topic": found.leading[:, 0] + 1,
        "topic_share": found.leading_shares[:, 0],
        "runner_up": found.leading[:, 1] + 1,
        "runner_up_share": found.leading_shares[:, 1],
    }
