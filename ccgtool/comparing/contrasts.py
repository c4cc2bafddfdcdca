"""The statistics of groups, and of each group against the other rows.

The rows of a family are not independent. Every variance is therefore found twice: from the
residuals summed by family, which assumes nothing but is unsteady in a small group; and from Kish's
design effect over all rows, which is steady. A test takes the larger.
"""

from typing import Any, NamedTuple

import numpy as np

_TAIL = 0.975
_Z = 1.959964
LEAST_FAMILIES = 5  # On each side of a test.
_PRIOR_FAMILIES = 2  # How far a small group's spread leans on that of all rows.


class Estimate(NamedTuple):
    value: np.ndarray
    low: np.ndarray
    high: np.ndarray


class Difference(NamedTuple):
    """Each group less the other rows. `p` is NaN where a side has too few families to test."""

    size: Estimate
    p: np.ndarray
    z: np.ndarray  # How strong the evidence is, also where p underflows.


class Side(NamedTuple):
    """Each field is (groups, 1) or (groups, columns)."""

    n: np.ndarray
    mean: np.ndarray
    n_families: np.ndarray
    worth: np.ndarray  # In independent rows, if the rows of a family were all alike.
    variance: np.ndarray  # Of the mean, from the families' residuals.


class Contrasts:
    """`values` is (rows, columns) and `members` is (rows, groups), both sparse."""

    @np.errstate(all="ignore")
    def __init__(self, values: Any, members: Any, families: np.ndarray) -> None:
        families = np.unique(families, return_inverse=True)[1]
        sizes = np.bincount(families).astype(float)
        sums = _adding(families, np.arange(len(families)), len(sizes), len(families)) @ values

        # A pair is the part of one family that lies in one group.
        rows, groups = members.nonzero()
        keys, pairs = np.unique(groups * np.int64(len(sizes)) + families[rows], return_inverse=True)
        groups, of_pair = np.divmod(keys, max(1, len(sizes)))
        by_group = _adding(groups, np.arange(len(keys)), members.shape[1], len(keys))
        by_nothing = _adding(np.zeros(len(sizes), int), np.arange(len(sizes)), 1, len(sizes))
        own = _adding(pairs, rows, len(keys), len(families)) @ values, np.bincount(pairs) * 1.0
        whole = sums[of_pair], sizes[of_pair]
        other = whole[0] - own[0], whole[1] - own[1]

        def total(each: np.ndarray) -> np.ndarray:
            return (by_group @ each)[:, None]

        n, own_sums = total(own[1]), (by_group @ own[0]).toarray()
        n_rest = np.where(n < len(families), len(families) - n, np.nan)
        mean, mean_rest = own_sums / n, (sums.sum(axis=0) - own_sums) / n_rest
        squares = total(own[1] ** 2)
        squares_rest = sizes @ sizes + total(other[1] ** 2 - whole[1] ** 2)
        self.overall = sums.sum(axis=0) / len(families)

        def variances(centre: np.ndarray, centre_rest: np.ndarray) -> tuple[np.ndarray, ...]:
            """Of the group's mean, the other rows' and their difference, around these centres."""
            inside = _products(by_group, own, centre, own, centre) / n**2
            outside = (
                _products(by_nothing, (sums, sizes), centre_rest, (sums, sizes), centre_rest)
                - _products(by_group, whole, centre_rest, whole, centre_rest)
                + _products(by_group, other, centre_rest, other, centre_rest)
            ) / n_rest**2
            # A family with rows on both sides moves them together, and not their difference.
            shared = _products(by_group, own, centre, other, centre_rest) / (n * n_rest)
            return inside, outside, inside + outside - 2 * shared

        inside, outside, apart = variances(mean, mean_rest)
        self.own = _side(n, mean, total(own[1] > 0), squares, inside)
        self.rest = _side(
            n_rest, mean_rest, len(sizes) - total(other[1] == 0), squares_rest, outside
        )
        fewest = np.minimum(self.own.n_families, self.rest.n_families)
        self._observed = apart * fewest / (fewest - 1).clip(min=1)
        self._observed_if_alike = variances(self.overall, self.overall)[2]
        self._unit = 1 / n + 1 / n_rest
        overlap = 2 * total(own[1] * other[1]) / (n * n_rest)
        self._clumping = (1 / self.own.worth + 1 / self.rest.worth - overlap) / self._unit

        row_squares = values.multiply(values).sum(axis=0)
        self._spread = (row_squares / len(families) - self.overall**2).clip(min=0)
        within = (row_squares - (1 / sizes) @ sums.multiply(sums)) / max(
            1, len(families) - len(sizes)
        )
        self._between = (self._spread - within).clip(0, self._spread)

    def _expected(self, clumping: np.ndarray) -> np.ndarray:
        """The variance that each row adds, when families have this effective size."""
        return self._spread + self._between * (clumping - 1).clip(min=0)

    @np.errstate(all="ignore")
    def shares(self) -> Estimate:
        """Wilson's intervals, on the number of yes-or-no answers that each group is worth."""
        own = self.own
        share = own.mean.clip(0, 1)
        binomial = share * (1 - share) / own.worth
        usual = self._expected(own.n / own.worth) * own.worth / own.n
        usual = np.nan_to_num(usual / (self.overall * (1 - self.overall)), nan=1).clip(1e-9, 1)
        seen = np.nan_to_num(np.minimum(own.worth - 1, binomial * own.worth**2 / usual))
        observed = seen * np.nan_to_num(own.variance / binomial, posinf=0)
        # Part of the spread of all rows is between the groups, and no error within them.
        usual *= ((observed / usual).sum(axis=0) + _PRIOR_FAMILIES) / (
            seen.sum(axis=0) + _PRIOR_FAMILIES
        )
        dispersion = (observed + _PRIOR_FAMILIES * usual) / (seen + _PRIOR_FAMILIES)
        dispersion *= (_t(own.worth - 1 + _PRIOR_FAMILIES) / _Z) ** 2
        return _wilson(share, own.worth / dispersion.clip(1e-9, 1))

    @np.errstate(all="ignore")
    def share_differences(self) -> Difference:
        """Likelihood-ratio tests with Yates's correction, and Newcombe's intervals."""
        from scipy.special import rel_entr

        sides = self.own, self.rest
        shares = [side.mean.clip(0, 1) for side in sides]
        binomial = sum(p * (1 - p) / side.n for p, side in zip(shares, sides, strict=True))
        binomial_if_alike = binomial + sum(
            (each.mean - self.overall) ** 2 / each.n for each in sides
        )
        # Both are right if there is no difference. If there is one, either can take it for noise.
        observed = np.fmin(
            np.where(binomial > 1e-12, self._observed / binomial, 0),
            self._observed_if_alike / binomial_if_alike,
        )
        expected = self._expected(self._clumping) / (self.overall * (1 - self.overall))
        inflation = np.fmax(observed, expected).clip(min=1e-6)
        counts = [side.n / inflation for side in sides]
        deviance = 0
        for share, count in zip(shares, counts, strict=True):
            gap = share - self.overall
            nearer = self.overall + np.sign(gap) * (abs(gap) - 0.5 / count).clip(min=0)
            surprise = rel_entr(nearer, self.overall) + rel_entr(1 - nearer, 1 - self.overall)
            deviance += 2 * count * np.nan_to_num(surprise, posinf=0).clip(min=0)
        own, rest = map(_wilson, shares, counts)
        size = own.value - rest.value
        low = size - np.hypot(own.value - own.low, rest.high - rest.value)
        high = size + np.hypot(own.high - own.value, rest.value - rest.low)
        freedom = self.own.n_families + self.rest.n_families - 2
        return self._tested(Estimate(size, low, high), np.sqrt(deviance), freedom)

    @np.errstate(all="ignore")
    def means(self) -> Estimate:
        """Student's intervals. A single family has none."""
        own = self.own
        # Three ratings of five stars do not show that everybody gives five.
        usual = self._expected(own.n / own.worth) / own.n
        variance = ((own.worth - 1) * own.variance + usual) / own.worth
        margin = np.where(own.n_families > 1, _t(own.worth) * np.sqrt(variance), np.nan)
        return Estimate(own.mean, own.mean - margin, own.mean + margin)

    @np.errstate(all="ignore")
    def mean_differences(self) -> Difference:
        error = np.sqrt(np.fmax(self._observed, self._expected(self._clumping) * self._unit))
        size = self.own.mean - self.rest.mean
        freedom = (np.minimum(self.own.n_families, self.rest.n_families) - 1).clip(min=1)
        margin = _t(freedom) * error
        return self._tested(
            Estimate(size, size - margin, size + margin), abs(size) / error, freedom
        )

    def _tested(self, size: Estimate, z: np.ndarray, freedom: np.ndarray) -> Difference:
        from scipy.special import stdtr

        is_enough = np.minimum(self.own.n_families, self.rest.n_families) >= LEAST_FAMILIES
        z = np.nan_to_num(z) * is_enough
        return Difference(size, np.where(is_enough, 2 * stdtr(freedom, -z), np.nan), z)


