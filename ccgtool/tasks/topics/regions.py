"""Topics as lands on the first grid."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ccgtool.data.rows import Rows
from ccgtool.data.torus import Torus
from ccgtool.similarity.algebra import Sparse
from ccgtool.tasks.topics.outline import Outline


@dataclass(frozen=True, eq=False)
class Regions:
    outline: Outline
    shares: np.ndarray  # (topics,): each one's part of the average document that has a topic

    def __len__(self) -> int:
        return len(self.outline)

    @property
    def torus(self) -> Torus:
        return self.outline.model.torus

    @property
    def names(self) -> list[str]:
        return self.outline.names

    @property
    def words(self) -> list[list[str]]:
        """For each topic, the most telling first."""
        return self.outline.words

    @cached_property
    def of_cell(self) -> np.ndarray:
        """(cells,): the topic of each cell, or -1 where that is set aside."""
        topics = self.outline.topic_of_leaf[self.outline.leaf_of_cell]
        return np.where(topics < len(self), topics, -1).astype(np.int32)

    def usage(self, theta: Rows) -> np.ndarray:
        """(documents, topics): how much of each document's Λ lies in each topic's land."""
        members = (self.of_cell == np.arange(len(self))[:, None]).astype(np.float32)
        return Sparse(theta) @ self.torus.window_means(members).T
