"""Classifying documents from embeddings, corpora and kernels."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ccgtool.errors import UsageError
from ccgtool.inputs import CorpusLike, Given, ModelLike, listed
from ccgtool.keywords import public
from ccgtool.tasks.classify import prediction, suggestion
from ccgtool.tasks.classify.evaluation import cross_validate, evaluate_split, learning_curve
from ccgtool.tasks.classify.explanation import Explainer
from ccgtool.tasks.classify.prediction import fill, predict
from ccgtool.tasks.classify.problem import Problem
from ccgtool.tasks.classify.suggestion import suggest

__all__ = [
    "Explainer",
    "Problem",
    "classify",
    "cross_validate",
    "evaluate_split",
    "fill",
    "learning_curve",
    "predict",
    "suggest",
]


@public()
def classify(
    *files: Given,
    folds: int | None = None,
    split: str | None = None,
    per_class: int | Sequence[int] = (),
    repeats: int | None = None,
    fill: bool = False,
    predict: Given | Sequence[Given] = (),
    suggest: int | None = None,
    explain: bool = False,
    method: str = "svm",
    choose: bool = False,
    similarity: str = "hellinger",
    of: str = "cells",
    weighting: str = "log",
    model: ModelLike | None = None,
    corpus: CorpusLike = None,
    seed: int = 0,
) -> Any:
    """Cross-validate, or do the job that a keyword names, as the function of that name does.

    `explain` alone gives the `Explainer`.
    """
    new = listed(predict)
    asked = {
        "folds": folds,
        "split": split,
        "per-class": per_class,
        "fill": fill,
        "predict": new,
        "suggest": suggest,
    }
    jobs = [f"`--{name}`" for name, value in asked.items() if value]
    if len(jobs) > 1:
        raise UsageError(f"{' and '.join(jobs)} are separate jobs. Ask for one at a time.")
    if explain and jobs and not (fill or new):
        raise UsageError(
            f"`--explain` goes with `--fill`, `--predict` or alone, not with {jobs[0]}."
        )
    if repeats and not per_class:
        raise UsageError("`--repeats` counts the draws of `--per-class`. Add `--per-class N`.")
    problem = Problem(
        files, method=method, choose=choose, similarity=similarity, of=of, weighting=weighting,
        corpus=None if new else corpus, seed=seed,
    )  # fmt: skip
    if new:
        return prediction.predict(problem, new, explain=explain, model=model, corpus=corpus)
    if fill:
        return prediction.fill(problem, explain=explain, model=model)
    if suggest:
        return suggestion.suggest(problem, suggest)
    if explain:
        problem.note_classes()
        return Explainer.of(problem, model)
    if per_class:
        return learning_curve(problem, per_class, repeats or 20)
    return evaluate_split(problem, split) if split else cross_validate(problem, folds)
