"""What is in a corpus: the grid's regions as topics, and each document's place among them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ccgtool.data.archive import pack_json
from ccgtool.data.corpus import Corpus, Coverage
from ccgtool.data.files import Shards
from ccgtool.data.groups import Groups, group
from ccgtool.data.model import Model
from ccgtool.data.rows import Rows
from ccgtool.data.sheets import Sheet, Tabular, with_own_columns
from ccgtool.data.snippets import Example, examples_of
from ccgtool.grid.placing import main_windows, theta_of
from ccgtool.inputs import CorpusLike, ModelLike, corpus_of, model_of
from ccgtool.keywords import public, whole
from ccgtool.reporting import counted, note
from ccgtool.tasks.topics.regions import Regions, find_regions

_BLOCK_ENTRIES = 2_000_000


class Topic(NamedTuple):
    topic: int  # From 1.
    name: str
    words: list[str]
    share: float
    n_documents: int
    examples: list[Example]
    by: dict[str, float] | None  # Its share in each group.


@dataclass(frozen=True, eq=False)
class Topics(Tabular):
    """Going through it gives each `Topic`, and `sheet()` each document's row."""

    corpus: Shards[Corpus]
    regions: Regions
    windows: Rows  # (documents, positions), from `main_windows`
    leading: np.ndarray  # (documents, 2): the main topic and the runner-up; -1 is none
    leading_shares: np.ndarray  # (documents, 2): how much of the document each has
    lengths: np.ndarray  # (documents,): the number of different words
    top: int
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

    def __iter__(self) -> Iterator[Topic]:
        regions = self.regions
        rows = [self.examples(topic, self.top) for topic in range(len(regions))]
        shown = examples_of(self.corpus, rows, [words[:3] for words in regions.words])
        for topic, name in enumerate(regions.names):
            by = None
            if self.groups and self.group_shares is not None:
                by = dict(zip(self.groups.names, self.group_shares[:, topic].tolist(), strict=True))
            share = float(regions.shares[topic])
            yield Topic(
                topic + 1,
                name,
                regions.words[topic],
                share,
                int(self.sizes[topic]),
                shown[topic],
                by,
            )

    def sheet(self) -> Sheet:
        names = self.regions.names

        def cells(topic: int, share: float) -> list[Any]:
            return [topic + 1, names[topic], round(share, 4)] if topic >= 0 else [None, "", None]

        pairs = zip(self.leading.tolist(), self.leading_shares.tolist(), strict=True)
        rows = (
            [*cells(topics[0], shares[0]), *cells(topics[1], shares[1])] for topics, shares in pairs
        )
        columns = [
            f"{rank}{part}" for rank in ("topic", "runner_up") for part in ("", "_name", "_share")
        ]
        return with_own_columns(self.corpus, Sheet(columns, rows))

    def arrays(self) -> dict[str, Any]:
        """Topics are numbered from 1, as in the table; 0 is none."""
        return {
            "topic_of_cell": self.regions.of_cell.reshape(self.regions.torus.grid) + 1,
            "shares": self.regions.shares,
            "words": pack_json(self.regions.words),
            "ids": pack_json(self.corpus.documents().ids),
            "topic": self.leading[:, 0] + 1,
            "topic_share": self.leading_shares[:, 0],
            "runner_up": self.leading[:, 1] + 1,
            "runner_up_share": self.leading_shares[:, 1],
        }


@public(top=whole(0))
def find_topics(
    model: ModelLike,
    corpus: CorpusLike,
    count: int | None = None,
    by: str | None = None,
    *,
    top: int = 2,
) -> Topics:
    """Cut the first grid into `count` topics, and compare them across the column `by`."""
    model = model_of(model)
    shards = corpus_of(corpus, model)
    cells: list[str] = []
    parts = []
    lengths = []
    coverage = Coverage()
    for shard in shards:
        cells += shard.column(by) if by is not None else []
        parts.append(main_windows(model, shard))
        lengths.append(shard.counts.lengths)
        coverage += Coverage.of(shard)
    coverage.require_known_words(shards.name, model.name)
    windows = Rows.stack(parts)
    theta = theta_of(windows)
    regions = find_regions(model, theta, count)
    note(f"{counted(len(regions), 'topic')} in {counted(len(theta), 'document')}.")
    coverage.note()
    groups = group(cells, by) if by is not None else None
    group_shares = regions.totals(group_densities(theta, groups, model)) if groups else None
    leading, shares = _leading(regions, theta)
    return Topics(
        shards,
        regions,
        windows,
        leading,
        shares,
        np.concatenate(lengths),
        top,
        groups,
        group_shares,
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
