"""Choosing a torus for a corpus, and the stages by which a grid grows to it."""

from dataclasses import dataclass
from math import ceil, sqrt

from ccgtool.data.torus import Torus
from ccgtool.grid.inference import Plan

EFFORTS = {"quick": 0.4, "normal": 1.0, "thorough": 4.0}
MOST_WORDS = (
    15  # The plain grid takes no document as longer, or its posterior would harden at once.
)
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


def _plan(torus: Torus, steps: int = 6) -> Plan:
    return Plan(
        steps,
        2,
        12 if torus.area <= 4 else 16,
        floor=0.01,
        wants_ratios=True,
        most_words=MOST_WORDS,
    )


def schedule(torus: Torus, kind: str, n_documents: int, n_entries: int, effort: str) -> list[Stage]:
    """The stages for a corpus with `n_entries` non-zero counts."""
    scale = EFFORTS[effort]
    batch = min(n_documents, max(256, round(90_000 * n_documents / n_entries)))
    first, *others = rungs = ladder(torus)
    stages = [
        Stage(first, ceil(24 * scale), _plan(first), max(batch // 2, min(batch, 256)), 0.6, 3000)
    ]
    stages += [Stage(rung, ceil(12 * scale), _plan(rung), batch, 0.6) for rung in others]
    sweeps = min(2e6 * scale / n_entries, 12 * scale)
    stages.append(Stage(rungs[-1], ceil(sweeps / 2), _plan(rungs[-1])))
    stages.append(Stage(torus, ceil(sweeps / 2), _plan(torus)))
    return stages
