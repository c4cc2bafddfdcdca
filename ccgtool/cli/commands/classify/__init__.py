from typing import Annotated, Literal

import ccgtool
from ccgtool.cli import options
from ccgtool.cli.destinations import check_report_destination
from ccgtool.cli.options import flag, option, passed_to
from ccgtool.data.destination import check_destination
from ccgtool.data.ownership import REPORT_ENDINGS, SHEET_ENDINGS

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
    plain_folds: Annotated[
        bool,
        flag(
            "--plain-folds",
            "Let copies of a text fall in different folds, as the paper does.",
            _MEASURE,
        ),
    ] = False,
    audit: Annotated[
        bool, flag("--audit", "List the labels most likely to be wrong.", _MEASURE)
    ] = False,
    fill: Annotated[bool, flag("--fill", _FILL, _LABEL)] = False,
    predict: Annotated[list[str] | None, option("FILE", _PREDICT, _LABEL)] = None,
    suggest: Annotated[
        int | None,
        option("K", "List the K unlabelled documents most worth labelling next.", _LABEL),
    ] = None,
    save: Annotated[
        str | None, option("FILE", "Also save a classifier for ccg label.", _LABEL)
    ] = None,
    codebook: Annotated[
        str | None, option("FILE", "Start from a table of each label and its description.", _LABEL)
    ] = None,
    explain: Annotated[bool, flag("--explain", _EXPLAIN, _LABEL)] = False,
    multi: options.Multi = None,
    by: options.By = None,
    period: options.Period = None,
    mean: options.Mean = None,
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
    output: options.ComparisonOutput = None,
    seed: options.Seed = 0,
) -> None:
    """Learn labels, then measure how well, or label more documents.

    Give an embedding and its corpus to blend the grid with TF-IDF, which works best.

    Example: ccg classify embedding.npz corpus.npz --fill -o labelled.csv
    """
    from ccgtool.cli.commands.classify.report import report

    files = files or ["-"]
    read = [*files, *(predict or []), model, corpus, codebook]
    check_report_destination(output, read, REPORT_ENDINGS if by or mean else SHEET_ENDINGS)
    if save:
        check_destination(save, "classifier", [*read, output])
    report(ccgtool.classify(files, **passed_to(ccgtool.classify, locals())), as_json, output)
