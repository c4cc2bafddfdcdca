"""What stands out, in sentences.

Findings that only repeat a stronger one are dropped before false discoveries are controlled, and
still count as tests. So the rate holds for the list as it is shown.
"""

import re
from calendar import month_name
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ccgtool.comparing.contrasts import LEAST_FAMILIES, Contrasts, Difference, discoveries
from ccgtool.comparing.measures import Averages, Evidence, Items
from ccgtool.comparing.question import Axis
from ccgtool.data.groups import BLANK
from ccgtool.reporting import note

FALSE_DISCOVERY_RATE = 0.05
KINDS_OF_MEANS = ("higher", "lower")
NOTHING_FOUND = "Nothing stands out: chance alone could explain the differences."
_DATE = re.compile(r"(\d{4})-(0[1-9]|1[0-2])(?:-(\d\d))?$")
_ECHO = 1 / 3  # Of the strongest finding's distance from the median. Less only mirrors it.


class Finding(NamedTuple):
    item: int  # An index into the items.
    kind: str  # rising, falling, more or less; for an average, higher or lower
    group: str | None  # For a trend, the group that it is in, if there are two columns.
    sentence: str
    value: float  # The share or the average, in the group or at the later time,
    baseline: float  # and in the other rows or at the earlier time.
    difference: float
    interval: tuple[float, float]  # Of the difference.
    n_documents: int
    p: float


def joined(names: Sequence[str]) -> str:
    """The name of a group of two columns."""
    return " / ".join(filter(None, names))


def list_findings(
    items: Items, evidence: Evidence, axes: Sequence[Axis], averages: Averages | None
) -> list[Finding]:
    """The largest first, by the least that each interval allows. Those of averages come last."""
    tests = _Tests(items)
    if axes:
        tests.across(evidence, axes[0])
    if len(axes) > 1:
        parts = list(evidence.series(axes))
        for at in axes[0].proper:
            tests.across(parts[at], axes[1], axes[0].names[at], _where(axes[0], at))
    if averages:
        tests.of_averages(averages)
    if (axes or averages) and not tests.count:
        note(
            "Nothing could be tested: that takes two groups or periods, "
            f"each with at least {LEAST_FAMILIES} different documents."
        )
    p = np.array([each.p for each in tests.candidates])
    is_found = discoveries(p, tests.count, FALSE_DISCOVERY_RATE)

    def rank(finding: Finding) -> tuple[bool, float]:
        is_mean = finding.kind in KINDS_OF_MEANS
        return is_mean, -min(map(abs, finding.interval)) * (finding.n_documents if is_mean else 1)

    return sorted((tests.candidates[at] for at in np.flatnonzero(is_found)), key=rank)


