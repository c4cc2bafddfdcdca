"""Choosing a torus for a corpus, and the stages by which a grid grows to it."""

from dataclasses import dataclass, replace
from math import ceil, sqrt

from ccgtool.data.torus import Torus
from ccgtool.grid.inference import Plan

EFFORTS = {"quick": 0.4, "normal": 1.0, "thorough": 4.0}
RATE = 0.6  # How far a step moves towards a batch that is a small part of the corpus.
_FIRST_CAPACITY = 5  # A grid this small finds the corpus's main directions from a random start.
_SMALL_CAPACITY = 40  # Up to here, small batches of the commonest words are enough.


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
        fewer_cells = 4 if rungs[0].capacity > _SMALL_CAPACITY else 2.5
        shrink = fewer_cells ** (1 / max(sum(side > 4 for side in grid), 1))
        smaller = tuple(min(side, max(round(side / shrink), 4)) for side in grid)
        if smaller == grid:
            break
        rungs.insert(0, Torus(smaller, window))
    return rungs


def _plan(length: float, keep: int, most_words: float, care: float = 1) -> Plan:
    """For documents of `length` distinct words. Short ones cannot support a sharp θ.

    `most_words` rises from stage to stage, which anneals the plain grid. Untempered, its posterior
    hardens at once and EM sticks.
    """
    steps = round(care * min(max(round(0.72 * sqrt(length)), 3), 7))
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
    # Next to its sweep, a large corpus affords larger batches and more care over them. A small
    # one affords more of the cheap first steps.
    growth = min(max(sqrt(n_entries / 2e6), 1), 2)
    care = growth**0.7
    patience = min(max(sqrt(7e5 / n_entries), care), 2.5)

    def batches(rung: Torus, count: int, plan: Plan, entries: float, n_words: int | None) -> Stage:
        size = min(n_documents, max(256, round(growth * entries / max(length, 20))))
        rate = RATE + (1 - RATE) * size / n_documents
        return Stage(rung, ceil(count * scale), plan, size, rate, n_words)

    rungs = ladder(torus) + [torus] * (torus.area == 1)
    stages: list[Stage] = []
    for rung in rungs:
        is_last, extra = rung is rungs[-1], 0 if stages else 8  # Order takes time to emerge.
        if rung.capacity <= _SMALL_CAPACITY and not is_last:
            n_words = round(700 * sqrt(growth * rung.capacity))
            stages.append(
                batches(
                    rung,
                    round((8 + extra) * patience),
                    _plan(length, 16, 10, care),
                    45_000,
                    n_words,
                )
            )
        else:
            plan, entries = (
                _plan(length, 16 if rung.area == 1 else 8, 15, care),
                13_000 * sqrt(rung.capacity),
            )
            stages.append(batches(rung, 14 + extra, plan, entries, None if is_last else 10_000))
    sweeps = min(1.5e6 / n_entries, 12) * scale
    stages.append(Stage(rungs[-1], max(int(sweeps / 3), 1), _plan(length, 12, 25)))
    last = final_sweeps(torus, int(sweeps * 2 / 3), length)
    if last.steps:
        stages.append(last)
    elif torus != rungs[-1]:
        detail = batches(torus, 1, last.plan, 400_000, 4000)
        stages.append(replace(detail, rate=detail.rate - 0.35))  # The sweep's counts are precious.
    return stages
