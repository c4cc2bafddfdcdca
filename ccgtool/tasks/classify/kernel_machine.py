"""The paper's classifier: a support vector machine on a kernel, by scikit-learn."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from ccgtool.data.rows import Rows
from ccgtool.machine import require_memory
from ccgtool.similarity.features import products
from ccgtool.tasks.classify.linear import Block
from ccgtool.tasks.classify.supervised import blocks_of
from ccgtool.tasks.classify.views import KernelView, View

_CHOICES = 2.0, 0.5, 8.0, 32.0  # Of C. The earlier one wins a tie.
_ABSENT = -10  # The score of a class that had no training document.


@dataclass(frozen=True, eq=False)
class KernelMachine:
    """Each class against each other, on the mean of the inputs' kernels."""

    learnt: list[Any]
    trained_on: list[Block]
    machine: Any
    n_classes: int

    @classmethod
    def train(
        cls,
        views: Sequence[View],
        rows: np.ndarray,
        members: np.ndarray,
        masks: Sequence[np.ndarray],
    ) -> KernelMachine:
        """C is the one that does best on the rows of `masks`, when they are held out."""
        needed = (8 * len(views) + 16) * len(rows) ** 2
        remedy = "Give `ccg classify` the embedding or corpus instead, which needs far less."
        require_memory(needed, f"Learning from a kernel of {len(rows):,} documents", remedy)
        codes = members.argmax(axis=1)
        learnt = [view.learnt(rows, members.shape[1]) for view in views]
        blocks = blocks_of(views, learnt, rows)
        kernel = _mean_kernel(views, blocks, blocks)

        def hits(cost: float, mask: np.ndarray) -> int:
            machine = _fitted(kernel[np.ix_(~mask, ~mask)], codes[~mask], cost)
            return int((machine.predict(kernel[np.ix_(mask, ~mask)]) == codes[mask]).sum())

        masks = [mask for mask in masks if len(np.unique(codes[~mask])) > 1]
        cost = max(_CHOICES, key=lambda cost: sum(hits(cost, mask) for mask in masks))
        return cls(learnt, blocks, _fitted(kernel, codes, cost), members.shape[1])

    def scores(self, views: Sequence[View], rows: np.ndarray) -> np.ndarray:
        """(documents, classes): each class's worst margin against any other."""
        kernel = _mean_kernel(views, blocks_of(views, self.learnt, rows), self.trained_on)
        present = self.machine.classes_
        scores = np.full((len(rows), self.n_classes), _ABSENT, np.float32)
        scores[:, present] = np.inf
        margins = self.machine.decision_function(kernel)
        # With two classes alone, scikit-learn's sign favours the second.
        margins = margins.T if len(present) > 2 else [-margins]
        for (a, b), margin in zip(combinations(present, 2), margins, strict=True):
            scores[:, a] = np.minimum(scores[:, a], margin)
            scores[:, b] = np.minimum(scores[:, b], -margin)
        return scores


def _mean_kernel(
    views: Sequence[View], blocks: Sequence[Block], training: Sequence[Block]
) -> np.ndarray:
    def kernel(view: View, *sides: Block) -> Any:
        if isinstance(view, KernelView):
            return sides[0]
        return products(*(side.csr() if isinstance(side, Rows) else side for side in sides))

    return np.asarray(sum(map(kernel, views, blocks, training))) / np.float32(len(views))


def _fitted(kernel: np.ndarray, codes: np.ndarray, cost: float) -> Any:
    from sklearn.svm import SVC

    machine = SVC(C=cost, kernel="precomputed", decision_function_shape="ovo", max_iter=10**6)
    # Validation judges an early stop; and scikit-learn doubts labels with few members each.
    with warnings.catch_warnings(action="ignore"):
        return machine.fit(kernel, codes)
