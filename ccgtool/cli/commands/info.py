"""ccg info: what a file holds."""

from typing import Annotated, Any

from typer import Argument, Option

from ccgtool.cli import destinations, messages, options
from ccgtool.cli.output import Table, report, save_report
from ccgtool.errors import UsageError

_MATRIX_SUFFIXES = (".mtx", ".mtx.gz")
_SAVE = (
    "Save the rows as .csv, .tsv, .jsonl or .npz, or the matrix as .mtx with its words beside it."
)


def info(
    file: Annotated[
        str, Argument(metavar="FILE", help="Any ccg file, count matrix or folder of shards.")
    ] = "-",
    words: Annotated[bool, Option("--words", help="List the words.")] = False,
    documents: Annotated[bool, Option("--documents", help="List the ids and labels.")] = False,
    output: Annotated[str | None, Option("--output", "-o", metavar="FILE", help=_SAVE)] = None,
    as_json: options.Json = False,
) -> None:
    """Say what a file holds, list its words or documents, or export its counts.

    Example: ccg info corpus.npz --words
    """
    from ccgtool.tasks import describe

    exports = output is not None and output.lower().endswith(_MATRIX_SUFFIXES)
    if words and documents and (not as_json or (output and not exports)):
        raise UsageError("Words and documents do not fit in one table. Ask for one, or use --json.")
    suffixes = (*destinations.REPORT_SUFFIXES, *_MATRIX_SUFFIXES)
    destinations.check_report_destination(output, [file], suffixes)
    opened = describe.open_any(file)
    facts = describe.describe(opened)
    labels = facts.get("label_counts", {})
    shown = [(key, _shown(key, value)) for key, value in facts.items() if key != "label_counts"]
    listed = describe.list_words(opened) if words else {}

    def table() -> Table:
        if documents:
            return Table(["id", "label"], describe.list_documents(opened))
        return (
            Table(list(listed), zip(*listed.values(), strict=True))
            if words
            else Table(["fact", "value"], shown)
        )

    def everything() -> dict[str, Any]:
        found = facts | ({"words": listed["word"]} if words else {})
        if documents:
            rows = list(describe.list_documents(opened))
            found |= {"ids": [row[0] for row in rows], "labels": [row[1] for row in rows]}
        return found

    if output and exports:
        messages.say(f"Wrote {' and '.join(map(str, describe.export_matrix(opened, output)))}.")
    elif output:
        save_report(output, table())
        messages.say(f"Wrote {output}.")
    by_label = [Table(["label", "documents"], labels.items())] * (0 < len(labels) <= 100)
    report(table(), everything, as_json, [] if words or documents else by_label)


def _shown(key: str, value: Any) -> str:
    if isinstance(value, list):
        return ("x" if key in ("grid", "window") else ", ").join(map(str, value))
    return f"{value:.10g}" if isinstance(value, float) else str(value)
