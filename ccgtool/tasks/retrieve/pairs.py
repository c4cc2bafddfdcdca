"""How well each query finds its own target, as in the paper's Fig. 3c."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ccgtool.data.matching import match_documents
from ccgtool.data.sheets import Sheet, Tabular
from ccgtool.errors import CcgError
from ccgtool.inputs import Given, opened
from ccgtool.keywords import public
from ccgtool.loops import TIE
from ccgtool.machine import in_parallel
from ccgtool.reporting import counted, note, progress
from ccgtool.similarity.features import BLOCK, Matrix, Measure, Vectorized, blocks
from ccgtool.tasks.retrieve.targets import Targets


@dataclass(frozen=True, eq=False)
class PairRanks(Tabular):
    """Where each query's own target came among all targets. Ties take their mean rank."""

    ranks: np.ndarray  # (queries,), from 1
    n_unplaced: int  # Pairs with no known word on one side or both.

    @property
    def auc(self) -> float:
        """The area under the error curve, in percent: 0 is perfect and 50 is chance."""
        return float(100 * (self.ranks.mean() - 1) / (len(self.ranks) - 1))

    @property
    def median_rank(self) -> float:
        return float(np.median(self.ranks))

    def recall_at(self, count: int) -> float:
        return float((self.ranks <= count).mean())

    def error_curve(self) -> tuple[np.ndarray, np.ndarray]:
        """Fig. 3c: shares of the list inspected, and of queries whose target is still unseen."""
        count = len(self.ranks)
        inspected = np.arange(count + 1)
        found = np.searchsorted(np.sort(self.ranks), inspected, side="right")
        return inspected / count, 1 - found / count

    @property
    def figures(self) -> dict[str, float]:
        return {
            "auc": self.auc,
            "recall_at_1": self.recall_at(1),
            "recall_at_10": self.recall_at(10),
            "median_rank": self.median_rank,
            "n_pairs": len(self.ranks),
            "n_unplaced": self.n_unplaced,
        }

    def sheet(self) -> Sheet:
        return Sheet(["inspected", "error"], np.column_stack(self.error_curve()).tolist())

    def arrays(self) -> dict[str, Any]:
        return {**self.sheet().arrays(), "ranks": self.ranks, **self.figures}


@public()
def rank_pairs(
    queries: Given, targets: Given, *, similarity: str = "centred", of: str = "cells"
) -> PairRanks:
    """How well each query finds its own target. Pairs are matched by id, or else by row."""
    asking, among = (opened(each, "embedding", "corpus") for each in (queries, targets))
    asking, side = Targets.facing(asking, among, Measure(similarity, of))
    partners = match_documents(
        asking.documents(), side.documents, asking.name, among.name, as_pairs=True
    )
    if len(partners) < 2:
        raise CcgError(f"{asking.name} has only one pair, which cannot be ranked. Give more.")
    ranks = []
    n_unplaced = 0
    for start, part in side.asked_by(asking):
        for run in blocks(part, 2 * BLOCK):
            found, lost = _ranks(part.take(run), side, partners[start:][run])
            ranks.append(found)
            n_unplaced += lost
            progress((start + run.stop) / len(partners))
    remark = f", {n_unplaced:,} of them with an unplaced side" if n_unplaced else ""
    note(f"{counted(len(partners), 'pair')}{remark}. An area of 0 is perfect and 50 is chance.")
    return PairRanks(np.concatenate(ranks), n_unplaced)


def _ranks(block: Vectorized, side: Targets, partners: np.ndarray) -> tuple[np.ndarray, int]:
    space = side.space
    queries = space.of_queries.features(block)

    def scores_of(asking: Matrix, targets: Vectorized) -> np.ndarray:
        scores = space.comparer(space.features(targets))(asking)
        scores[:, ~targets.placed] = -np.inf
        return scores

    own = np.empty(len(block), np.float32)
    for start, part in side:
        rows = np.flatnonzero((partners >= start) & (partners < start + len(part)))
        for some in np.array_split(rows, len(rows) // 128 + 1) if len(rows) else ():
            own[some] = scores_of(queries[some], part.take(partners[some] - start)).diagonal()
    margin = 2 * TIE * np.abs(np.nan_to_num(own, neginf=0)).clip(min=space.centre is not None)

    def twice_ahead(part: Vectorized, run: slice) -> np.ndarray:
        scores = scores_of(queries, part.take(run))
        above = np.count_nonzero(scores > (own + margin)[:, None], axis=1)
        return above + np.count_nonzero(scores >= (own - margin)[:, None], axis=1)

    ahead = sum(sum(in_parallel(partial(twice_ahead, part), blocks(part))) for _, part in side)
    ranks = np.maximum((ahead + 1) / 2, 1)
    ranks[~block.placed] = (len(side.documents) + 1) / 2  # To it, all targets tie.
    return ranks, int((~block.placed | np.isinf(own)).sum())
