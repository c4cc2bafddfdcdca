"""Arguments and options that several commands share."""

from typing import Annotated, Literal

from typer import Argument, Option

ModelFile = Annotated[
    str, Argument(metavar="MODEL", help="A model from 'ccg fit', or - for standard input.")
]
CorpusFile = Annotated[
    str, Argument(metavar="CORPUS", help="A corpus, a count matrix or a folder of shards.")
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
    Option("--output", "-o", metavar="FILE", help="Save it all as .csv, .tsv, .jsonl or .npz."),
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
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, metavar="N", help="Seed for random choices.")]
Threads = Annotated[
    int | None,
    Option(
        min=1, max=1024, metavar="N", help="Threads; all cores by default. Never alters a result."
    ),
]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Print no progress or summary.")]
