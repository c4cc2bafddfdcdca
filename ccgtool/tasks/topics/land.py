"""Painting topics onto the first grid: each cell goes to the topic that uses it most."""

import numpy as np

from ccgtool.data.bundles import Bundles
from ccgtool.data.model import Model
from ccgtool.data.rows import Rows
from ccgtool.data.vectors import directions
from ccgtool.similarity.algebra import Sparse

STEPS = 3  # Of EM, with each topic's words taken as one long document.
BALANCING_ROUNDS = 20
LEAST_LAND = 0.5  # A topic has at least about this part of the land that its size would give it.


def as_seen_by_grids(model: Model, bundles: Bundles) -> Rows:
    """The bundles' words, after any meaning words."""
    if model.meaning is None or bundles.meanings is None:
        return bundles.words
    near = model.meaning.words_near(directions(bundles.meanings.astype(np.float32)))
    # TF-IDF at length 1 adds up to about the root of the number of words.
    length = bundles.having.sum() / bundles.sizes.sum() or 1
    return Rows.side_by_side([near.scaled(bundles.sizes / length**0.5), bundles.words])


def cell_use(model: Model, totals: np.ndarray) -> np.ndarray:
    """(topics, cells): each topic's cell usage, from its (words, topics) totals."""
    grid, torus = model.whole_grids[0], model.torus
    pi = Sparse(grid.pi_above_background().take(slice(0, len(totals))))
    background = grid.background[: len(totals), None] / grid.totals.mean()
    usage = np.full((totals.shape[1], torus.size), 1 / torus.size, np.float32)
    theta = usage
    for _ in range(STEPS):
        ratios = totals / (pi @ usage.T + background)
        theta = theta * torus.window_means((pi.T @ ratios).T) + np.float32(1e-12)
        theta /= theta.sum(axis=1, keepdims=True)
        usage = torus.spread(theta)
    return usage


def painted(usage: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """(cells,): the topic of each. Every topic gets some, if there are cells enough."""
    count, n_cells = usage.shape
    claims = usage * sizes[:, None]
    due = LEAST_LAND * n_cells * sizes / sizes.sum()
    for _ in range(BALANCING_ROUNDS):
        owners = claims.argmax(axis=0)
        is_short = np.bincount(owners, minlength=count) < due
        claims[is_short] *= 1.15
    for topic in np.setdiff1d(np.arange(count), owners):
        can_spare = np.bincount(owners)[owners] > 1
        if can_spare.any():
            owners[(can_spare * (usage[topic] + 1e-30)).argmax()] = topic
    return owners
