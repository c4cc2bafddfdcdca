"""Each item's share of each group, and its average of a number."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from ccgtool.comparing.contrasts import Contrasts, Difference, Estimate
from ccgtool.comparing.question import Axis


class Items(NamedTuple):
    """The topics or labels that are compared."""

    ids: Sequence[int | str]
    names: Sequence[str]
    noun: str = "topic"  # The key of an id in JSON, and its column in tables.
    unit: str = "document"  # What a row is.


@dataclass(frozen=True, eq=False)
class Evidence:
    """The rows that count towards shares."""

    rows: np.ndarray  # Their places among all rows.
    values: Any  # (rows, items), sparse
    families: np.ndarray

    def take(self, rows: np.ndarray) -> Evidence:
        return Evidence(self.rows[rows], self.values[rows], self.families[rows])

    def members(self, axis: Axis) -> Any:
        return axis.members.take(self.rows).csr()

    def contrasts(self, members: Any) -> Contrasts:
        return Contrasts(self.values, members, self.families)

    def series(self, axes: Sequence[Axis]) -> Iterator[Evidence]:
        """Each group of the first of two axes, or else the whole."""
        if len(axes) < 2:
            yield self
            return
        members = self.members(axes[0]).tocsc()
        for rows in np.split(members.indices, members.indptr[1:-1]):
            yield self.take(rows)

    def overall(self) -> Estimate:
        """(items,)"""
        shares = self.contrasts(np.ones((len(self.rows), 1))).shares()
        return Estimate(*(each[0] for each in shares))


@dataclass(frozen=True, eq=False)
class Breakdown:
    """Shares by one axis, in one series or in one for each group of another axis."""

    axes: Sequence[Axis]
    shares: Estimate  # (series, groups, items), with NaN for a gap
    counts: np.ndarray  # (series, groups): the rows that the shares are of
    sizes: np.ndarray  # (series, groups): all rows

    @classmethod
    def of(cls, evidence: Evidence, axes: Sequence[Axis]) -> Breakdown:
        parts = [part.contrasts(part.members(axes[-1])) for part in evidence.series(axes)]
        shares = Estimate(*np.stack([part.shares() for part in parts], axis=1))
        counts = np.stack([part.own.n[:, 0] for part in parts]).astype(int)
        if len(axes) < 2:
            return cls(axes, shares, counts, axes[0].members.column_lengths()[None])
        first, second = (axis.members.csr().astype(int) for axis in axes)
        return cls(axes, shares, counts, (first.T @ second).toarray())

    @property
    def series(self) -> list[str]:
        return self.axes[0].names if len(self.axes) > 1 else [""]

    def cells(self) -> Iterator[tuple[tuple[int, int], tuple[str, ...]]]:
        """The place of each group in the arrays, and its name on each axis."""
        places = product(*map(range, self.counts.shape))
        return zip(places, product(*(axis.names for axis in self.axes)), strict=True)  # type: ignore[arg-type]


@dataclass(frozen=True, eq=False)
class Averages:
    """Every array is (items,)."""

    heading: str
    overall: float
    n_rows: int
    counts: np.ndarray
    means: Estimate
    others: np.ndarray  # The average of the rows without the item.
    differences: Difference
    moves: Estimate  # The overall average, less what it would be without the item's rows.
    digits: int  # Enough decimals to tell the averages apart.

    @classmethod
    def of(cls, heading: str, amounts: np.ndarray, members: Any, families: np.ndarray) -> Averages:
        from scipy.sparse import csr_array

        rows = np.flatnonzero(~np.isnan(amounts))
        known = amounts[rows]
        least, most = known.min(), known.max()
        overall = float(known.mean().clip(least, most))
        found = Contrasts(csr_array((known - overall)[:, None]), members[rows], families[rows])
        counts = found.own.n[:, 0].astype(int)
        means = Estimate(*((each[:, 0] + overall).clip(least, most) for each in found.means()))
        size, p, z = found.mean_differences()
        size = Estimate(*(each[:, 0] for each in size))
        return cls(
            heading,
            overall,
            len(rows),
            counts,
            means,
            found.rest.mean[:, 0] + overall,
            Difference(size, p[:, 0], z[:, 0]),
            Estimate(*(each * counts / len(rows) for each in size)),
            int(np.clip(np.ceil(2.2 - np.log10(3 * known.std() or 1)), 0, 12)),
        )

    def figure(self, value: float, sign: str = "") -> str:
        return "" if np.isnan(value) else f"{value:{sign}z,.{self.digits}f}"
