"""Trying several grids and windows, and keeping the best."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ccgtool.data.corpus import Corpus
from ccgtool.data.embedding import Embedding
from ccgtool.data.files import Shards, as_shards
from ccgtool.data.torus import Torus
from ccgtool.errors import CcgError, UsageError
from ccgtool.grid.schedule import choose_torus
from ccgtool.machine import Runner
from ccgtool.tasks.completion import held_out
from ccgtool.tasks.embed import embed
from ccgtool.tasks.fit import count_with_words, fit
from ccgtool.tasks.fit_settings import FitSettings

HOLDOUT = 0.1
FOLDS = 5
MOST_LABELLED = 10_000  # More add little to a comparison of sizes.
Shapes = Sequence[tuple[int, ...]]


@dataclass(frozen=True)
class Trial:
    torus: Torus
    value: float  # Accuracy or perplexity.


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


def settings_for(torus: Torus, settings: FitSettings) -> FitSettings:
    return replace(settings, grid=torus.grid, window=torus.window)


def _perplexity(corpus: Shards[Corpus], settings: FitSettings, torus: Torus) -> Trial:
    model = fit(corpus, replace(settings_for(torus, settings), holdout=HOLDOUT))
    if (perplexity := held_out(model, corpus, seed=settings.seed).perplexity) is None:
        raise CcgError(f"{corpus.name} is too small to hold out a tenth. Use 'ccg fit' alone.")
    return Trial(torus, perplexity)


def _accuracy(corpus: Shards[Corpus], settings: FitSettings, torus: Torus) -> Trial:
    from ccgtool.tasks.classify import Problem, Settings, cross_validate

    model, rng, parts = (
        fit(corpus, settings_for(torus, settings)),
        np.random.default_rng(settings.seed),
        [],
    )
    for shard in corpus:
        labelled = np.flatnonzero([bool(label.strip()) for label in shard.documents.labels])
        rows = np.sort(rng.permutation(labelled)[: MOST_LABELLED // len(corpus)])
        parts.append(embed(model, shard.take(rows)))
    problem = Problem(
        [replace(Embedding.stack(parts), name=corpus.name)], Settings(seed=settings.seed)
    )
    has_rare_class = problem.classes.sizes(problem.classes.labelled).min() < FOLDS
    return Trial(torus, cross_validate(problem, None if has_rare_class else FOLDS).accuracy)


def tune(
    corpus: Corpus | Shards[Corpus],
    grids: Shapes = (),
    windows: Shapes = (),
    use_labels: bool = False,
    settings: FitSettings | None = None,
    runner: Runner = map,
    progress: Callable[[float], None] = lambda share: None,
) -> list[Trial]:
    """The trials, best first: by cross-validated accuracy, or by perplexity on a held-out tenth."""
    shards, trials = as_shards(corpus).without_columns(), []
    if use_labels and not any(any(map(str.strip, shard.documents.labels)) for shard in shards):
        raise CcgError(
            f"{shards.name} has no labels. Vectorize it with --label, or leave out --use-labels."
        )
    toruses = candidates(count_with_words(shards), grids, windows)
    trial = partial(_accuracy if use_labels else _perplexity, shards, settings or FitSettings())
    for result in runner(trial, toruses):
        trials.append(result)
        progress(len(trials) / len(toruses))
    return sorted(trials, key=lambda trial: -trial.value if use_labels else trial.value)
