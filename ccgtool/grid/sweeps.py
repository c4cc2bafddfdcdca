"""Steps of EM over a whole corpus that need not fit in memory, or on one machine."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any, Protocol

import numpy as np

from ccgtool.data.rows import Rows
from ccgtool.grid.counts import Counts, Rounding, added
from ccgtool.grid.em import Step


class Source(Protocol):
    """A corpus as weighted counts."""

    n_documents: int
    n_entries: int
    sample: Rows  # Documents drawn from the whole corpus; all of them if it is one file.
    frequencies: np.ndarray  # (words,): how many documents use each
    mass: np.ndarray  # (words,): the weighted totals
    raw_mass: np.ndarray  # (words,): the totals without damping

    def map_chunks(self, function: Callable[[Rows, int], Any]) -> Iterable[Any]:
        """`function(rows, number)` of each chunk, in order, maybe on other machines."""


def _shifted(rounding: Rounding, by: int) -> Rounding:
    """Rounding that favours other cells, so that its errors cancel instead of adding up."""
    return replace(rounding, phase=rounding.phase + by)


def _chunk_counts(step: Step, rows: Rows, number: int) -> tuple[Counts, float]:
    outcome = replace(step, rounding=_shifted(step.rounding, 97 * number))(rows)
    return outcome.counts, outcome.log_likelihood


def sweep(step: Step, source: Source, base: Rows | None = None) -> tuple[Counts, float]:
    """`base` plus the corpus's expected counts, and its log-likelihood for each token.

    The grid stays fixed on the way, so a corpus sorted by topic or date does no harm.
    """
    total, log_likelihood = base, 0.0
    for number, (counts, more) in enumerate(source.map_chunks(partial(_chunk_counts, step))):
        if total is not None:
            counts = added(total, counts.rows, _shifted(step.rounding, 89 * number + 1))
        total, log_likelihood = counts.rows, log_likelihood + more
    return counts, log_likelihood / source.mass.sum()
