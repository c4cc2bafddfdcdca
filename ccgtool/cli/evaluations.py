"""The reports of `ccg classify` that measure: folds, a fixed split and learning curves."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ccgtool.cli.output import Table, report, save_report
from ccgtool.data.archive import pack_json
from ccgtool.tasks.classify import Evaluation, Problem
from ccgtool.tasks.classify.labels import NO_CLASS

_SHARES = dict.fromkeys(["accuracy", "spread", "macro_f1", "precision", "recall", "f1"], ".1%")
_MOST_CONFUSED = 12  # Classes whose confusion matrix fits a terminal.


def report_evaluations(
    problem: Problem, curve: Sequence[Evaluation], as_json: bool, output: str | None
) -> None:
    """One row for each evaluation. The last is the headline, and is shown in detail."""
    last, summaries = curve[-1], list(map(_summary, curve))
    if output:
        table = _by_document(problem, last) if last.per_class is None else _by_draw(curve)
        save_report(output, table, lambda: _arrays(curve))
    by_class = _by_class(last)
    document = summaries[-1] | {
        "accuracies": [run.accuracy for run in last.runs],
        "n_documents": len(problem.classes.labelled),
        "n_unplaced": int((~problem.placed[problem.classes.labelled]).sum()),
        "classes": [dict(zip(by_class.columns, row, strict=True)) for row in by_class.rows],
        "confusion": last.confusion,
    }
    details = [by_class, _confusions(last)]
    if last.per_class is not None:
        document["curve"] = summaries
    if chosen := [run.chosen for run in last.runs if run.chosen]:
        document["chosen"] = chosen
        details.append(Table(["input", "times chosen"], Counter(chosen).most_common()))
    rows = [list(summary.values()) for summary in summaries]
    report(Table(list(summaries[0]), rows, formats=_SHARES), document, as_json, details)


def _summary(evaluation: Evaluation) -> dict[str, Any]:
    figures = {
        "accuracy": evaluation.accuracy,
        "spread": evaluation.spread,
        "macro_f1": evaluation.macro_f1,
    }
    if evaluation.per_class is None:
        return figures | {"folds": len(evaluation.runs)}
    return {"per_class": evaluation.per_class, **figures, "repeats": len(evaluation.runs)}


def _by_class(evaluation: Evaluation) -> Table:
    figures = (evaluation.support, evaluation.precision, evaluation.recall, evaluation.f1)
    rows = list(zip(evaluation.classes, *(column.tolist() for column in figures), strict=True))
    return Table(["label", "tested", "precision", "recall", "f1"], rows, formats=_SHARES)


def _confusions(evaluation: Evaluation) -> Table:
    names, confusion = evaluation.classes, evaluation.confusion
    if len(names) <= _MOST_CONFUSED:
        numbers = [str(number) for number in range(1, len(names) + 1)]
        rows = zip(numbers, names, confusion.tolist(), strict=True)
        cells = [[f"{number} {name}", *counts] for number, name, counts in rows]
        return Table(["label", *numbers], cells, "Confusion: rows are true, columns predicted")
    mistakes = confusion * (1 - np.eye(len(names), dtype=int))
    worst = np.argsort(-mistakes, axis=None, kind="stable")[: min(10, np.count_nonzero(mistakes))]
    pairs = zip(*np.unravel_index(worst, mistakes.shape), strict=True)
    cells = [[names[a], names[b], int(mistakes[a, b])] for a, b in pairs]
    return Table(["label", "taken for", "times"], cells, "Commonest mistakes; --json has all")


def _by_document(problem: Problem, evaluation: Evaluation) -> Table:
    names, ids = dict(enumerate(evaluation.classes)) | {NO_CLASS: None}, problem.documents.ids
    outcomes = sorted(
        (row, fold, truth, predicted, probability)
        for fold, run in enumerate(evaluation.runs, start=1)
        for row, truth, predicted, probability in zip(
            run.rows, run.truth, run.predicted, run.probability.round(4), strict=True
        )
    )
    rows = (
        [ids[row], names[truth], names[predicted], probability, fold]
        for row, fold, truth, predicted, probability in outcomes
    )
    return Table(["id", "label", "predicted", "probability", "fold"], rows)


def _by_draw(curve: Sequence[Evaluation]) -> Table:
    rows = [
        [point.per_class, draw, run.accuracy, Evaluation(point.classes, [run]).macro_f1]
        for point in curve
        for draw, run in enumerate(point.runs, start=1)
    ]
    return Table(["per_class", "draw", "accuracy", "macro_f1"], rows)


def _arrays(curve: Sequence[Evaluation]) -> dict[str, Any]:
    last = curve[-1]
    accuracies = np.array([[run.accuracy for run in point.runs] for point in curve])
    arrays = {
        "accuracy": last.accuracy,
        "macro_f1": last.macro_f1,
        "classes": pack_json(last.classes),
        "confusion": last.confusion,
    }
    if last.per_class is not None:
        return arrays | {"per_class": [p.per_class for p in curve], "accuracies": accuracies}
    for field in ("rows", "truth", "predicted", "probability"):
        arrays[field] = np.concatenate([getattr(run, field) for run in last.runs])
    return arrays | {"accuracies": accuracies[0]}
