"""Parting an island whose ends serve different documents. atlas/web/straits.js mirrors this file.

Two senses that lie side by side can share the keyword's cells, and so have one peak. Their
documents still reach those cells through windows on opposite sides.
"""

from itertools import combinations

import numpy as np

from ccgtool.data.rows import Rows
from ccgtool.data.torus import Torus
from ccgtool.tasks.geography import neighbours, place
from ccgtool.tasks.islands import RULES, Islands


def _slopes(torus: Torus, peak: int) -> list[np.ndarray]:
    """For each axis and each diagonal, how far along it each cell is from the peak."""
    sides = zip(np.indices(torus.grid), place(torus, peak), torus.grid, strict=True)
    gaps = [((at - origin + side // 2) % side - side // 2).ravel() for at, origin, side in sides]
    return gaps + [a + sign * b for a, b in combinations(gaps, 2) for sign in (1, -1)]


def _best_line(
    slopes: list[np.ndarray], middles: np.ndarray, draws: Rows
) -> tuple[np.ndarray, float] | None:
    """The cells beyond the line that best separates the documents, and the share drawn there.

    A line's purity is the variance of the documents' shares on one side, over the most it could be.
    """
    best, purest, rows = None, RULES["purity"], draws.entry_rows().astype(np.int64)
    for slope in slopes:
        along = slope[middles[draws.indices]]
        low, span = along.min(), np.ptp(along) + 1
        sums = np.bincount(rows * span + along - low, draws.data, len(draws) * span)
        sums = sums.reshape(-1, span).cumsum(axis=1)
        for line, below in enumerate(sums.T / sums[:, -1], start=low):
            share = below.mean()
            if min(share, 1 - share) < RULES["least_part"]:
                continue
            if (purity := below.var() / share / (1 - share)) > purest + 1e-9:
                purest = purity
                best = (slope > line, 1 - share) if line >= 0 else (slope <= line, share)
    return best


def _flood(torus: Torus, start: int, inside: np.ndarray) -> np.ndarray:
    reached, edge, beside = np.zeros_like(inside), np.array([start]), neighbours(torus)
    while len(edge):
        reached[edge] = True
        edge = np.unique(beside[edge])
        edge = edge[inside[edge] & ~reached[edge]]
    return reached


def parted(
    torus: Torus, cut: Islands, pull: np.ndarray, windows: Rows, owners: np.ndarray
) -> tuple[Islands, np.ndarray] | None:
    """The islands and their pull with one more island, or None if no island has two ends."""
    if torus.area == 1 or len(cut) >= RULES["most_islands"]:
        return None
    middle = np.ravel_multi_index([side // 2 for side in torus.window], torus.window)
    middles = torus.cells_of[:, middle]
    for island, peak in enumerate(cut.peaks.tolist()):
        own = windows.take(owners == island)
        drawn = own.data.astype(np.float64) ** 2 * np.floor(pull[own.indices, island])
        draws = Rows(own.indptr, own.indices, drawn, own.width).where(drawn > 0)
        draws = draws.take(draws.lengths > 0)
        if len(draws) < RULES["fewest_to_part"]:
            continue
        line, land = _best_line(_slopes(torus, peak), middles, draws), cut.of_cell == island
        if line is None or not (far := line[0] & land).any():
            continue
        # Cells that the line strands go to the part they touch, so that both stay connected.
        summit = int((cut.height * far).argmax())
        far = land & ~_flood(torus, peak, land & ~_flood(torus, summit, far))
        shares = np.append(cut.shares, cut.shares[island] * line[1])
        shares[island] -= shares[-1]
        pull = np.column_stack([pull, pull[:, island] * line[0][middles]])
        pull[:, island] -= pull[:, -1]
        of_cell = np.where(far, np.int32(len(cut)), cut.of_cell)
        return Islands(cut.height, of_cell, np.append(cut.peaks, summit), shares), pull
    return None
