from typing import Annotated, Literal

import ccgtool
from ccgtool.cli import options
from ccgtool.cli.destinations import check_report_destination
from ccgtool.cli.options import flag, option, passed_to

_MEASURE, _LABEL, _HOW = "Measure", "Label", "How to learn"
_PER_CLASS = "Measure --fill from N labels a class. Several make a learning curve."
_FILL = (
    "Label the rows whose label is empty. "
    "It learns from them too, so it is the best way to use few labels."
)
_PREDICT = "Label new documents, each on its own. One for each input, in order."
_EXPLAIN = (
    "Show the words, and with --model the grid regions, typical of each class and behind each "
    "prediction."
)
_METHOD = "nearest is the paper's nearest neighbour on the torus, for --kind cg."


def classify(
    files: options.Files = None,
    folds: Annotated[
        int | None, option("K", "Cross-validate; the default, with 10.", _MEASURE)
    ] = None,
    split: Annotated[
        str | None, option("COL", "Use a column of the corpus that says train or test.", _MEASURE)
    ] = None,
    per_class: Annotated[str | None, option("N[,N...]", _PER_CLASS, _MEASURE)] = None,
    repeats: Annotated[
        int | None, option("R", "Draws for --per-class; 20 by default.", _MEASURE)
    ] = None,
    fill: Annotated[bool, flag("--fill", _FILL, _LABEL)] = False,
    predict: Annotated[list[str] | None, option("FILE", _PREDICT, _LABEL)] = None,
    suggest: Annotated[
        int | None,
        option("K", "List the K unlabelled documents most worth labelling next.", _LABEL),
    ] = None,
    explain: Annotated[bool, flag("--explain", _EXPLAIN, _LABEL)] = False,
    method: Annotated[Literal["svm", "nearest"], option("", _METHOD, _HOW)] = "svm",
    choose: Annotated[
        bool,
        flag("--choose", "Pick one input on a validation tenth instead of blending them.", _HOW),
    ] = False,
    similarity: options.Similarity = "hellinger",
    of: options.Of = "cells",
    weighting: options.Weighting = "log",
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
    from ccgtool.cli.commands.classify.report import report

    files = files or ["-"]
    check_report_destination(output, [*files, *(predict or []), model, corpus])
    report(ccgtool.classify(files, **passed_to(ccgtool.classify, locals())), as_json, output)
