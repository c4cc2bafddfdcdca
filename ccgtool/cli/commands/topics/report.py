"""Topics as tables or as JSON."""

from typing import Any

from ccgtool.cli.output import at_terminal, print_json, show, show_examples
from ccgtool.data.sheets import Sheet
from ccgtool.tasks.topics import Topic, Topics

_MOST_GROUPS_DRAWN = 6


def report(found: Topics, by: str | None, as_json: bool) -> None:
    topics = list(found)
    groups = found.groups
    sizes = dict(zip(groups.names, groups.sizes.tolist(), strict=True)) if groups else {}
    if as_json:
        document = {
            "topics": list(map(_as_json, topics)),
            "unplaced": found.assigned.coverage.unplaced,
            "no_topic": int((found.main < 0).sum()),
        }
        return print_json(document | ({"groups": sizes} if groups else {}))
    columns = ["topic", "share", "documents", "words"]
    rows = [[each.topic, each.share, each.n_documents, ", ".join(each.words)] for each in topics]
    if not at_terminal():
        for row, each in zip(rows, topics, strict=True):
            row += [
                each.name,
                ", ".join(example.id for example in each.examples),
                *(each.by or {}).values(),
            ]
        return show(Sheet([*columns, "name", "examples", *sizes], rows))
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
    show(Sheet([*columns[:3], "name", "more words"], rows), share=".1%")
    show_examples("topic", {each.topic: each.examples for each in topics})
    if groups:
        _show_comparison(topics, sizes, str(by))


def _as_json(topic: Topic) -> dict[str, Any]:
    fields = {name: value for name, value in topic._asdict().items() if value is not None}
    return fields | {"examples": [example._asdict() for example in topic.examples]}


def _show_comparison(topics: list[Any], sizes: dict[str, int], by: str) -> None:
    """A column for each group or, if there are too many to fit, each group's leading topics."""
    if len(sizes) <= _MOST_GROUPS_DRAWN:
        columns = [f"{name} ({size:,})" for name, size in sizes.items()]
        rows = [[each.topic, each.name, *each.by.values()] for each in topics]
        title = f"Share of each topic, by {by}"
        return show(
            Sheet(["topic", "name", *columns], rows), title, **dict.fromkeys(columns, ".1%")
        )
    rows = []
    for name, size in sizes.items():
        ahead = sorted(topics, key=lambda each: each.share - each.by[name])[:2]
        for rank, each in enumerate(ahead):
            heading = [None, None] if rank else [name, size]
            rows.append([*heading, each.topic, each.name, each.by[name], each.share])
    columns = ["group", "documents", "topic", "name", "share", "overall"]
    title = f"The topics that stand out, by {by} (use a pipe or --json for all)"
    show(Sheet(columns, rows), title, share=".1%", overall=".1%")
