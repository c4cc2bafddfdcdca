"""What is in a corpus: the grid's regions as topics, and each document's place among them."""

from dataclasses import dataclass

import numpy as np

from ccgtool.data.corpus import Corpus
from ccgtool.data.files import Shards, as_shards
from ccgtool.data.model import Model
from ccgtool.data.rows import Rows
from ccgtool.errors import CcgError
from ccgtool.tasks.groups import Groups, group
from ccgtool.tasks.regions import Regions, find_regions
from ccgtool.tasks.windows import Matcher, Progress, main_windows, theta_of

_BLOCK_ENTRIES = 2_000_000


@dataclass(frozen=True, eq=False)
class Topics:
    regions: Regions
    windows: Rows  # (documents, positions), from `main_windows`
    leading: np.ndarray  # (documents, 2): the main topic and the runner-up; -1 is none
    leading_shares: np.ndarray  # (documents, 2): how much of the document each has
    lengths: np.ndarray  # (documents,): the number of different words
    notes: list[str]  # What a reader should know of the input.
    groups: Groups | None = None
    group_shares: np.ndarray | None = None  # (groups, topics): each row sums to 1, or is empty

    def __repr__(self) -> str:
        return f"<Topics: {'; '.join(self.regions.names)}>"

    @property
    def main(self) -> np.ndarray:
        return self.leading[:, 0]

    @property
    def sizes(self) -> np.ndarray:
        """How many documents have each topic as their main one."""
        return np.bincount(self.main[self.main >= 0], minlength=len(self.regions))

    def examples(self, topic: int, count: int) -> np.ndarray:
        """The rows most given to a topic. Very short ones are pure by chance, and count less."""
        rows = np.flatnonzero(self.main == topic)
        if not len(rows):
            return rows
        weight = np.minimum(self.lengths[rows] / np.median(self.lengths[rows]), 1)
        scores = self.leading_shares[rows, 0] * weight
        # Equal scores mean copies of one document, and one of those will do.
        return rows[np.unique(-scores, return_index=True)[1][:count]]


def find_topics(
    model: Model,
    corpus: Corpus | Shards[Corpus],
    count: int | None = None,
    by: str | None = None,
    progress: Progress = lambda share: None,
) -> Topics:
    """Cut the first grid into `count` topics, and compare them across the column `by`."""
    shards, match, cells = as_shards(corpus), Matcher(model), []
    parts: list[Rows] = []
    lengths = []
    for shard in shards:
        cells += shard.column(by) if by is not None else []
        parts.append(
            main_windows(
                model, match(shard), lambda done: progress((len(parts) + done) / len(shards))
            )
        )
        lengths.append(shard.counts.lengths)
    windows = Rows.stack(parts)
    if not len(windows.data):
        raise CcgError(
            f"No document in {corpus.name} has a word that {model.name} knows. "
            "Check that the two belong together."
        )
    theta = theta_of(windows)
    regions = find_regions(model, theta, count)
    groups, group_shares = group(cells) if by is not None else None, None
    if groups:
        group_shares = regions.totals(group_densities(theta, groups, model))
    leading, shares = _leading(regions, theta)
    notes = match.notes + (groups.notes if groups else [])
    if unplaced := int((windows.lengths == 0).sum()):
        notes.append(f"{unplaced:,} unplaced, with no known word.")
    return Topics(
        regions, windows, leading, shares, np.concatenate(lengths), notes, groups, group_shares
    )


def group_densities(theta: Rows, groups: Groups, model: Model) -> np.ndarray:
    """(groups, cells): the mean cell usage Λ of each group's placed documents."""
    size, n_groups = theta.width, len(groups.names)
    bins = np.repeat(groups.of_document.astype(np.int64) * size, theta.lengths) + theta.indices
    sums = np.bincount(bins, theta.data, n_groups * size).reshape(n_groups, size)
    return model.torus.spread(sums / np.maximum(sums.sum(axis=1, keepdims=True), 1e-30))


def _leading(regions: Regions, theta: Rows) -> tuple[np.ndarray, np.ndarray]:
    leading = np.full((len(theta), 2), -1, np.int32)
    shares = np.zeros((len(theta), 2), np.float32)
    block = max(1, _BLOCK_ENTRIES // len(regions))
    for start in range(0, len(theta), block):
        rows = slice(start, start + block)
        usage = regions.usage(theta.take(rows))
        each = np.arange(len(usage))
        for rank in range(2):
            best = usage.argmax(axis=1)
            shares[rows, rank] = usage[each, best].clip(0, 1)
            leading[rows, rank] = np.where(usage[each, best] > 0, best, -1)
            usage[each, best] = 0
    return leading, shares
