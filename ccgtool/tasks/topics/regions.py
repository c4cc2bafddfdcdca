"""Cutting a grid into connected regions of cells that the same documents use."""

import heapq
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from ccgtool.data.model import Model
from ccgtool.data.rows import Rows
from ccgtool.data.torus import Torus, neighbours
from ccgtool.data.vocabulary import telling_words
from ccgtool.errors import UsageError
from ccgtool.similarity.features import main_directions

_SAMPLE_ENTRIES = 12_000_000  # Documents × cells: bounds the one dense matrix.
_MOST_UNORDERED_CELLS = 512
_MOST_REGIONS = 1000


@dataclass(frozen=True, eq=False)
class Regions:
    """A partition of the first grid's cells, the largest share of the documents first."""

    torus: Torus
    of_cell: np.ndarray  # (cells,): the region of each cell
    density: np.ndarray  # (cells,): the mean cell usage Λ of the placed documents
    words: list[list[str]]  # For each region, the most telling first.

    def __len__(self) -> int:
        return len(self.words)

    @property
    def names(self) -> list[str]:
        return [", ".join(words[:3]) for words in self.words]

    @property
    def shares(self) -> np.ndarray:
        return np.bincount(self.of_cell, self.density, len(self))

    @cached_property
    def _of_window(self) -> np.ndarray:
        """(positions, regions): the part of each window that lies in each region."""
        members = (self.of_cell == np.arange(len(self))[:, None]).astype(np.float32)
        return np.ascontiguousarray(self.torus.window_means(members).T)

    def usage(self, theta: Rows) -> np.ndarray:
        """(documents, regions): how much of each document's Λ lies in each region."""
        return theta.csr() @ self._of_window

    def totals(self, by_cell: np.ndarray) -> np.ndarray:
        """(rows, cells) to (rows, regions), by adding."""
        return np.array([np.bincount(self.of_cell, row, len(self)) for row in by_cell])


def find_regions(model: Model, theta: Rows, count: int | None = None) -> Regions:
    """Cut the first grid into `count` named regions, given documents' θ on that grid."""
    torus = model.torus
    placed = np.flatnonzero(theta.lengths)
    count = usual_count(torus, len(placed)) if count is None else count
    if not 1 <= count <= (most := min(torus.size, _MOST_REGIONS)):
        raise UsageError(f"{model.name} can be cut into 1 to {most:,} topics. Change `--count`.")
    density = cell_density(torus, theta)
    clusters = _merge(_features(torus, theta, placed, count), density, _borders(torus), count)
    by_share = np.argsort(-np.bincount(clusters, density), kind="stable")
    of_cell = np.argsort(by_share)[clusters].astype(np.int32)
    return Regions(torus, of_cell, density, _words(model, of_cell, density))


def cell_density(torus: Torus, theta: Rows) -> np.ndarray:
    """(cells,): the documents' cell usage Λ, summed and scaled to a total of 1."""
    usage = torus.spread(theta.column_sums())
    return usage / (usage.sum() or 1)


def usual_count(torus: Torus, n_documents: int) -> int:
    """Few enough topics to read at a glance. The cells of LDA are topics already."""
    if torus.area == 1 and torus.size <= _MOST_UNORDERED_CELLS:
        return torus.size
    wanted = min(2.4 * torus.capacity**0.5, 0.7 * n_documents**0.5, 36)
    return min(torus.size, max(2, round(wanted)))


def _features(torus: Torus, theta: Rows, placed: np.ndarray, count: int) -> np.ndarray:
    """(cells, features): unit vectors that are close for cells used by the same documents."""
    random = np.random.default_rng(0)
    sample = random.permutation(placed)[: max(200, _SAMPLE_ENTRIES // torus.size)]
    usage = np.sqrt(torus.spread(theta.take(sample).dense()))
    usage /= np.linalg.norm(usage, axis=0) + 1e-9
    # The leading singular vectors. The first is common to all cells.
    basis = main_directions(usage, min(64, count + 12), random, passes=4)
    left, strengths, _ = np.linalg.svd(usage @ basis, full_matrices=False)
    features = usage.T @ (left * strengths)[:, 1:]
    return features / (np.linalg.norm(features, axis=1, keepdims=True) + 1e-9)


def _borders(torus: Torus) -> list[tuple[int, int]]:
    """The pairs of cells that may join. Under a 1x1 window, lying side by side means nothing."""
    if torus.area == 1 and torus.size <= _MOST_UNORDERED_CELLS:
        return list(combinations(range(torus.size), 2))
    beside = neighbours(torus).tolist()
    return sorted(
        {(cell, other) for cell, row in enumerate(beside) for other in row if cell < other}
    )


def _merge(
    features: np.ndarray, density: np.ndarray, borders: list[tuple[int, int]], count: int
) -> np.ndarray:
    """Ward's clustering, weighted by density, in which only clusters with a border may join."""
    size = len(density)
    centres = list(features.astype(np.float64))
    weights = (density + 0.01 / size).tolist()
    beside: dict[int, set[int]] = {cell: set() for cell in range(size)}
    for a, b in borders:
        beside[a].add(b)
        beside[b].add(a)

    def offer(a: int, b: int) -> tuple[float, int, int]:
        gap = centres[a] - centres[b]
        return float(gap @ gap) * weights[a] * weights[b] / (weights[a] + weights[b]), a, b

    offers = sorted(offer(a, b) for a, b in borders)
    parent = np.arange(2 * size)
    while len(beside) > count:
        _, a, b = heapq.heappop(offers)
        if a not in beside or b not in beside:
            continue
        parent[a] = parent[b] = joined = len(centres)
        weights.append(weights[a] + weights[b])
        centres.append((centres[a] * weights[a] + centres[b] * weights[b]) / weights[joined])
        beside[joined] = (beside.pop(a) | beside.pop(b)) - {a, b}
        for other in beside[joined]:
            beside[other] = beside[other] - {a, b} | {joined}
            heapq.heappush(offers, offer(other, joined))
    for cluster in reversed(range(len(centres))):
        parent[cluster] = parent[parent[cluster]]
    return np.unique(parent[:size], return_inverse=True)[1]


def _words(model: Model, of_cell: np.ndarray, density: np.ndarray) -> list[list[str]]:
    """Each region's words, by their part in its divergence from the whole grid."""
    pi = model.grids[0].pi_above_background()
    uses = pi.data * (density[pi.indices] + 1e-3 / len(density))
    overall = pi.sum_entries(uses) / (uses.sum() or 1)
    order = np.argsort(of_cell[pi.indices], kind="stable")
    sizes = np.bincount(of_cell[pi.indices], minlength=of_cell.max() + 1)
    entry_words, named = pi.entry_rows(), []
    for entries in np.split(order, np.cumsum(sizes)[:-1]):
        here = np.bincount(entry_words[entries], uses[entries], len(pi)) / (
            uses[entries].sum() or 1
        )
        scores = here * np.log1p(here / (overall + 1e-12)) * np.sqrt(model.idf)
        named.append(telling_words(scores, model.vocabulary.names))
    return named