class _Tests:
    def __init__(self, items: Items) -> None:
        self.items = items
        self.count = 0
        self.candidates: list[Finding] = []

    def across(self, evidence: Evidence, axis: Axis, within: str = "", scope: str = "") -> None:
        members = evidence.members(axis)
        # Rows that leave the column blank are no "others", unless blank is the only way to say no.
        compared = np.flatnonzero([name != BLANK for name in axis.names])
        if axis.is_time:
            compared = axis.proper
        elif axis.kind == "lists" or len(compared) < 2:
            compared = np.arange(len(axis.names))
        rows = np.flatnonzero(members[:, compared].sum(axis=1))
        evidence, members = evidence.take(rows), members[rows]
        filled = np.intersect1d(axis.proper, members.indices)
        if len(np.unique(members.indices)) < 2 or not len(filled):
            return
        test = self._over_time if axis.is_time else self._between_groups
        test(evidence, members[:, filled], axis, filled, within, scope)

    def _between_groups(
        self, evidence: Evidence, members: Any, axis: Axis, at: np.ndarray, within: str, scope: str
    ) -> None:
        groups = evidence.contrasts(members)
        found = groups.share_differences()
        is_tested = ~np.isnan(found.p[:, 0])
        if not is_tested.any():
            return
        shares, others = groups.own.mean, "elsewhere"
        is_pair = len(at) == 2 and members.nnz == members.shape[0] and axis.kind != "lists"
        self.count += (1 if is_pair else int(is_tested.sum())) * shares.shape[1]
        is_news = found.size.value > 0 if is_pair else _is_news(shares, found, is_tested)
        for group, item in np.argwhere(is_news & (found.p <= FALSE_DISCOVERY_RATE)).tolist():
            others = _where(axis, at[1 - group]) if is_pair else others
            finding = _of_shares(
                groups, found, group, item, joined([within, axis.names[at[group]]])
            )
            self._add(finding, scope, self._standing_out(finding, _where(axis, at[group]), others))

    def _over_time(
        self, evidence: Evidence, members: Any, axis: Axis, at: np.ndarray, within: str, scope: str
    ) -> None:
        """Two tests for each item: its first third against its last, and its oddest period."""
        names = [axis.names[each] for each in at]
        periods = evidence.contrasts(members)
        odd = periods.share_differences()
        n_periods = int((~np.isnan(odd.p[:, 0])).sum()) if len(at) > 2 else 0
        early, late, latest = _ends(periods.own.n[:, 0])
        step = members.indices
        rows = np.flatnonzero(early[step] | late[step])
        ends = evidence.take(rows).contrasts(late[step[rows], None])
        trend = ends.share_differences()
        self.count += ((n_periods > 0) + int(not np.isnan(trend.p[0, 0]))) * trend.p.shape[1]
        spans = [_span([names[each] for each in np.flatnonzero(end)]) for end in (early, late)]
        for item, peak in enumerate(odd.z.argmax(axis=0).tolist()):
            change = _of_shares(ends, trend, 0, item, within or None)
            outlier = _of_shares(periods, odd, peak, item, joined([within, names[peak]]))
            outlier = outlier._replace(p=outlier.p * n_periods if n_periods else np.nan)
            is_odd = outlier.p < np.nan_to_num(change.p, nan=1)
            # Neither one spike, nor a rise that has since been undone, is a trend.
            usual = np.arange(len(at)) != peak
            lasts = _part_left(periods, change, early, latest) > 1 / 4
            is_trend = lasts and (
                not is_odd or _part_left(periods, change, early & usual, late & usual) > 1 / 2
            )
            is_odd = is_odd or not lasts
            if is_trend:
                self._add_change(change, scope, *spans)
            if is_odd and peak < len(names) - 1:
                where = _in(names[peak])
                self._add(outlier, scope, self._standing_out(outlier, where, "at other times"))
            elif is_odd and not (is_trend and change.difference * outlier.difference > 0):
                outlier = outlier._replace(group=within or None)
                self._add_change(outlier, scope, _span(names[:-1]), _span(names[-1:]))

    def of_averages(self, averages: Averages) -> None:
        size, p, _ = averages.differences
        if not (is_tested := ~np.isnan(p)).any():
            return
        self.count += int(is_tested.sum())
        is_news = _is_news(averages.means.value, averages.differences, is_tested)
        figure = averages.figure
        for item in np.flatnonzero(is_news & (p <= FALSE_DISCOVERY_RATE)).tolist():
            value, baseline = float(averages.means.value[item]), float(averages.others[item])
            gap, low, high = (float(each[item]) for each in size)
            kind, verb = ("higher", "raises") if gap > 0 else ("lower", "lowers")
            count = int(averages.counts[item])
            least, most = sorted([abs(low), abs(high)])
            self._add(
                Finding(
                    item, kind, None, "", value, baseline, gap, (low, high), count, float(p[item])
                ),
                "",
                f"has an average {averages.heading} of {figure(value)} in its {count:,} "
                f"{self.items.unit}s, against {figure(baseline)} elsewhere: {figure(abs(gap))} "
                f"{kind} (95% interval {figure(least)} to {figure(most)}). It {verb} the overall "
                f"average by {figure(abs(averages.moves.value[item]))}",
            )

    def _standing_out(self, finding: Finding, where: str, others: str) -> str:
        return (
            f"is {finding.kind} common {where}: {_percent(finding.value)} of "
            f"{finding.n_documents:,} {self.items.unit}s, against {_percent(finding.baseline)} "
            f"{others}, a gap of {_points(finding)}"
        )

    def _add_change(self, finding: Finding, scope: str, before: str, after: str) -> None:
        kind, verb, way = (
            ("rising", "rose", "up") if finding.difference > 0 else ("falling", "fell", "down")
        )
        self._add(
            finding._replace(kind=kind),
            scope,
            f"{verb} from {_percent(finding.baseline)} of {self.items.unit}s {before} to "
            f"{_percent(finding.value)} {after}, {way} {_points(finding)}",
        )

    def _add(self, finding: Finding, scope: str, said: str) -> None:
        if finding.p <= FALSE_DISCOVERY_RATE:
            opening = f"{scope[0].upper()}{scope[1:]}, " if scope else ""
            sentence = f"{opening}“{self.items.names[finding.item]}” {said}."
            self.candidates.append(finding._replace(sentence=sentence))


