"""The ways to fit one grid: from nothing, from an earlier fit, onto given θ, and exactly."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil

import numpy as np

from ccgtool.data.model import Grid
from ccgtool.data.rows import Rows
from ccgtool.data.torus import Torus
from ccgtool.grid.batches import tally, wanted_rows
from ccgtool.grid.em import Chunks, Sweepable, sweep
from ccgtool.grid.exact import exact_steps
from ccgtool.grid.inference import Plan, learned_alpha
from ccgtool.grid.learner import Learner, random_counts
from ccgtool.grid.schedule import EFFORTS, Stage, schedule

# Steps at normal effort.
EXACT_STEPS, ONTO_STEPS, CONTINUING_STEPS = 100, 16, 4
ALPHA_DOCUMENTS = 4000
# While learning, each word gets this many times the mean word's occurrences, up to the most.
SMOOTHING = {"ccg": (2.5, 240), "cg": (1.4, 80)}
LEAST_SMOOTHING = {"ccg": 0.15, "cg": np.inf}  # What late stages keep, for each unit of capacity.
DOCUMENTS_PER_SMOOTHING = 40  # More than one occurrence for so many would drown a small corpus.


# After each step: the share of the work done, the torus, and the log-likelihood of a token.
Observer = Callable[[float, Torus, float], None]
Fitted = tuple[Grid, float]  # With its log-likelihood when it last saw the whole corpus.


@dataclass(eq=False)
class Training:
    source: Sweepable
    torus: Torus
    kind: str
    effort: str
    alpha: float | str | None  # Eq. 5's, or "learn". None is that of an earlier grid, or 1.
    beta: float | None  # None is one occurrence of each word, spread over the grid.
    rng: np.random.Generator
    observe: Observer

    def afresh(self) -> Fitted:
        stages = schedule(
            self.torus, self.source.n_documents, self.source.n_entries, self.effort, self.kind
        )
        first = stages[0].torus
        mass = self.source.mass * self._wanted(stages[0])
        start = random_counts(first.size, mass, self.rng)
        return self._run(Learner.of(first, start, mass, self._smoothing(self.source.mass)), stages)

    def continuing(self, earlier: Grid) -> Fitted:
        """The earlier counts stay in every step, as if their documents were still there."""
        base = self._with_new_words(earlier.counts).scaled(1 / self._burstiness())
        mass = self.source.mass + base.row_sums()
        times = self._steps(CONTINUING_STEPS)
        stage = Stage.of(
            "settle", self.torus, times, self.source.n_documents, self.source.n_entries
        )
        return self._run(
            Learner.of(self.torus, base, mass, self._smoothing(mass)), [stage], base, earlier
        )

    def onto(self, theta: Rows) -> Fitted:
        """Only the cell update (Eq. 8 and 6), with `theta` held for the rows of source.sample."""
        mass, count = self.source.mass, self._steps(ONTO_STEPS)
        nothing = self._with_new_words(theta.take(slice(0, 0)))
        learner = Learner.of(self.torus, nothing, mass, smoothing=1)
        for done in range(1, count + 1):
            step = learner.step(self.kind, Plan(0, wants_ratios=True), self.rng)
            outcome = step(self.source.sample, theta=theta)
            learner = replace(learner, counts=outcome.counts)
            likelihood = outcome.log_likelihood / mass.sum()
            self.observe(done / count, self.torus, likelihood)
        return self._finished(learner), likelihood

    def exactly(self, earlier: Grid | None) -> Fitted:
        """The paper's batch EM. A learnt α is set once, halfway, since it changes the objective."""
        documents = Rows.stack(list(self.source.map_runs(_stacked)))
        beta, count = self.beta or 1 / self.torus.size, self._steps(EXACT_STEPS)
        background = np.full(documents.width, beta)
        if earlier is None:
            counts = random_counts(self.torus.size, self.source.mass, self.rng)
        else:
            counts = self._with_new_words(earlier.counts)
            background[: len(earlier.background)] = earlier.background
        grid = Grid.of(counts, background, self._fixed_alpha(earlier))
        steps = exact_steps(documents, grid, self.torus, self.kind, beta)
        for done in range(1, count + 1):
            grid, _theta, objective = next(steps)
            if self.alpha == "learn" and done == count // 2:
                grid = replace(grid, alpha=self._learned_alpha(grid))
                steps = exact_steps(documents, grid, self.torus, self.kind, beta)
            self.observe(done / count, self.torus, objective / self.source.mass.sum())
        return grid, objective

    def _run(
        self,
        learner: Learner,
        stages: list[Stage],
        base: Rows | None = None,
        earlier: Grid | None = None,
    ) -> Fitted:
        source = self.source
        deal = _dealer(len(source.sample), self.rng)
        costs = [(stage.batch or source.n_documents) * stage.torus.size for stage in stages]
        done = iter(np.cumsum(np.repeat(costs, [stage.steps for stage in stages]), dtype=float))
        whole = sum(cost * stage.steps for cost, stage in zip(costs, stages, strict=True))
        alpha = None
        smoothing = learner.smoothing
        for stage in stages:
            least = min(smoothing, max(stage.torus.capacity * LEAST_SMOOTHING[self.kind], 1))
            learner = replace(learner, smoothing=max(smoothing * stage.recipe.smoothing, least))
            wanted = self._wanted(stage)
            mass = np.maximum(source.mass * wanted, learner.mass)
            learner = learner.moved_to(stage.torus, mass, self.rng)
            if stage is stages[-1]:
                alpha = (
                    self._fixed_alpha(earlier)
                    if self.alpha != "learn"
                    else self._learned_alpha(self._finished(learner))
                )
            for _ in range(stage.steps):
                step = learner.step(self.kind, stage.plan, self.rng, alpha)
                if stage.batch:
                    batch = wanted_rows(source.sample, deal(stage.batch), wanted)
                    learner, likelihood = learner.after_batch(step, batch, stage.recipe.rate)
                else:
                    counts, likelihood = sweep(step, source, base)
                    learner = replace(learner, counts=counts, memory=learner.mass)
                    overall = likelihood
                self.observe(next(done) / whole, stage.torus, likelihood)
        return self._finished(learner, alpha), overall

    def _finished(self, learner: Learner, alpha: np.ndarray | None = None) -> Grid:
        """Damped counts placed the words; their raw totals now say how much of π each gets."""
        rows, burstiness = learner.counts.rows, self._burstiness()
        counts = rows.with_data(
            rows.data * learner.boost().astype(np.float32)[rows.indices]
        ).scaled(burstiness)
        background = np.full(len(rows), self.beta) if self.beta else burstiness / self.torus.size
        return Grid.of(counts, background, alpha, tally(counts)[1])

    def _burstiness(self) -> np.ndarray:
        mass = self.source.mass
        return np.divide(self.source.raw_mass, mass, out=np.ones_like(mass), where=mass > 0)

    def _smoothing(self, mass: np.ndarray) -> float:
        """Far more than the finished grid keeps, so that no rare word settles too early."""
        times, limit = SMOOTHING[self.kind]
        most = min(limit, self.source.n_documents / DOCUMENTS_PER_SMOOTHING)
        return min(times * float(mass[mass > 0].mean()), max(most, 1))

    def _steps(self, usual: int) -> int:
        return ceil(usual * EFFORTS[self.effort])

    def _wanted(self, stage: Stage) -> np.ndarray:
        wanted = np.zeros(len(self.source.mass), bool)
        wanted[self._commonest[: stage.recipe.n_words]] = True
        return wanted

    @cached_property
    def _commonest(self) -> np.ndarray:
        return np.argsort(-self.source.frequencies, kind="stable")

    def _with_new_words(self, counts: Rows) -> Rows:
        added = len(self.source.mass) - len(counts)
        return replace(counts, indptr=np.pad(counts.indptr, (0, added), "edge"))

    def _fixed_alpha(self, earlier: Grid | None) -> np.ndarray:
        if self.alpha is None and earlier is not None:
            return earlier.alpha
        given = 1 if self.alpha is None or isinstance(self.alpha, str) else self.alpha
        return np.full(self.torus.size, given - 1, np.float32)

    def _learned_alpha(self, grid: Grid) -> np.ndarray:
        """θ's posterior mean adds α itself to the counts, where Eq. 5's mode adds α - 1."""
        rows = _dealer(len(self.source.sample), self.rng)(ALPHA_DOCUMENTS)
        return learned_alpha(self.source.sample.take(rows), grid, self.torus)


def _stacked(chunks: Chunks) -> Rows:
    return Rows.stack([rows for _, rows in chunks])


def _dealer(n_rows: int, rng: np.random.Generator) -> Callable[[int], np.ndarray]:
    """Deals row numbers from a deck that is shuffled anew whenever it runs out."""
    deck = np.zeros(0, np.int64)

    def deal(count: int) -> np.ndarray:
        nonlocal deck
        if count >= n_rows:
            return np.arange(n_rows)
        if len(deck) < count:
            deck = np.concatenate([deck, rng.permutation(n_rows)])
        hand, deck = deck[:count], deck[count:]
        return np.sort(hand)

    return deal
