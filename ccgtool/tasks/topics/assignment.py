"""Each document's topics."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from ccgtool.data.corpus import Corpus, Coverage
from ccgtool.data.files import Shards
from ccgtool.data.rows import Rows
from ccgtool.reporting import counted, note, progress
from ccgtool.similarity.algebra import Sparse
from ccgtool.tasks.topics.outline import Outline
from ccgtool.tasks.topics.scoring import LEAST_SHARE

_BLOCK_ENTRIES = 4_000_000


@dataclass(frozen=True, eq=False)
class Assignment:
    """Every array has a row for each document."""

    leaves: np.ndarray  # Its leaf of the outline; -1 if it fits none.
    leading: np.ndarray  # (documents, 2): its main topic and the runner-up; -1 is none
    leading_shares: np.ndarray  # (documents, 2)
    shares: Rows  # (documents, topics): each row sums to 1, or is empty if it has no topic
    typicality: np.ndarray
    coverage: Coverage

    @classmethod
    def of(cls, outline: Outline, shards: Shards[Corpus]) -> Assignment:
        parts = []
        coverage = Coverage()
        block = _BLOCK_ENTRIES // len(outline.bundles if outline.model.meaning else outline.leaves)
        for done, shard in enumerate(shards, start=1):
            coverage += Coverage.of(shard)
            for start in range(0, len(shard), block):
                parts.append(_assigned(outline, shard.take(slice(start, start + block))))
            progress(done / len(shards))
        coverage.require_known_words(shards.name, outline.model.name)
        leaves, leading, leading_shares, shares, typicality = zip(*parts, strict=True)
        return cls(
            np.concatenate(leaves),
            np.concatenate(leading),
            np.concatenate(leading_shares),
            Rows.stack(shares),
            np.concatenate(typicality),
            coverage,
        )

    @property
    def n_unfitting(self) -> int:
        """Documents that have a known word, and resemble no topic."""
        return int((self.leaves < 0).sum()) - self.coverage.unplaced

    def note(self) -> None:
        self.coverage.note()
        if self.n_unfitting:
            note(f"{counted(self.n_unfitting, 'document')} with no topic, as none resembles them.")
        if aside := int(((self.leaves >= 0) & (self.leading[:, 0] < 0)).sum()):
            note(f"{counted(aside, 'document')} in topics that are set aside.")

    def most_typical(self, among: np.ndarray, count: int) -> np.ndarray:
        """The rows of a mask, the most typical first. Copies score alike, and one will do."""
        rows = np.flatnonzero(among)
        return rows[np.unique(-self.typicality[rows], return_index=True)[1][:count]]


def _assigned(outline: Outline, corpus: Corpus) -> tuple[Any, ...]:
    leaves, fit, by_leaf = outline.placed(corpus)
    count = len(outline)
    main = np.append(outline.topic_of_leaf, count)[leaves]
    main[main == count] = -1
    shares = (
        by_leaf
        if count == by_leaf.shape[1]
        else (Sparse.of_members(outline.topic_of_leaf, count + 1) @ by_leaf.T).T[:, :count]
    )
    shares = shares * (main >= 0)[:, None]
    each = np.arange(len(corpus))
    is_main = np.arange(count) == main[:, None]
    shares[(shares < LEAST_SHARE) & ~is_main] = 0
    shares /= shares.sum(axis=1, keepdims=True).clip(min=1e-30)
    others = np.where(is_main, 0, shares)
    runner_up = np.where(others.any(axis=1), others.argmax(axis=1), -1)
    leading_shares = np.column_stack([shares[each, main], others.max(axis=1)])
    kept = Rows.of_dense(shares)
    # A very short document is pure by chance, and a long one makes a poor example.
    usual = outline.bundles.having.sum() / outline.bundles.sizes.sum() or 1
    length = np.maximum(corpus.counts.lengths, 1) / usual
    typicality = fit * leading_shares[:, 0] * np.minimum(length, 1 / length) ** 0.5
    return (
        leaves,
        np.column_stack([main, runner_up]).astype(np.int32),
        leading_shares,
        kept,
        typicality,
    )
