"""Classifying documents from embeddings, corpora and kernels."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ccgtool.comparing.question import Question
from ccgtool.data.destination import check_destination
from ccgtool.data.streams import Source
from ccgtool.errors import UsageError
from ccgtool.inputs import CorpusLike, Given, ModelLike, listed
from ccgtool.keywords import public
from ccgtool.reporting import note
from ccgtool.tasks.classify import auditing, prediction, suggestion
from ccgtool.tasks.classify.auditing import audit
from ccgtool.tasks.classify.evaluation import cross_validate, evaluate_split, learning_curve
from ccgtool.tasks.classify.explanation import Explainer
from ccgtool.tasks.classify.prediction import fill, predict
from ccgtool.tasks.classify.problem import Problem
from ccgtool.tasks.classify.saving import classifier_and_evaluation, require_savable, train
from ccgtool.tasks.classify.suggestion import suggest

__all__ = [
    "Explainer",
    "Problem",
    "audit",
    "classify",
    "cross_validate",
    "evaluate_split",
    "fill",
    "learning_curve",
    "predict",
    "suggest",
    "train",
]


@public()
def classify(
    *files: Given,
    folds: int | None = None,
    split: str | None = None,
    per_class: int | Sequence[int] = (),
    repeats: int | None = None,
    plain_folds: bool = False,
    audit: bool = False,
    fill: bool = False,
    predict: Given | Sequence[Given] = (),
    suggest: int | None = None,
    save: Source | None = None,
    codebook: Source | Mapping[str, str] | None = None,
    multi: str | None = None,
    explain: bool = False,
    by: str | Sequence[str] = (),
    period: str | None = None,
    mean: str | None = None,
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

    Alone, `explain` gives the `Explainer`, `codebook` fills, and `save` gives the `Evaluation`
    of what it saved.
    """
    new = listed(predict)
    asked = {
        "folds": folds,
        "split": split,
        "per-class": per_class,
        "audit": audit,
        "fill": fill,
        "predict": new,
        "suggest": suggest,
    }
    jobs = [f"`--{name}`" for name, value in asked.items() if value]
    fill = fill or (codebook is not None and not jobs)
    if len(jobs) > 1:
        raise UsageError(f"{' and '.join(jobs)} are separate jobs. Ask for one at a time.")
    if explain and jobs and not (fill or new):
        raise UsageError(
            f"`--explain` goes with `--fill`, `--predict` or alone, not with {jobs[0]}."
        )
    if repeats and not per_class:
        raise UsageError("`--repeats` counts the draws of `--per-class`. Add `--per-class N`.")
    if (by or period or mean) and not fill:
        raise UsageError("`--by` and `--mean` compare the labels of `--fill`, or of `ccg label`.")
    if save == "-":
        raise UsageError("`--save` needs the name of a file.")
    problem = Problem(
        files,
        method=method,
        choose=choose,
        similarity=similarity,
        of=of,
        weighting=weighting,
        multi=multi,
        codebook=codebook,
        plain_folds=plain_folds,
        corpus=None if new else corpus,
        seed=seed,
    )
    if (by or mean) and problem.corpus is None:
        raise UsageError("`--by` and `--mean` read columns of the corpus. Add `--corpus FILE`.")
    question = Question.of(
        [problem.corpus] if problem.corpus else [],
        by,
        period,
        mean,
        problem.classes.separator if by else None,
    )
    if save:
        check_destination(save, "classifier")
        require_savable(problem)
    result: Any = None
    if new:
        result = prediction.predict(problem, new, explain=explain, model=model, corpus=corpus)
    elif fill:
        result = replace(prediction.fill(problem, explain=explain, model=model), question=question)
    elif suggest:
        result = suggestion.suggest(problem, suggest)
    elif audit:
        result = auditing.audit(problem)
    elif explain:
        problem.note_classes()
        result = Explainer.of(problem, model)
    elif per_class:
        result = learning_curve(problem, per_class, repeats or 20)
    elif split:
        result = evaluate_split(problem, split)
    elif folds or not save:
        result = cross_validate(problem, folds)
    if save:
        classifier, evaluation = classifier_and_evaluation(problem)
        classifier.save(save)
        note(f"Saved the classifier as {save}. Use it with `ccg label`.")
        return evaluation if result is None else result
    return result
