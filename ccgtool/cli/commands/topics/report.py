"""Topics as tables or as JSON."""

from typing import Any

from ccgtool.cli.comparison import show_comparison
from ccgtool.cli.output import at_terminal, print_json, show, show_examples
from ccgtool.data.sheets import Sheet
from ccgtool.tasks.topics import Topic, Topics

_COLUMNS = ["topic", "share", "documents"]


def report(found: Topics, as_json: bool) -> None:
    topics = list(found)
    compared = found.comparison.of_items() if found.question else [{}] * len(topics)
    if as_json:
        document = {
            "topics": list(map(_as_json, topics, compared)),
            "unplaced": found.assigned.coverage.unplaced,
            "no_topic": int((found.main < 0).sum()),
        }
        return print_json(document | (found.comparison.json() if found.question else {}))
    if at_terminal():
        _draw(topics)
    else:
        _print_rows(topics, compared)
    if found.question:
        show_comparison(found.comparison)


def _as_json(topic: Topic, compared: dict[str, Any]) -> dict[str, Any]:
    fields = {name: value for name, value in topic._asdict().items() if value is not None}
    return fields | {"examples": [example._asdict() for example in topic.examples]} | compared


def _print_rows(topics: list[Topic], compared: list[dict[str, Any]]) -> None:
    columns = [*_COLUMNS, "words", "name", "examples", *compared[0].get("by", ())]
    rows = [
        [
            *(each.topic, each.share, each.n_documents, ", ".join(each.words), each.name),
            ", ".join(example.id for example in each.examples),
            *(each.by or {}).values(),
        ]
        for each in topics
    ]
    if "mean" in compared[0]:
        columns += ["mean", "mean_low", "mean_high", "moves_mean"]
        for row, more in zip(rows, compared, strict=True):
            row += [more["mean"], *(more["mean_interval"] or [None, None]), more["moves_mean"]]
    show(Sheet(columns, rows))


def _draw(topics: list[Topic]) -> None:
    rows = [
        [
            each.topic,
            each.share,
            each.n_documents,
            each.name,
            ", ".join(word for word in each.words if word not in each.name.split(", ")),
        ]
        for each in topics
    ]
    show(Sheet([*_COLUMNS, "name", "more words"], rows), share=".1%")
    show_examples("topic", {each.topic: each.examples for each in topics})
