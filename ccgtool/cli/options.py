"""Arguments and options that several commands share."""

import glob
import inspect
import os
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal

from typer import Argument, Option

ModelFile = Annotated[
    str, Argument(metavar="MODEL", help="A model from 'ccg fit', or - for standard input.")
]
CorpusFile = Annotated[
    str, Argument(metavar="CORPUS", help="A corpus, a count matrix or a folder of shards.")
]
CorpusOrTable = Annotated[
    str,
    Argument(
        metavar="CORPUS",
        help=(
            "A corpus, a count matrix or a folder of shards; "
            "or any table or folder of texts, which is read as the model's were."
        ),
    ),
]
ModelOption = Annotated[
    str | None, Option("--model", metavar="FILE", help="The model, for its words.")
]
CorpusOption = Annotated[
    str | None, Option("--corpus", metavar="FILE", help="The corpus, for its texts and columns.")
]
ArchiveOutput = Annotated[
    str | None,
    Option("--output", "-o", metavar="FILE", help="The .npz to write; else standard output."),
]
ReportOutput = Annotated[
    str | None,
    Option(
        "--output", "-o", metavar="FILE", help="Save it all as .csv, .tsv, .xlsx, .jsonl or .npz."
    ),
]
ComparisonOutput = Annotated[
    str | None,
    Option(
        "--output",
        "-o",
        metavar="FILE",
        help=(
            "Save a report (.xlsx), a chart (.svg), the rows (.csv, .tsv, .jsonl) or arrays (.npz)."
        ),
    ),
]
By = Annotated[
    list[str] | None,
    Option(
        metavar="COL",
        help="Compare a column's categories, ranges or periods. Twice gives each group's trend.",
    ),
]
Period = Annotated[
    Literal["day", "week", "month", "quarter", "year", "decade"] | None,
    Option(metavar="STEP", help="For dates: day, week, month, quarter, year or decade."),
]
Mean = Annotated[
    str | None, Option(metavar="COL", help="Average a column of ratings or other numbers.")
]
Multi = Annotated[
    str | None,
    Option(metavar="SEPARATOR", help="What parts the labels of a cell that lists several, as ';'."),
]
Cluster = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="Work on a Dask scheduler, or on new workers with 'local'."),
]
Kind = Annotated[
    Literal["ccg", "cg"] | None,
    Option(help="ccg (the default) gives a document many windows; cg, the plain grid, gives one."),
]
Effort = Annotated[
    Literal["quick", "normal", "thorough"],
    Option(help="thorough takes about four times as long as normal, and quick about half."),
]
NamesSheet = Annotated[
    str | None,
    Option(
        metavar="FILE",
        help=(
            "A table of topic and name. "
            "Topics with one name merge, and a blank name sets one aside."
        ),
    ),
]
Approximate = Annotated[
    bool,
    Option(
        "--approximate", help="Miss a few of the top matches, in time that grows only linearly."
    ),
]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, metavar="N", help="Seed for random choices.")]
Threads = Annotated[
    int | None,
    Option(
        min=1, max=1024, metavar="N", help="Threads; all cores by default. Never alters a result."
    ),
]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Print no progress or summary.")]
Files = Annotated[
    list[str] | None,
    Argument(
        metavar="FILE...",
        help="Embeddings, corpora or kernels of the same documents; else standard input.",
    ),
]
Similarity = Annotated[
    Literal["hellinger", "linear", "intersection", "centred"],
    Option(
        metavar="NAME",
        help="For embeddings. hellinger sums √(ab); linear sums ab, as the paper does; "
        "intersection sums min(a, b); centred is the cosine of √a and √b less their mean.",
    ),
]
Of = Annotated[
    Literal["cells", "windows"],
    Option(help="For embeddings: compare the usage of cells (Λ) or of windows (θ)."),
]
Weighting = Annotated[
    Literal["log", "raw"],
    Option(help="For corpora: log is sublinear TF-IDF; raw is the paper's bag of words."),
]


def option(metavar: str, help: str, panel: str | None = None, *names: str) -> Any:
    return Option(*names, metavar=metavar or None, help=help, rich_help_panel=panel)


def flag(name: str, help: str, panel: str | None = None) -> Any:
    return Option(name, help=help, rich_help_panel=panel)


def output(help: str) -> Any:
    return option("FILE", help, None, "--output", "-o")


def passed_to(function: Callable[..., Any], arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a command's arguments that its public function takes under the same name."""
    parameters = inspect.signature(function).parameters.values()
    names = [each.name for each in parameters if each.kind != each.VAR_POSITIONAL]
    return {name: arguments[name] for name in names if name in arguments}


def expand_wildcards(names: list[str] | None) -> list[str]:
    """The files for each name with * or ?, which the shells of Windows pass on as typed."""

    def matches(name: str) -> list[str]:
        found = [] if os.path.exists(name) else glob.glob(name.replace("[", "[[]"))
        # Office keeps a hidden ~$name.xlsx beside a file that is open.
        return sorted(path for path in found if not os.path.basename(path).startswith("~$"))

    return [path for name in names or () for path in matches(name) or [name]]
