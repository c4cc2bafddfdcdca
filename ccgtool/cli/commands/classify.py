from __future__ import annotations

from typing import Annotated, Literal

from typer import Option

from ccgtool.cli import comparing, options
from ccgtool.cli.destinations import check_report_destination
from ccgtool.errors import UsageError

_MEASURE, _LABEL, _HOW = "Measure", "Label", "How to learn"


def classify(
    files: comparing.Files = None,
    folds: Annotated[
        int | None,
        Option(
            min=2,
            metavar="K",
            help="Cross-validate; the default, with 10.",
            rich_help_panel=_MEASURE,
        ),
    ] = None,
    split: Annotated[
        str | None,
        Option(
            metavar="COL",
            help="Use a column of the corpus that says train or test.",
            rich_help_panel=_MEASURE,
        ),
    ] = None,
    per_class: Annotated[
        str | None,
        Option(
            metavar="N[,N...]",
            help="Measure --fill from N labels a class. Several make a learning curve.",
            rich_help_panel=_MEASURE,
        ),
    ] = None,
    repeats: Annotated[
        int | None,
        Option(
            min=1,
            metavar="R",
            help="Draws for --per-class; 20 by default.",
            rich_help_panel=_MEASURE,
        ),
    ] = None,
    fill: Annotated[
        bool,
        Option(
            "--fill",
            help="Label the rows whose label is empty. It learns from them too, so it is the best "
            "way to use few labels.",
            rich_help_panel=_LABEL,
        ),
    ] = False,
    predict: Annotated[
        list[str] | None,
        Option(
            metavar="FILE",
            help="Label new documents, each on its own. One for each input, in order.",
            rich_help_panel=_LABEL,
        ),
    ] = None,
    suggest: Annotated[
        int | None,
        Option(
            min=1,
            metavar="K",
            help="List the K unlabelled documents most worth labelling next.",
            rich_help_panel=_LABEL,
        ),
    ] = None,
    explain: Annotated[
        bool,
        Option(
            "--explain",
            help="Show the words, and with --model the grid regions, typical of each class "
            "and behind each prediction.",
            rich_help_panel=_LABEL,
        ),
    ] = False,
    method: Annotated[
        Literal["svm", "nearest"],
        Option(
            help="nearest is the paper's nearest neighbour on the torus, for --kind cg.",
            rich_help_panel=_HOW,
        ),
    ] = "svm",
    choose: Annotated[
        bool,
        Option(
            "--choose",
            help="Pick one input on a validation tenth instead of blending them.",
            rich_help_panel=_HOW,
        ),
    ] = False,
    similarity: comparing.Similarity = "hellinger",
    of: comparing.Of = "cells",
    weighting: comparing.Weighting = "log",
    model: options.ModelOption = None,
    corpus: options.CorpusOption = None,
    as_json: options.Json = False,
    output: options.ReportOutput = None,
    seed: options.Seed = 0,
) -> None:
    """Learn labels, then measure how well, or label more documents.

    Give an embedding and its corpus to blend the grid with TF-IDF, which works best. Weights and
    regularisation are chosen on training labels only.

    Example: ccg classify embedding.npz corpus.npz --fill -o labelled.csv
    """
    from ccgtool.cli import classifying as show
    from ccgtool.data.files import load, load_model, load_shards
    from ccgtool.tasks import classify as task
    from ccgtool.tasks.features import Measure

    measuring = {"--folds": folds, "--split": split, "--per-class": per_class}
    asked = measuring | {"--fill": fill or None, "--predict": predict or None, "--suggest": suggest}
    jobs = [name for name, value in asked.items() if value is not None]
    if len(jobs) > 1:
        raise UsageError(f"{' and '.join(jobs)} are separate jobs. Ask for one at a time.")
    if explain and not set(jobs) <= {"--fill", "--predict"}:
        raise UsageError(f"--explain goes with --fill, --predict or alone, not with {jobs[0]}.")
    if repeats and per_class is None:
        raise UsageError("--repeats counts the draws of --per-class. Add --per-class N.")
    counts = _counts(per_class) if per_class is not None else []
    files, predict = files or ["-"], predict or []
    check_report_destination(output, [*files, *predict, model, corpus])
    kinds = ["embedding", "corpus", "kernel"]
    settings = task.Settings(Measure(similarity, of, weighting), method, choose, seed)
    problem = task.Problem([load(file, kinds) for file in files], settings)
    job = show.Job(
        problem,
        load_shards(corpus, ["corpus"]) if corpus else None,
        load_model(model) if model else None,
        as_json,
        output,
    )
    if predict:
        job.predict([show.load_new(file, kinds) for file in predict], explain)
    elif fill:
        job.fill(explain)
    elif suggest:
        job.suggest(suggest)
    elif explain:
        job.describe()
    elif counts:
        job.curve(counts, repeats or 20)
    else:
        job.evaluate(folds, split)


def _counts(text: str) -> list[int]:
    parts = [part.strip() for part in text.split(",")]
    if not all(part.isdecimal() and len(part) < 10 and int(part) > 0 for part in parts):
        raise UsageError(f"--per-class cannot be {text!r}. Write a count like 10, or 5,10,20.")
    return sorted(set(map(int, parts)))
