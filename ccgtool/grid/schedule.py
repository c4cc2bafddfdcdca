"""Choosing a torus for a corpus, and the stages by which a grid grows to it.

`make quality` shows what each number here is worth.
"""

from __future__ import annotations

from dataclasses import dataclass
from math import ceil, sqrt

import numpy as np

from ccgtool.data.torus import Torus
from ccgtool.grid.inference import Plan

EFFORTS = {"quick": 0.4, "normal": 1.0, "thorough": 4.0}
FIRST_CAPACITY = 7  # A grid this small finds the corpus's main directions from a random start.
SKETCH_CAPACITY = 40  # Up to here, small batches of the commonest words are enough.
USUAL_CAPACITY = 100  # Beyond it the layout's batches grow with the capacity's root.
RUNG_RATIO = 4  # Each grid on the way has about this many times the cells of the one before.
LARGE_CORPUS = 2e6  # Entries. Beyond it batches grow with the corpus's root, until they double.
SWEPT_ENTRIES, MOST_SWEEPS = 1.5e6, 12  # A small corpus is swept until it has given this many.
# A large corpus takes only this share of these stages' steps: later ones go on with their work.
BRIEF_SKETCH, BRIEF_LAYOUT = 0.75, 0.5
SHORT_DOCUMENT = 20  # Words. A shorter one costs about as much, so a batch takes no more of them.
FEWEST_IN_BATCH, LARGEST_BATCH = 256, 1.2e6  # In documents, and in entries.
MOST_PATIENCE = 4  # A corpus smaller than a batch gets up to this many times the steps instead.
STEPS_PER_ROOT, INFERENCE_STEPS = 0.72, (3, 7)  # Short documents cannot support a sharp θ.
THETA_QUANTUM = 0.005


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
class Recipe:
    """A kind of stage, for any corpus and torus."""

    steps: int = 1  # At normal effort. The number of sweeps follows the corpus instead.
    entries: int | None = None  # Non-zero counts in each batch; None sweeps the whole corpus.
    rate: float = 1.0  # How far a step moves towards its batch.
    n_words: int | None = None  # Only this many of the most widely used words take part.
    keep: int = 12  # Strips that inference keeps.
    smoothing: float = 1.0  # The share that is left of the first stage's.
    share: float = 0.0  # A batch holds at least this much of the corpus, up to LARGEST_BATCH.
    most_share: float = 1.0  # And at most this much.
    most_words: int = 40  # Rising from stage to stage, this anneals the plain grid.


RECIPES = {
    # On each small grid: the main directions.
    "sketch": Recipe(steps=16, entries=45_000, rate=0.6, n_words=3000, most_words=10),
    # On each larger grid with windows of side 2: a place for all but the rare words.
    "layout": Recipe(steps=14, entries=130_000, rate=0.6, n_words=12_000, keep=8, most_words=15),
    # The plain grid's instead, for a small corpus. A document sticks where its own words are, so
    # half of the corpus is placed by what the other half has taught.
    "roam": Recipe(steps=28, entries=130_000, keep=8, most_share=0.5, most_words=15),
    # A small corpus is swept on the last of those, and then on the full grid.
    "sweep": Recipe(most_words=25),
    "settle": Recipe(),
    # A large one has the evidence to place rare words too, as the smoothing is taken away.
    "gather": Recipe(3, 130_000, rate=0.8, keep=8, smoothing=0.5, share=1 / 7, most_words=15),
    "sharpen": Recipe(4, 130_000, rate=0.8, keep=8, smoothing=0.05, share=1 / 7, most_words=20),
    # Then every document has its say, and only common words get the full grid's finer detail.
    "count": Recipe(keep=8, smoothing=0, most_words=25),
    "detail": Recipe(entries=250_000, rate=0.5, n_words=4000, keep=32, smoothing=0, share=1 / 7),
}


@dataclass(frozen=True)
class Stage:
    """Some steps of EM on one torus."""

    torus: Torus
    steps: int
    plan: Plan
    batch: int | None  # Documents in each step; None sweeps the whole corpus.
    recipe: Recipe

    @classmethod
    def of(cls, name: str, torus: Torus, times: float, n_documents: int, n_entries: int) -> Stage:
        """With `times` its recipe's steps."""
        recipe = RECIPES[name]
        length = n_entries / n_documents
        steps = int(np.clip(round(STEPS_PER_ROOT * sqrt(length)), *INFERENCE_STEPS))
        plan = Plan(
            steps,
            hasty_steps=steps - 1,
            keep=16 if torus.area == 1 else recipe.keep,  # LDA's topics do not lie side by side.
            quantum=THETA_QUANTUM,
            wants_ratios=True,
            most_words=recipe.most_words,
        )
        batch = None
        if recipe.entries:
            entries = recipe.entries * np.clip(sqrt(n_entries / LARGE_CORPUS), 1, 2)
            if name in ("layout", "roam"):
                entries *= max(sqrt(torus.capacity / USUAL_CAPACITY), 1)
            entries = max(entries, min(recipe.share * n_entries, LARGEST_BATCH))
            times *= min(max(entries / n_entries, 1), MOST_PATIENCE) if name == "sketch" else 1
            batch = max(round(entries / max(length, SHORT_DOCUMENT)), FEWEST_IN_BATCH)
            batch = min(batch, ceil(recipe.most_share * n_documents))
        return cls(torus, ceil(recipe.steps * times), plan, batch, recipe)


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
    while rungs[0].capacity > FIRST_CAPACITY:
        grid = rungs[0].grid
        shrink = RUNG_RATIO ** (1 / max(sum(side > 4 for side in grid), 1))
        smaller = tuple(min(side, max(round(side / shrink), 4)) for side in grid)
        if smaller == grid:
            break
        rungs.insert(0, Torus(smaller, window))
    return rungs


def schedule(
    torus: Torus, n_documents: int, n_entries: int, effort: str, kind: str = "ccg"
) -> list[Stage]:
    """The stages for a corpus with `n_entries` non-zero counts."""
    scale = EFFORTS[effort]
    *coarser, last = ladder(torus) + [torus] * (torus.area == 1)
    sweeps = min(SWEPT_ENTRIES / n_entries, MOST_SWEEPS) * scale
    settling = sweeps * 2 // 3
    layout = "roam" if settling and kind == "cg" else "layout"
    sketching = scale * (1 if settling else BRIEF_SKETCH)
    laying = scale * (1 if settling else BRIEF_LAYOUT)
    stages = [
        ("sketch", rung, sketching) if rung.capacity <= SKETCH_CAPACITY else (layout, rung, laying)
        for rung in coarser
    ]
    if layout == "roam":
        stages += [("roam", last, scale), ("sweep", last, 1), ("settle", torus, 1)]
    elif settling:
        stages += [("layout", last, scale), ("sweep", last, max(sweeps // 3, 1))]
        stages.append(("settle", torus, settling))
    else:
        stages += [("layout", last, laying), ("gather", last, scale), ("sharpen", last, scale)]
        stages += [("count", last, 1)] + [("detail", torus, scale)] * (torus != last)
    return [Stage.of(*stage, n_documents, n_entries) for stage in stages]
