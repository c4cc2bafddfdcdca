"""scikit-learn's support vector machines, on several inputs that each have a strength.

A strength is an input's weight in the blend times the machine's C, so one search settles both.
"""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np

from ccgtool.similarity.features import Matrix

ABSENT = -1e3  # The score of a class that had no training document.
# Each loss, and the C at which a strength means about the same for both. The plain hinge is better
# where some labels are wrong, and the squared one where many classes overlap.
LOSSES = {"hinge": 1.5, "squared_hinge": 1.0}
_KERNEL_C = 2.0


@cache
def _solver_thread() -> ThreadPoolExecutor:
    # liblinear draws from one global generator, so fits must not overlap; and off the main thread
    # they leave it free for Ctrl-C.
    return ThreadPoolExecutor(1, "ccg-svm")


os.register_at_fork(after_in_child=_solver_thread.cache_clear)


def solved(fit: Callable[[], Any]) -> Any:
    """The result of a long call into scikit-learn."""
    from sklearn.exceptions import ConvergenceWarning

    with warnings.catch_warnings():
        # Validation judges an early stop like any other setting; scikit-learn also doubts labels
        # that have few members each, which is the very case we serve.
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        return _solver_thread().submit(fit).result()


@dataclass(frozen=True, eq=False)
class LinearMachine:
    """One class against the rest, in time and memory that grow linearly with the documents."""

    weights: list[np.ndarray]  # For each input, (features, classes).
    offsets: np.ndarray  # (classes,)

    @classmethod
    def fit(
        cls,
        inputs: Sequence[Matrix],
        strengths: np.ndarray,
        codes: np.ndarray,
        n_classes: int,
        loss: str = "squared_hinge",
    ) -> LinearMachine:
        from scipy.sparse import hstack
        from sklearn.svm import LinearSVC

        roots, present = np.sqrt(strengths), np.unique(codes)
        widths = [matrix.shape[1] for matrix in inputs]
        weights = np.zeros((sum(widths), n_classes), np.float32)
        offsets = np.full(n_classes, ABSENT, np.float32)
        offsets[present] = 0
        if len(present) > 1:
            scaled = [matrix * root for matrix, root in zip(inputs, roots, strict=True)]
            if all(isinstance(matrix, np.ndarray) for matrix in scaled):
                joined = np.hstack(scaled)
            else:
                joined = hstack(list(map(_sparse, scaled)), format="csr")
            del scaled
            # 0.1 is liblinear's own tolerance for this solver.
            machine = LinearSVC(
                loss=loss, C=LOSSES[loss], dual=True, tol=0.1, max_iter=200, random_state=0
            )
            solved(lambda: machine.fit(joined, codes))
            signs = np.array([-1, 1]) if len(present) == 2 else 1
            weights[:, present] = machine.coef_.T * signs
            offsets[present] = machine.intercept_ * signs
        parts = np.split(weights, np.cumsum(widths)[:-1])
        return cls([part * float(root) for part, root in zip(parts, roots, strict=True)], offsets)

    def scores(self, inputs: Sequence[Matrix]) -> np.ndarray:
        """(documents, classes)"""
        pairs = zip(inputs, self.weights, strict=True)
        return sum(matrix @ weights for matrix, weights in pairs) + self.offsets


def _sparse(matrix: Matrix) -> Matrix:
    """Dense rows as full sparse ones, without SciPy's slow search for zeros."""
    from scipy.sparse import csr_array

    if not isinstance(matrix, np.ndarray):
        return matrix
    height, width = matrix.shape
    columns = np.tile(np.arange(width, dtype=np.int32), height)
    starts = np.arange(0, matrix.size + 1, width, dtype=np.int32)
    return csr_array((matrix.ravel(), columns, starts), shape=matrix.shape)


@dataclass(frozen=True, eq=False)
class KernelMachine:
    """Each class against each other. Inputs are kernels between documents and the training ones."""

    machine: Any
    strengths: np.ndarray
    present: np.ndarray
    n_classes: int

    @classmethod
    def fit(
        cls, inputs: Sequence[Matrix], strengths: np.ndarray, codes: np.ndarray, n_classes: int
    ) -> KernelMachine:
        from sklearn.svm import SVC

        machine = SVC(
            C=_KERNEL_C, kernel="precomputed", decision_function_shape="ovo", max_iter=10**6
        )
        if len(present := np.unique(codes)) > 1:
            solved(lambda: machine.fit(_blend(inputs, strengths), codes))
        return cls(machine, strengths, present, n_classes)

    def scores(self, inputs: Sequence[Matrix]) -> np.ndarray:
        """(documents, classes): each class's worst margin against any other."""
        scores = np.full((len(inputs[0]), self.n_classes), ABSENT, np.float32)
        scores[:, self.present] = -ABSENT
        if len(self.present) > 1:
            blend = _blend(inputs, self.strengths)
            margins = solved(lambda: self.machine.decision_function(blend))
            # With two classes alone, scikit-learn's sign favours the second.
            margins = margins.T if len(self.present) > 2 else [-margins]
            for (a, b), margin in zip(combinations(self.present, 2), margins, strict=True):
                scores[:, a] = np.minimum(scores[:, a], margin)
                scores[:, b] = np.minimum(scores[:, b], -margin)
        return scores


def _blend(kernels: Sequence[np.ndarray], strengths: np.ndarray) -> np.ndarray:
    total = kernels[0] * strengths[0]
    for kernel, strength in zip(kernels[1:], strengths[1:], strict=True):
        total += kernel * strength
    return total
