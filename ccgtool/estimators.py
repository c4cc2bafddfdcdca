"""scikit-learn transformers that can stand in for LatentDirichletAllocation."""

from __future__ import annotations

from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cached_property
from math import isqrt, log
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from ccgtool.data.corpus import Corpus
from ccgtool.data.gate import checked_rows
from ccgtool.data.model import Model
from ccgtool.errors import CcgError, UsageError
from ccgtool.grid.completion import Completion, held_out
from ccgtool.grid.placing import embedding_of
from ccgtool.inputs import from_counts
from ccgtool.keywords import Size, checked
from ccgtool.machine import limit_threads, thread_count
from ccgtool.similarity.features import Measure, blocks, raw_features
from ccgtool.tasks.fit import fit

_MEASURES = {
    "roots": Measure("hellinger", "cells"),
    "cells": Measure("linear", "cells"),
    "windows": Measure("linear", "windows"),
}


class ComponentialCountingGrid(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A componential counting grid, which gives each document many windows.

    X is a matrix of counts (documents, words), sparse or dense, or a `ccgtool.Corpus`.

    Parameters
    ----------
    n_components : int, optional
        If neither `grid` nor `window` is given: this many cells and a window of one, which is LDA.
    grid, window : str, int or tuple of int, optional
        Such as "40x40", (40, 40) or 200. By default they suit the corpus.
    features : {"auto", "roots", "cells", "windows"}
        What `transform` returns: √Λ, whose rows have length 1 and suit linear classifiers; or Λ
        or θ, whose rows sum to 1. "auto" is "cells" if `n_components` sets the size, else "roots".
    ensemble, weighting, effort, alpha, beta, exact
        As in `ccgtool.fit`.
    steps : int, optional
        Steps of inference in `transform`. More give each document fewer, sharper windows.
    random_state : int, RandomState or None
        An int gives the model that `ccg fit --seed` gives.
    n_jobs : int, optional
        Threads; all cores by default. It never alters a result.

    Attributes
    ----------
    model_ : ccgtool.Model
        `ccgtool.save` writes it for the commands.
    components_ : array of shape (features, words)
        The word distribution behind each column of `transform`.
    """

    _kind = "ccg"

    def __init__(
        self,
        n_components: int | None = None,
        *,
        grid: Size | None = None,
        window: Size | None = None,
        features: str = "auto",
        ensemble: int | None = None,
        weighting: str | None = None,
        effort: str = "normal",
        alpha: float | str | None = None,
        beta: float | None = None,
        exact: bool = False,
        steps: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.grid = grid
        self.window = window
        self.features = features
        self.ensemble = ensemble
        self.weighting = weighting
        self.effort = effort
        self.alpha = alpha
        self.beta = beta
        self.exact = exact
        self.steps = steps
        self.random_state = random_state
        self.n_jobs = n_jobs

    @classmethod
    def from_model(cls, model: Model, **parameters: Any) -> Self:
        """A fitted estimator around a model, such as one from `ccgtool.load`."""
        if model.kind != cls._kind:
            other = "CountingGrid" if model.kind == "cg" else "ComponentialCountingGrid"
            raise UsageError(f"{model.name} is of kind {model.kind}. Use {other}.from_model.")
        own: dict[str, Any] = {"grid": model.torus.grid, "window": model.torus.window}
        own |= {"ensemble": len(model.grids), "weighting": model.weighting}
        return cls(**own | parameters)._holding(model)

    def fit(self, X: Any, y: Any = None, words: Any = None) -> Self:
        """`words` name the columns of a matrix, for the commands. `y` is never read."""
        return self._fit(X, words, None)

    def partial_fit(self, X: Any, y: Any = None, words: Any = None) -> Self:
        """Continue on more documents. The first call settles the size and layout of the grid."""
        return self._fit(X, words, getattr(self, "model_", None))

    def transform(self, X: Any) -> np.ndarray:
        """(documents, grids × cells), float32. A row with no known word is even, as in LDA."""
        check_is_fitted(self)
        measure = self._measure()
        with self._threads():
            embedding = embedding_of(
                self.model_, self._corpus(X), self.steps and checked("steps", self.steps)
            )
            found = np.empty(embedding.theta.shape, np.float32)
            for rows in blocks(embedding):
                found[rows] = raw_features(embedding, measure, rows)
        power = 0.5 if measure == _MEASURES["roots"] else 1
        found[~embedding.placed] = self.model_.torus.size**-power
        if embedding.n_grids > 1:
            found /= embedding.n_grids**power
        return found

    def score(self, X: Any, y: Any = None) -> float:
        """The log-likelihood of half of each document's tokens, given the other half."""
        completion = self._completion(X)
        return -completion.tokens * log(completion.perplexity or 1)

    def perplexity(self, X: Any) -> float:
        """exp(-score / tokens scored). It is optimistic on the documents that were fitted."""
        if (perplexity := self._completion(X).perplexity) is None:
            raise CcgError("No document has enough known words to split in two. Give longer ones.")
        return perplexity

    @cached_property
    def components_(self) -> np.ndarray:
        check_is_fitted(self)
        words = np.arange(self.model_.vocabulary.size)
        tables = [grid.pi_of(words) for grid in self.model_.grids]
        if self._measure().of == "windows":
            tables = list(map(self.model_.torus.window_means, tables))
        return np.concatenate([table.T for table in tables])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def _fit(self, X: Any, words: Any, init: Model | None) -> Self:
        self._measure()  # Refuse a wrong `features` before the work.
        grid, window = self._sizes()
        corpus, seed = self._corpus(X, words, reset=init is None), self.random_state
        if init is not None and not len(corpus.counts.data):
            return self
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31)
        with self._threads():
            model = fit(
                corpus, grid, window, kind=self._kind, ensemble=self.ensemble,
                weighting=self.weighting, effort=self.effort, alpha=self.alpha, beta=self.beta,
                exact=self.exact, seed=int(seed), init=init,
            )  # fmt: skip
        return self._holding(model)

    def _holding(self, model: Model) -> Self:
        self.model_, self.n_features_in_ = model, model.vocabulary.size
        self._n_features_out = len(model.grids) * model.torus.size
        self.__dict__.pop("components_", None)
        return self

    def _is_sized_as_lda(self) -> bool:
        return self.n_components is not None and self.grid is None and self.window is None

    def _sizes(self) -> tuple[Size | None, Size | None]:
        if not self._is_sized_as_lda():
            return self.grid, self.window
        if not isinstance(count := self.n_components, int | np.integer) or count < 1:
            raise UsageError(f"n_components cannot be {count!r}. Give a whole number from 1.")
        # As square as can be, so that the model has a map.
        height = max(side for side in range(1, isqrt(count) + 1) if count % side == 0)
        return (height, count // height), (1, 1)

    def _measure(self) -> Measure:
        choices = {"auto": _MEASURES["cells" if self._is_sized_as_lda() else "roots"], **_MEASURES}
        if self.features not in choices:
            raise UsageError(
                f"features cannot be {self.features!r}. Choose from: {', '.join(choices)}."
            )
        return choices[self.features]

    def _threads(self) -> AbstractContextManager[None]:
        """As in joblib, -1 is all cores and -2 all but one."""
        count = self.n_jobs or -1
        return limit_threads(count if count > 0 else max(thread_count() + 1 + count, 1))

    def _corpus(self, X: Any, words: Any = None, reset: bool = False) -> Corpus:
        if isinstance(X, Corpus):
            if reset:
                self.__dict__.pop("feature_names_in_", None)
            return X
        if issparse(X) and X.ndim == 2:
            X = checked_rows(X, "The matrix").csr()  # scikit-learn trusts its indices too.
        counts = validate_data(self, X, reset=reset, accept_sparse="csr")
        check_non_negative(counts, type(self).__name__)
        if reset and words is None:
            words = getattr(self, "feature_names_in_", None)
        return from_counts(counts, words)

    def _completion(self, X: Any) -> Completion:
        check_is_fitted(self)
        # A model that remembers no training row scores every row. The halves never vary, so that
        # all the candidates of a search predict the same tokens.
        forgetful = replace(self.model_, row_hashes=self.model_.row_hashes[:0])
        with self._threads():
            return held_out(forgetful, self._corpus(X))


class CountingGrid(ComponentialCountingGrid):
    """The plain counting grid, which gives each document one window.

    It has the parameters of `ComponentialCountingGrid`. Its θ is the posterior over positions.
    """

    _kind = "cg"
