"""Running a schedule: batches from a sample of the corpus, then sweeps over all of it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Protocol

import numpy as np

from ccgtool.data.rows import Rows
from ccgtool.data.torus import Torus
from ccgtool.grid.batches import gather
from ccgtool.grid.counts import Counts, added
from ccgtool.grid.em import Step
from ccgtool.grid.learner import Learner
from ccgtool.grid.priors import learned_alpha
from ccgtool.grid.schedule import Stage

K = dict(smoothing=100, share=1.4, coarseness=0.07)


class Source(Protocol):
    """Weighted counts that need not fit in memory."""

    sample: Rows  # Documents drawn from the whole corpus; all of them if it is small.
    mass: np.ndarray  # (words,): each word's weighted total
    frequencies: np.ndarray  # (words,): how many documents use it
    n_documents: int

    def map_chunks(self, function: Callable[[Rows, int], Any]) -> Iterable[Any]:
        """`function(rows, number)` for each chunk of the corpus, in order, maybe on other machines."""


@dataclass(frozen=True)
class Record:
    """What one step reports."""

    done: float  # The share of the work, from 0 to 1.
    torus: Torus
    log_likelihood: float  # For each token of the step's documents.


Observer = Callable[[Record], None]


@dataclass(frozen=True, eq=False)
class Trained:
    counts: Rows  # (words, cells), with the cells' totals evened out
    alpha: np.ndarray
    log_likelihood: float


def _chunk_counts(step: Step, rows: Rows, number: int) -> tuple[Counts, float]:
    rounding = replace(step.rounding, phase=step.rounding.phase + 97 * number)
    outcome = replace(step, rounding=rounding)(rows)
    return outcome.counts, outcome.log_likelihood


def sweep(step: Step, source: Source) -> tuple[Counts, float]:
    """The expected counts and log-likelihood of the whole corpus under one fixed grid.

    The grid does not change on the way, so it does no harm if the corpus is sorted.
    """
    chunks = iter(source.map_chunks(partial(_chunk_counts, step)))
    counts, log_likelihood = next(chunks)
    for number, (more, more_likelihood) in enumerate(chunks, start=1):
        rounding = replace(step.rounding, phase=step.rounding.phase + 89 * number)
        counts = added(counts.rows, more.rows, rounding)
        log_likelihood += more_likelihood
    return counts, log_likelihood


def _batches(n_rows: int, rng: np.random.Generator) -> Callable[[int], np.ndarray]:
    """Deals row numbers from a deck that is shuffled anew whenever it runs out."""
    deck = np.zeros(0, np.int64)

    def deal(count: int) -> np.ndarray:
        nonlocal deck
        if len(deck) < count:
            deck = np.concatenate([deck, rng.permutation(n_rows)])
        hand, deck = deck[:count], deck[count:]
        return np.sort(hand)

    return deal


def _shares_done(stages: list[Stage], n_documents: int) -> Iterator[float]:
    costs = [
        (stage.batch or n_documents) * (400 + stage.torus.size**0.9)
        for stage in stages
        for _ in range(stage.steps)
    ]
    return iter((np.cumsum(costs) / sum(costs)).tolist())


def smoothing_for(mass: np.ndarray) -> float:
    """Occurrences added to each word while learning.

    It is far more than a finished model keeps, so that no rare word settles on a cell too early.
    """
    return min(K["smoothing"], K["share"] * float(mass[mass > 0].mean()))


def train(
    source: Source,
    stages: list[Stage],
    kind: str,
    alpha: float | None,
    rng: np.random.Generator,
    observe: Observer,
    base: Rows | None = None,
) -> Trained:
    """Fit one grid. `alpha` is Eq. 5's, or None to learn it on the last torus.

    With `base`, the counts of an earlier fit, learning starts there and each sweep adds to them.
    """
    ranks = np.argsort(np.argsort(-source.frequencies, kind="stable"))
    deal, shares_done = _batches(len(source.sample), rng), _shares_done(stages, source.n_documents)
    settings = smoothing_for(source.mass), K["coarseness"]
    learner = None
    if base is not None:
        mass = source.mass + base.row_sums()
        learner = Learner(stages[0].torus, Counts.of(base), mass, mass, *settings)
    for stage in stages:
        torus, wanted = stage.torus, ranks < (stage.n_words or len(ranks))
        if learner is None:
            learner = Learner.at_random(torus, source.mass * wanted, *settings, rng)
        elif base is None:
            learner = learner.moved_to(torus, source.mass * wanted, rng)
        is_last = stage is stages[-1]
        pseudo = np.full(
            torus.size, (1 / torus.size if alpha is None else alpha - 1) * is_last, np.float32
        )
        for _ in range(stage.steps):
            if alpha is None and is_last:
                batch = gather(source.sample, deal(min(len(source.sample), 2000)), wanted)
                theta = learner.step(kind, stage.plan, pseudo, rng)(batch).theta
                pseudo = learned_alpha(pseudo, theta, batch.row_sums())
            step = learner.step(kind, stage.plan, pseudo, rng)
            if stage.batch:
                batch = gather(source.sample, deal(min(stage.batch, len(source.sample))), wanted)
                learner, outcome = learner.after_batch(step, batch, stage.rate)
                log_likelihood = outcome.log_likelihood / max(outcome.word_totals.sum(), 1e-30)
            else:
                counts, total = sweep(step, source)
                if base is not None:
                    counts = added(base, counts.rows, step.rounding)
                learner = replace(learner, counts=counts, memory=learner.mass)
                log_likelihood = total / source.mass.sum()
            observe(Record(next(shares_done), torus, log_likelihood))
    assert learner is not None
    rows = learner.counts.rows
    evened = rows.with_data(rows.data * learner.boost().astype(np.float32)[rows.indices])
    return Trained(evened, pseudo, log_likelihood)
