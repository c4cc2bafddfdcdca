"""The state of a grid while it learns, and how a batch or a sweep changes it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ccgtool.data.model import Grid
from ccgtool.data.rows import Rows, offsets
from ccgtool.data.torus import Torus
from ccgtool.grid.counts import Counts, Rounding, moved
from ccgtool.grid.em import Step
from ccgtool.grid.inference import Plan

COARSENESS = 0.07  # A word's quantum is this times the square root of its mass.
FAINT = 1.0  # Inference ignores a lift up to this.


@dataclass(frozen=True, eq=False)
class Learner:
    """Each word's total in the corpus, shared among the cells."""

    torus: Torus
    counts: Counts
    mass: np.ndarray  # (words,): each word's total; 0 for the words left out so far
    memory: np.ndarray  # (words,): how many occurrences its counts were averaged from
    smoothing: float  # Occurrences added to each word, spread over the whole grid.

    @classmethod
    def of(cls, torus: Torus, counts: Rows, mass: np.ndarray, smoothing: float) -> Learner:
        """Starting from `counts`, which the first batch replaces for the words that it has."""
        return cls(torus, Counts.of(counts), mass, np.zeros_like(mass), smoothing)

    def rounding(self, torus: Torus, rng: np.random.Generator) -> Rounding:
        return Rounding.of(COARSENESS * np.sqrt(self.mass), torus.size, int(rng.integers(1 << 30)))

    def moved_to(self, torus: Torus, mass: np.ndarray, rng: np.random.Generator) -> Learner:
        """On a larger torus, or with more words, which begin spread over the whole grid."""
        counts = self.counts
        if torus != self.torus:
            counts = moved(counts.rows, self.torus, torus, self.rounding(torus, rng))
        return replace(self, torus=torus, counts=counts, mass=mass)

    def boost(self) -> np.ndarray:
        """What evens out the cells' totals.

        Smoothing then takes the same share of every cell. Otherwise it drowns the cells that few
        documents use, so fewer use them still, and they die.
        """
        mean = self.counts.totals.mean()
        return (
            1.02 * mean / (self.counts.totals + 0.02 * mean) if mean else np.ones(self.torus.size)
        )

    def step(
        self, kind: str, plan: Plan, rng: np.random.Generator, alpha: np.ndarray | None = None
    ) -> Step:
        """The next step of EM. A word with no counts yet is spread evenly, as background."""
        unseen = np.where(self.counts.rows.lengths > 0, 0, self.mass)
        background = np.where(self.mass > 0, self.smoothing + unseen, 1e-9) / self.torus.size
        boost = self.boost()
        totals = (self.counts.totals * boost + background.sum()).astype(np.float32)
        grid = Grid(
            self.counts.rows,
            background.astype(np.float32),
            totals,
            np.zeros_like(totals) if alpha is None else alpha,
        )
        rounding = self.rounding(self.torus, rng)
        return Step(grid, self.torus, kind, plan, rounding, boost, FAINT)

    def after_batch(self, step: Step, batch: Rows, rate: float) -> tuple[Learner, float]:
        """Stepwise EM, with a rate for each word. Also gives the log-likelihood for each token.

        A word moves by `rate` towards the batch, or further if the batch has more of it than was
        seen before. A word that the batch lacks is left alone.
        """

        def remembered(seen: np.ndarray) -> np.ndarray:
            return np.minimum(self.memory, seen * (1 / rate - 1)) + seen

        def blend(seen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            per_occurrence = (seen > 0) / np.maximum(remembered(seen), 1e-30)
            return 1 - seen * per_occurrence, self.mass * per_occurrence

        outcome = step(batch, blend)
        learner = replace(self, counts=outcome.counts, memory=remembered(outcome.word_totals))
        return learner, outcome.log_likelihood / max(outcome.word_totals.sum(), 1e-30)


def random_counts(n_cells: int, mass: np.ndarray, rng: np.random.Generator) -> Rows:
    """Nearly even counts. A layout that emerges slowly is better than one from a bold start."""
    used = mass > 0
    shares = rng.random((used.sum(), n_cells), np.float32) + np.float32(0.5)
    shares *= (mass[used, None] / n_cells).astype(np.float32)
    cells = np.tile(np.arange(n_cells, dtype=np.int32), len(shares))
    return Rows(offsets(used * n_cells), cells, shares.ravel(), n_cells)
