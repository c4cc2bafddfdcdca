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
    """Fill in whichever of grid and window is missing. Capacity is about 2 √documents, up to 400."""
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


def schedule(torus: Torus, n_documents: int, n_entries: int, effort: str) -> list[Stage]:
    """The stages for a corpus with `n_entries` non-zero counts.

    Batches find the layout on coarse grids, at a cost that does not grow with the corpus. Sweeps
    then see every document at least once, and a small corpus gets several.
    """
    scale, length = EFFORTS[effort], n_entries / n_documents
    # A short document has too few words to support a sharp θ.
    steps = min(max(round(0.72 * sqrt(length)), 3), 7)

    def plan(keep: int, most_words: float) -> Plan:
        # The plain grid is annealed: untempered, its posterior hardens at once and EM sticks.
        return Plan(steps, steps - 1, keep, quantum=0.005, wants_ratios=True, most_words=most_words)

    def batches(rung: Torus, count: int, plan: Plan, entries: float, n_words: int | None) -> Stage:
        size = min(n_documents, max(256, round(entries / max(length, 20))))
        return Stage(
            rung, ceil(count * scale), plan, size, RATE + (1 - RATE) * size / n_documents, n_words
        )

    first, *others = rungs = ladder(torus) + [torus] * (torus.area == 1)
    stages = [batches(first, 20, plan(16, 10), 45_000, 3500)]
    for rung in others:
        entries, keep = 13_000 * sqrt(rung.capacity), 16 if rung.area == 1 else 8
        stages.append(
            batches(rung, 14, plan(keep, 15), entries, None if rung is rungs[-1] else 10_000)
        )
    sweeps = min(1.5e6 / n_entries, 12) * scale
    return [
        *stages,
        Stage(rungs[-1], int(sweeps / 3), plan(12, 25)),
        Stage(torus, ceil(sweeps * 2 / 3), plan(12, 40)),
    ]
