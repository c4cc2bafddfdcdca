"""The result of each of classify's jobs, as tables or as JSON."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ccgtool.cli.comparison import show_comparison
from ccgtool.cli.destinations import save_result
from ccgtool.cli.output import at_terminal, deliver, print_json, show
from ccgtool.data.sheets import Sheet
from ccgtool.reporting import note
from ccgtool.tasks.classify.answers import Batches, Predictions
from ccgtool.tasks.classify.auditing import Suspects
from ccgtool.tasks.classify.evaluation import ClassScore, Evaluation, LearningCurve
from ccgtool.tasks.classify.explanation import Explainer
from ccgtool.tasks.classify.suggestion import Suggestions
from ccgtool.tasks.classify.totals import Share

_SHARES = dict.fromkeys(
    ["accuracy", "spread", "macro_f1", "micro_f1", "precision", "recall", "f1"], ".1%"
)
_PROBABILITIES = {"probability": ".0%", "runner_up_probability": ".0%"}
_VAGUE = 0.5  # An interval that is wider says nothing.
_MOST_NOTED = 8
_MOST_CONFUSED = 12  # Classes whose confusion matrix fits a terminal.


def report(result: Any, as_json: bool, output: str | None) -> None:
    if isinstance(result, Evaluation | LearningCurve):
        save_result(result, output)
        return _report_curve(result if isinstance(result, list) else [result], as_json)
    if isinstance(result, Predictions | Batches):
        return _report_answers(result, as_json, output)
    key = {Explainer: "classes", Suggestions: "suggestions", Suspects: "suspects"}[type(result)]
    sheet = result.sheet() if output or key == "classes" else result.sheet(own_columns=False)
    deliver(
        sheet, output, (lambda rows: {key: rows.records()}) if as_json else None, **_PROBABILITIES
    )


def _report_answers(result: Predictions | Batches, as_json: bool, output: str | None) -> None:
    comparison = result.comparison if isinstance(result, Predictions) and result.question else None
    explainer = result.explainer

    def document(sheet: Sheet) -> dict[str, Any]:
        found = {"predictions": sheet.records(), "shares": result.shares}
        found |= {"classes": explainer.sheet().records()} if explainer else {}
        if comparison:
            pairs = zip(comparison.items.names, comparison.of_items(), strict=True)
            found |= {
                "labels": [{"label": name, **more} for name, more in pairs],
                **comparison.json(),
            }
        return found

    sheet = result.sheet(own_columns=bool(output))
    if comparison and output:
        save_result(result, output)
    if as_json or not (comparison and output):
        deliver(
            sheet, None if comparison else output, document if as_json else None, **_PROBABILITIES
        )
    if as_json:
        return
    if explainer and at_terminal() and not output:
        show(explainer.sheet(), "Typical of each class")
    _show_shares(result.shares)
    if comparison:
        show_comparison(comparison)


def _show_shares(shares: dict[str, Share]) -> None:
    """A table at a terminal. In a pipe, the largest join the summary."""
    rows = [
        [
            name,
            f"{estimate:.1%}",
            f"{low:.1%} to {high:.1%}" if high - low < _VAGUE else "too few labels to say",
        ]
        for name, (estimate, low, high) in sorted(
            shares.items(), key=lambda pair: -pair[1].estimate
        )
    ]
    if at_terminal():
        return show(
            Sheet(["label", "share", "90% interval"], rows),
            "Estimated shares, allowing for mistakes",
        )
    listed = "; ".join(
        f"{name} {share} ({interval})" for name, share, interval in rows[:_MOST_NOTED]
    )
    more = " `--json` has them all." * (len(rows) > _MOST_NOTED)
    note(f"Estimated shares: {listed.replace('`', chr(39))}.{more}")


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