def _of_shares(
    sides: Contrasts, found: Difference, at: int, item: int, group: str | None
) -> Finding:
    gap, low, high = (float(each[at, item]) for each in found.size)
    value, baseline = (float(side.mean[at, item].clip(0, 1)) for side in (sides.own, sides.rest))
    kind, count, p = (
        "more" if gap > 0 else "less",
        int(sides.own.n[at, 0]),
        float(found.p[at, item]),
    )
    return Finding(item, kind, group, "", value, baseline, gap, (low, high), count, p)


def _is_news(values: np.ndarray, found: Difference, is_tested: np.ndarray) -> np.ndarray:
    """One high group puts all others below the rest. Those are still close to the median group."""
    unusual = (values - np.median(values[is_tested], axis=0)) * np.sign(found.size.value)
    is_strongest = found.z == found.z.max(axis=0)
    return is_strongest | (unusual > _ECHO * np.where(is_strongest, abs(unusual), 0).max(axis=0))


def _ends(sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Masks of the periods with about the first third of the rows, the last third and last tenth.

    Thirds have 8/9 of the efficiency of a fitted line, and give shares that a reader can check.
    """
    before = np.cumsum(sizes)[:-1] / sizes.sum()
    first, second, last = (abs(before - cut).argmin() for cut in (1 / 3, 2 / 3, 0.9))
    steps = np.arange(len(sizes))
    return steps <= first, steps > second, steps > last


def _part_left(periods: Contrasts, change: Finding, early: np.ndarray, late: np.ndarray) -> float:
    """How much of a change shows between these other periods."""
    if not (early.any() and late.any() and change.difference):
        return 0
    shares, sizes = periods.own.mean[:, change.item], periods.own.n[:, 0]
    first, last = (np.average(shares, weights=sizes * end) for end in (early, late))
    return (last - first) / change.difference


def _where(axis: Axis, at: int) -> str:
    name = axis.names[at]
    if axis.is_time:
        return _in(name)
    return f"where {axis.heading} {'includes' if axis.kind == 'lists' else 'is'} {name}"


def _the(period: str) -> str:
    """As prose has it: the 1860s, March 2024, 9 March 2024."""
    period = _DATE.sub(
        lambda day: f"{(day[3] or '').lstrip('0')} {month_name[int(day[2])]} {day[1]}".strip(),
        period,
    )
    return f"the {period}" if period.startswith("week of") or period.endswith("0s") else period


def _in(period: str) -> str:
    is_day = period.count("-") == 2 and period[0].isdigit()
    return f"{'on' if is_day else 'in'} {_the(period)}"


def _span(periods: Sequence[str]) -> str:
    if len(periods) == 1:
        return _in(periods[0])
    return f"between {_the(periods[0].split(' to ')[0])} and {_the(periods[-1].split(' to ')[-1])}"


def _percent(share: float) -> str:
    return f"{share:.1%}"


def _points(finding: Finding) -> str:
    least, most = sorted(100 * abs(each) for each in finding.interval)
    digits = 1 if least >= 0.05 else 2
    return (
        f"{100 * abs(finding.difference):.{digits}f} points "
        f"(95% interval {least:.{digits}f} to {most:.{digits}f})"
    )
