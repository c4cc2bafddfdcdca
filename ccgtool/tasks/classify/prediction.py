"""Labels for new documents, and for the rows that have none."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from ccgtool.data.classifier import Mistakes
from ccgtool.data.documents import Selection
from ccgtool.data.files import Shards
from ccgtool.data.matching import in_same_order
from ccgtool.errors import CcgError, UsageError
from ccgtool.inputs import CorpusLike, Given, ModelLike, corpus_of, listed, opened
from ccgtool.keywords import public
from ccgtool.machine import one_blas_thread
from ccgtool.tasks.classify.answers import Batches, Predictions, Scheme
from ccgtool.tasks.classify.calibration import Calibration
from ccgtool.tasks.classify.explanation import Explainer
from ccgtool.tasks.classify.folds import places_in_class
from ccgtool.tasks.classify.problem import HeldOut, Problem, Trained
from ccgtool.tasks.classify.supervised import Linear
from ccgtool.tasks.classify.views import in_columns_of

_MOST_KEPT = 200  # Held-out rows of a class. More would hardly narrow the totals.


def judged(problem: Problem, held_out: HeldOut) -> tuple[Calibration, Scheme]:
    classes = problem.classes
    calibration = problem.calibration(held_out)
    kept: Selection = slice(None)
    if not problem.is_multi and len(rows := held_out.rows):
        kept = places_in_class(classes.codes[rows], rows, problem.random(8)) < _MOST_KEPT
    found = calibration.probabilities(held_out.scores[kept])
    mistakes = Mistakes(found, classes.members[held_out.rows[kept]])
    return calibration, Scheme(classes.names, classes.separator, mistakes)


@public()
def fill(problem: Problem, *, explain: bool = False, model: ModelLike | None = None) -> Predictions:
    """Label the rows that have no label, learning from the unlabelled rows as well."""
    classes = problem.classes
    if len(classes.labelled) == len(problem.documents):
        raise CcgError(
            f"Every document of {problem.name} has a label, so there is nothing to fill. "
            "Leave some labels empty, or use `--predict` for new documents."
        )
    if explain:
        Explainer.of(problem, model)  # Any refusal comes before the work.
    calibration, scheme = judged(problem, problem.held_out_of_completion(classes.labelled))
    found = calibration.probabilities(problem.completed(classes.labelled))
    found[classes.members.any(axis=1) | ~problem.placed] = np.nan
    filled = Predictions(problem.documents, scheme, found, classes.members, problem.own_rows)
    problem.note_classes()
    filled.sums.note()
    if not explain:
        return filled
    explainer = Explainer.of(problem, model, filled.members)
    reasons = explainer.behind([*problem.inputs, problem.own_rows], filled.codes, seen=True)
    return replace(filled, explainer=explainer, reasons=list(reasons))


@public()
def predict(
    problem: Problem,
    new: Given | Sequence[Given],
    *,
    explain: bool = False,
    model: ModelLike | None = None,
    corpus: CorpusLike = None,
) -> Batches:
    """Label new documents, each on its own, a shard at a time.

    `new` has one file for each input, and `corpus` is that of the new documents.
    """
    files = [opened(each, "embedding", "corpus", "kernel") for each in listed(new)]
    if len(files) != len(problem.inputs):
        raise UsageError("Give one `--predict` for each input, in the same order.")
    files += [] if corpus is None else [corpus_of(corpus)]
    sides = [file if isinstance(file, Shards) else [file] for file in files]
    if len({len(side) for side in sides}) > 1:
        raise CcgError(
            f"{' and '.join(file.name for file in files)} are not cut into the same shards. "
            "Give a folder of shards together with the folder that `ccg embed` made from it."
        )
    explainer = Explainer.of(problem, model) if explain else None

    @cache  # Unrelated files are refused before the work of learning.
    def learnt() -> tuple[Trained, Calibration, Scheme]:
        trained, held_out = problem.validated(problem.classes.labelled)
        problem.note_classes()
        return trained, *judged(problem, held_out)

    @one_blas_thread()
    def batch_of(*parts: Given) -> Predictions:
        own_rows = None if corpus is None else parts[-1]
        inputs, documents = in_same_order(list(map(in_columns_of, parts, problem.inputs)), own_rows)
        trained, calibration, scheme = learnt()
        views, rows = problem.views(trained.used, inputs), np.arange(len(documents))
        placed = np.logical_or.reduce([each.placed for each in inputs])
        familiarity = (
            trained.learner.familiarity(views, rows)
            if isinstance(trained.learner, Linear)
            else None
        )
        found = calibration.probabilities(trained.learner.scores(views, rows), familiarity)
        found[~placed if familiarity is None else ~placed & (familiarity == 0)] = np.nan
        batch = Predictions(documents, scheme, found, None, own_rows, explainer)
        return (
            replace(batch, reasons=list(explainer.behind([*inputs, own_rows], batch.codes)))
            if explainer
            else batch
        )

    return Batches(map(batch_of, *sides))