def discoveries(p: np.ndarray, n_tests: int, rate: float) -> np.ndarray:
    """Benjamini and Hochberg's mask, for some of `n_tests`. The others count as p = 1.

    scipy.stats has it too, but takes a second to import.
    """
    ordered = np.sort(p)
    passed = ordered[ordered * n_tests <= rate * np.arange(1, len(p) + 1)]
    return p <= passed.max(initial=-1)


def _adding(targets: np.ndarray, sources: np.ndarray, height: int, width: int) -> Any:
    """A matrix that adds each source row to its target."""
    from scipy.sparse import csr_array

    return csr_array((np.ones(len(targets)), (targets, sources)), shape=(height, width))


def _products(adding: Any, one: Any, one_mean: Any, two: Any, two_mean: Any) -> np.ndarray:
    """Σ (sum − mean × n)(sum − mean × n) of two (sums, n), multiplied out to stay sparse."""
    (one_sums, one_n), (two_sums, two_n) = one, two
    return (
        (adding @ one_sums.multiply(two_sums)).toarray()
        - two_mean * (adding.multiply(two_n) @ one_sums).toarray()
        - one_mean * (adding.multiply(one_n) @ two_sums).toarray()
        + one_mean * two_mean * (adding @ (one_n * two_n))[:, None]
    )


def _side(n: Any, mean: Any, n_families: Any, squares: Any, variance: Any) -> Side:
    worth = n**2 / squares
    unbiased = np.where(n_families > 1, worth / (worth - 1), 0)
    return Side(n, mean, n_families, worth, variance.clip(min=0) * unbiased)


def _t(freedom: np.ndarray) -> np.ndarray:
    from scipy.special import stdtrit

    return stdtrit(freedom, _TAIL)


def _wilson(share: np.ndarray, count: np.ndarray) -> Estimate:
    pull = _Z**2 / count
    middle = (share + pull / 2) / (1 + pull)
    margin = np.sqrt(pull * (share * (1 - share) + pull / 4)) / (1 + pull)
    return Estimate(share, (middle - margin).clip(0, share), (middle + margin).clip(share, 1))
