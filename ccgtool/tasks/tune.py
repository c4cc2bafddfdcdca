"""Trying several grids and windows, and keeping the best."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, cast

import numpy as np

from ccgtool.cluster import connect
from ccgtool.data.corpus import Corpus
from ccgtool.data.embedding import Embedding
from ccgtool.data.files import Shards, save
from ccgtool.data.model import Model
from ccgtool.data.ownership import ROW_ENDINGS
from ccgtool.data.sheets import Sheet, Tabular
from ccgtool.data.streams import Source
from ccgtool.data.torus import Torus
from ccgtool.errors import CcgError, UsageError
from ccgtool.grid.completion import held_out
from ccgtool.grid.placing import embedding_of
from ccgtool.grid.schedule import choose_torus
from ccgtool.inputs import CorpusLike, corpus_of
from ccgtool.keywords import Size, public, several, size
from ccgtool.reporting import counted, note, progress, watching
from ccgtool.tasks.classify.evaluation import cross_validate
from ccgtool.tasks.classify.problem import Problem
from ccgtool.tasks.fit import fit_model
from ccgtool.tasks.fit.settings import FitSettings

HOLDOUT = 0.1
FOLDS = 5
MOST_LABELLED = 10_000  # More add little to a comparison of sizes.
Shapes = Sequence[tuple[int, ...]]


class Trial(NamedTuple):
    torus: Torus
    value: float  # Accuracy or perplexity.


class Trials(Tabular, list[Trial]):
    """The sizes tried, best first."""

    def __init__(self, trials: Iterable[Trial], measure: str) -> None:
        super().__init__(
            sorted(trials, key=lambda t: -t.value if measure == "accuracy" else t.value)
        )
        self.measure = measure

    def sheet(self) -> Sheet:
        rows = [[*str(torus).split("/"), torus.capacity, value] for torus, value in self]
        return Sheet(["grid", "window", "capacity", self.measure], rows)


def candidates(n_documents: int, grids: Shapes = (), windows: Shapes = ()) -> list[Torus]:
    """Every grid with every window that fits it; by default, sizes around the one `fit` picks."""
    pairs: list[tuple[tuple[int, ...], tuple[int, ...] | None]] = []
    window_choices: Sequence[tuple[int, ...] | None] = windows or (None,)
    for window in window_choices:
        around = choose_torus(n_documents, window=window)
        # Around a large grid, four times its capacity would take longer than all the others.
        factors = (0.36, 1, 2, 4) if around.capacity <= 200 else (0.16, 0.36, 1, 2)
        scales = [factor ** (1 / len(around.grid)) for factor in factors]
        sizes = grids or [tuple(round(side * scale) for side in around.grid) for scale in scales]
        pairs += [(grid, window) for grid in sizes]
    toruses, faults = [], []
    for grid, window in pairs:
        try:
            toruses.append(choose_torus(n_documents, grid, window))
        except UsageError as fault:
            faults.append(fault)
    if not toruses:
        raise faults[0]
    return list(dict.fromkeys(toruses))


def _perplexity(corpus: Shards[Corpus], model: Model, seed: int) -> float:
    if (perplexity := held_out(model, corpus, seed).perplexity) is None:
        raise CcgError(f"{corpus.name} is too small to hold out a tenth. Use `ccg fit` alone.")
    return perplexity


def _accuracy(corpus: Shards[Corpus], model: Model, seed: int) -> float:
    rng = np.random.default_rng(seed)
    parts = []
    for shard in corpus:
        labelled = np.flatnonzero([bool(label.strip()) for label in shard.documents.labels])
        rows = np.sort(rng.permutation(labelled)[: MOST_LABELLED // len(corpus)])
        parts.append(embedding_of(model, shard.take(rows)))
    problem = Problem(replace(Embedding.stack(parts), name=corpus.name), seed=seed)
    has_rare_class = problem.classes.sizes(problem.classes.labelled).min() < FOLDS
    return cross_validate(problem, None if has_rare_class else FOLDS).accuracy


def _trial(corpus: Shards[Corpus], settings: FitSettings, use_labels: bool, torus: Torus) -> Trial:
    holdout = 0 if use_labels else HOLDOUT
    with watching(None):
        model = fit_model(
            corpus,
            replace(settings, grid=torus.grid, window=torus.window, holdout=holdout, topics=False),
        )
        return Trial(
            torus, (_accuracy if use_labels else _perplexity)(corpus, model, settings.seed)
        )


@public(grid=several(size, ","), window=several(size, ","))
def tune(
    corpus: CorpusLike,
    grid: Size | Sequence[Size] = (),
    window: Size | Sequence[Size] = (),
    *,
    use_labels: bool = False,
    kind: str | None = None,
    effort: str = "normal",
    output: Source | None = None,
    cluster: str | None = None,
    seed: int = 0,
) -> Trials:
    """Try each grid with each window: by cross-validated accuracy, or by held-out perplexity.

    `output` gets the best model, fitted to all documents, or by its ending the table.
    """
    whole = corpus_of(corpus)
    shards = whole.mapped(Corpus.without_columns)
    if use_labels and not any(map(str.strip, shards.documents().labels)):
        raise CcgError(
            f"{shards.name} has no labels. "
            "Vectorize it with `--label`, or leave out `--use-labels`."
        )
    n_documents = sum(int(shard.placed.sum()) for shard in shards)
    toruses = candidates(n_documents, cast(Shapes, grid), cast(Shapes, window))
    settings = FitSettings(kind=kind, effort=effort, seed=seed)
    tried = []
    with connect(cluster) as runner:
        for trial in runner(partial(_trial, shards, settings, use_labels), toruses):
            tried.append(trial)
            progress(len(tried) / len(toruses))
    trials = Trials(tried, "accuracy" if use_labels else "perplexity")
    best = trials[0].torus
    note(f"The best of {counted(len(trials), 'size')} by {trials.measure} is {best}.")
    if output and str(output).lower().endswith(ROW_ENDINGS):
        trials.save(output)
    elif output:
        save(fit_model(whole, replace(settings, grid=best.grid, window=best.window)), output)
    return trials
