"""The result of each of classify's jobs, as tables or as JSON."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ccgtool.cli.destinations import save_result
from ccgtool.cli.output import at_terminal, deliver, print_json, show
from ccgtool.data.sheets import Sheet
from ccgtool.tasks.classify.evaluation import ClassScore, Evaluation, LearningCurve
from ccgtool.tasks.classify.explanation import Explainer
from ccgtool.tasks.classify.suggestion import Suggestions

_SHARES = dict.fromkeys(["accuracy", "spread", "macro_f1", "precision", "recall", "f1"], ".1%")
_PROBABILITIES = {"probability": ".0%", "runner_up_probability": ".0%"}
_MOST_CONFUSED = 12  # Classes whose confusion matrix fits a terminal.


def report(result: Any, as_json: bool, output: str | None) -> None:
    if isinstance(result, Evaluation | LearningCurve):
        save_result(result, output)
        return _report_curve(result if isinstance(result, list) else [result], as_json)
    key = {Explainer: "classes", Suggestions: "suggestions"}.get(type(result), "predictions")
    explainer = getattr(result, "explainer", None)

    def document(sheet: Sheet) -> dict[str, Any]:
        return {key: sheet.records()} | (
            {"classes": explainer.sheet().records()} if explainer else {}
        )

    sheet = result.sheet() if output or key == "classes" else result.sheet(own_columns=False)
    deliver(sheet, output, document if as_json else None, **_PROBABILITIES)
    if explainer and at_terminal() and not (as_json or output):
        show(explainer.sheet(), "Typical of each class")


def _report_curve(curve: Sequence[Evaluation], as_json: bool) -> None:
    """One row for each evaluation. The last is the headline, and is shown in detail."""
    last = curve[-1]
    labelled = last.problem.classes.labelled
    chosen = [run.chosen for run in last.runs if run.chosen]
    if as_json:
        document = last.figures | {
            "accuracies": [run.accuracy for run in last.runs],
            "n_documents": len(labelled),
            "n_unplaced": int((~last.problem.placed[labelled]).sum()),
            "classes": [each._asdict() for each in last],
            "confusion": last.confusion,
        }
        document |= {"curve": [point.figures for point in curve]} if last.per_class else {}
        return print_json(document | ({"chosen": chosen} if chosen else {}))
    show(Sheet(list(last.figures), [list(point.figures.values()) for point in curve]), **_SHARES)
    if at_terminal():
        show(Sheet(ClassScore._fields, last), **_SHARES)
        _show_confusions(last)
        if chosen:
            show(Sheet(["input", "times chosen"], Counter(chosen).most_common()))


def _show_confusions(evaluation: Evaluation) -> None:
    names = evaluation.classes
    confusion = evaluation.confusion
    if len(names) <= _MOST_CONFUSED:
        numbers = [str(number) for number in range(1, len(names) + 1)]
        rows = zip(numbers, names, confusion.tolist(), strict=True)
        cells = [[f"{number} {name}", *counts] for number, name, counts in rows]
        return show(
            Sheet(["label", *numbers], cells), "Confusion: rows are true, columns predicted"
        )
    mistakes = confusion * (1 - np.eye(len(names), dtype=int))
    worst = np.argsort(-mistakes, axis=None, kind="stable")[: min(10, np.count_nonzero(mistakes))]
    pairs = zip(*np.unravel_index(worst, mistakes.shape), strict=True)
    cells = [[names[a], names[b], int(mistakes[a, b])] for a, b in pairs]
    show(Sheet(["label", "taken for", "times"], cells), "Commonest mistakes; --json has all")
