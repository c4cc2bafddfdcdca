"""Choosing a torus for a corpus, and the stages by which a grid grows to it."""

from dataclasses import dataclass
from math import ceil, sqrt

from ccgtool.data.torus import Torus
from ccgtool.grid.inference import Plan

EFFORTS = {"quick": 0.4, "normal": 1.0, "thorough": 4.0}
RATE = 0.6  # How far a step moves towards a batch that is a small part of the corpus.
_FIRST_CAPACITY = 40  # A grid up to this capacity orders itself well from a random start.


def choose_torus(
    n_documents: int, grid: tuple[int, ...] | None = None, window: tuple[int, ...] | None = None
) -> Torus:
    """Fill in a missing grid or window. Capacity is about 2 √documents, up to 400."""
    if grid is not None:
        usual = {1: 8, 2: 4, 3: 3}.get(len(grid), 2)
        return Torus(grid, window or tuple(max(min(usual, side // 3), 1) for side in grid))
    window = window or (4, 4)
    across = min(2 * sqrt(n_documents), 400) ** (1 / len(window))
    return Torus(tuple(side * max(2 * round(across / 2), 4) for side in window), window)


@dataclass(frozen=True)
class Stage:
    """Some steps of EM on one torus."""

    torus: Torus
    steps: int
    plan: Plan
    batch: int | None = None  # Documents in each step; None sweeps the whole corpus.
    rate: float = 1.0
    n_words: int | None = None  # Only this many of the most widely used words take part.


def ladder(torus: Torus) -> list[Torus]:
    """Ever coarser versions of a torus, with windows of side 2, coarsest first."""
    if torus.area == 1:
        window = tuple(2 if side >= 4 else 1 for side in torus.grid)
        grid = torus.grid
    else:
        window = tuple(min(side, 2) for side in torus.window)
        sides = zip(torus.grid, torus.window, window, strict=True)
        grid = tuple(round(extent * new / old) for extent, old, new in sides)
    rungs = [Torus(grid, window)]
    while rungs[0].capacity > _FIRST_CAPACITY:
        grid = rungs[0].grid
        shrink = 4 ** (1 / max(sum(side > 4 for side in grid), 1))
        smaller = tuple(min(side, max(round(side / shrink), 4)) for side in grid)
        if smaller == grid:
            break
        rungs.insert(0, Torus(smaller, window))
    return rungs


def _plan(length: float, keep: int, most_words: float) -> Plan:
    """For documents of `length` distinct words. Short ones cannot support a sharp θ.

    `most_words` rises from stage to stage, which anneals the plain grid. Untempered, its posterior
    hardens at once and EM sticks.
    """
    steps = min(max(round(0.72 * sqrt(length)), 3), 7)
    return Plan(steps, steps - 1, keep, quantum=0.005, wants_ratios=True, most_words=most_words)


def final_sweeps(torus: Torus, count: int, length: float) -> Stage:
    return Stage(torus, count, _plan(length, 16 if torus.area == 1 else 12, 40))


def schedule(torus: Torus, n_documents: int, n_entries: int, effort: str) -> list[Stage]:
    """The stages for a corpus with `n_entries` non-zero counts.

    Batches find the layout on coarse grids, at a cost that soon stops growing with the corpus. A
    sweep then sees every document. On the full grid a small corpus gets more sweeps, and a large
    one gets batches, because only its common words have the evidence for finer detail.
    """
    scale, length = EFFORTS[effort], n_entries / n_documents
    growth = min(max(sqrt(n_entries / 2e6), 1), 2)

    def batches(
        rung: Torus,
        count: float,
        plan: Plan,
        entries: float,
        n_words: int | None,
        rate: float = RATE,
    ) -> Stage:
        size = min(n_documents, max(256, round(growth * entries / max(length, 20))))
        return Stage(
            rung, ceil(count * scale), plan, size, rate + (1 - RATE) * size / n_documents, n_words
        )

    first, *others = rungs = ladder(torus) + [torus] * (torus.area == 1)
    stages = [
        batches(first, 20 * sqrt(growth), _plan(length, 16, 10), 45_000, round(3500 * sqrt(growth)))
    ]
    for rung in others:
        plan, n_words = (
            _plan(length, 16 if rung.area == 1 else 8, 15),
            None if rung is rungs[-1] else 10_000,
        )
        stages.append(batches(rung, 14, plan, 13_000 * sqrt(rung.capacity), n_words))
    sweeps = min(1.5e6 / n_entries, 12) * scale
    stages.append(Stage(rungs[-1], max(int(sweeps / 3), 1), _plan(length, 12, 25)))
    last = final_sweeps(torus, int(sweeps * 2 / 3), length)
    if last.steps:
        return [*stages, last]
    return (
        stages
        if torus == rungs[-1]
        else [*stages, batches(torus, 1, last.plan, 400_000, 4000, 0.25)]
    )
