"""Cutting the cells that a keyword lights into islands. atlas/web/islands.js mirrors this file."""

from dataclasses import dataclass

import numpy as np

from ccgtool.data.model import Model
from ccgtool.data.rows import Rows
from ccgtool.data.torus import Torus, neighbours, share_a_window, squared_distances
from ccgtool.grid.placing import LEVELS

# The page is given these, so that both sides cut alike.
ISLAND_RULES = {
    "shore": 0.01,  # Land stands above this share of the highest peak.
    "saddle": 0.8,  # A peak joins a higher one if the pass between is above this share of it.
    "least_share": 0.01,
    "most_islands": 12,
    "floor": 0.001,  # Of a keyword's peak: its height where only the other keywords are strong.
    "nearness": 1 / 16,  # See `pull`.
    "least_inside": 0.01,  # An island explains a document if this much of it lies there.
}


@dataclass(frozen=True, eq=False)
class Islands:
    height: np.ndarray  # (cells,): how strongly each cell is lit
    of_cell: np.ndarray  # (cells,): the island of each cell, the strongest being 0; -1 is sea
    peaks: np.ndarray  # (islands,): the highest cell of each
    shares: np.ndarray  # (islands,): of the keyword

    def __len__(self) -> int:
        return len(self.peaks)


def word_levels(model: Model, words: np.ndarray | slice) -> tuple[Rows, np.ndarray]:
    """Some words' π above the background as whole numbers, and what one unit is worth for each.

    Sums of whole numbers are exact in any order, so the page finds the very same islands.
    """
    grid = model.grids[0]
    counts = grid.counts.take(words)
    pi = counts.data / grid.totals[counts.indices]
    units = np.where(counts.lengths > 0, counts.with_data(pi).row_maxima() / LEVELS, np.float32(1))
    levels = counts.with_data(np.rint(pi / np.repeat(units, counts.lengths)))
    return levels.where(levels.data >= 2), units


def levels_of_use(torus: Torus, windows: Rows) -> np.ndarray:
    """(cells,): for a word that no cell emits, the cells that its documents use, as levels."""
    theta = np.bincount(windows.indices, windows.data**2, torus.size)
    usage = np.rint(torus.spread(theta) * torus.area)
    return np.floor(LEVELS * usage / (usage.max() or 1))


def find_islands(torus: Torus, levels: np.ndarray) -> Islands:
    """From (keywords, cells) levels. Islands are where all the keywords are strong together."""
    height, lit = np.ones(torus.size), np.zeros(torus.size, bool)
    for row in levels:
        near = _relief(torus, row)
        # The floor lets words that never meet on the grid each keep their own islands.
        height = height * (
            near + (len(levels) > 1) * np.ceil(near.max() * ISLAND_RULES["floor"] + 1)
        )
        height /= height.max() or 1
        lit |= near > 0
    height *= lit
    summit_of = _climb(torus, height)
    land = summit_of >= 0
    mass = np.bincount(summit_of[land], height[land], torus.size)
    peaks = np.argsort(-mass, kind="stable")[: int(ISLAND_RULES["most_islands"])]
    shares = mass[peaks] / (mass.sum() or 1)
    is_kept = (shares >= ISLAND_RULES["least_share"]) | ((shares > 0) & (shares == shares[0]))
    rank = np.full(torus.size + 1, -1, np.int32)
    rank[peaks[is_kept]] = np.arange(is_kept.sum())
    return Islands(height, rank[summit_of], peaks[is_kept], shares[is_kept])


def _relief(torus: Torus, levels: np.ndarray) -> np.ndarray:
    """Levels smoothed over shared windows, plus as much again smoothed over half that reach.

    The first lights the paper's region; the second keeps the peaks of adjoining senses apart.
    """
    half = Torus(torus.grid, tuple((side + 1) // 2 for side in torus.window))
    wide, narrow = (
        np.rint(each.spread(each.window_means(levels.astype(np.float64))) * each.area**2)
        for each in (torus, half)
    )
    return wide * half.area**2 + narrow * torus.area**2


def _climb(torus: Torus, height: np.ndarray) -> np.ndarray:
    """The summit that each cell belongs to, or -1: a watershed, with minor peaks merged."""
    heights = height.tolist()
    beside = neighbours(torus)[:, : 0 if torus.area == 1 else None]  # LDA's cells stand alone.
    land = np.flatnonzero(height > ISLAND_RULES["shore"] * height.max())
    uphill: dict[int, int] = {}

    def summit(cell: int) -> int:
        while uphill[cell] != cell:
            uphill[cell] = uphill[uphill[cell]]
            cell = uphill[cell]
        return cell

    def loftiness(cell: int) -> tuple[float, int]:
        return heights[cell], -cell

    for cell in land[np.argsort(-height[land], kind="stable")].tolist():
        higher = [other for other in beside[cell].tolist() if other in uphill]
        uphill[cell] = max(higher, key=loftiness, default=cell)
        summits = {summit(other) for other in higher}
        top = max(summits, key=loftiness, default=cell)
        for lower in summits - {top}:
            is_bump = heights[cell] >= ISLAND_RULES["saddle"] * heights[lower]
            if is_bump or share_a_window(torus, lower, top):
                uphill[lower] = top
    summit_of = np.full(torus.size, -1)
    summit_of[land] = [summit(cell) for cell in land.tolist()]
    return summit_of


def pull(torus: Torus, islands: Islands, levels: np.ndarray) -> np.ndarray:
    """(positions, islands): how much of a keyword each window draws from each island.

    Summed over a document's θ, this is the posterior of Eq. 8. A faint term that fades with
    distance sends a use that no island explains to the nearest.
    """
    owned = levels * (islands.of_cell == np.arange(len(islands))[:, None])
    drawn = np.rint(torus.window_means(owned.astype(np.float64)) * torus.area)
    nearness = [1 / (1 + squared_distances(torus, peak)) for peak in islands.peaks.tolist()]
    return np.ascontiguousarray(
        (drawn + np.reshape(nearness, drawn.shape) * ISLAND_RULES["nearness"]).T
    )
