"""A comparison as an SVG figure: a small panel for each item, with its intervals."""

import math
import textwrap
from collections.abc import Callable, Sequence

import numpy as np

from ccgtool.comparing.contrasts import Estimate
from ccgtool.comparing.findings import Finding
from ccgtool.comparing.measures import Averages, Breakdown, Items
from ccgtool.data.svg import CATEGORIES, INK, fitted, svg_document, svg_text, text_width

COLOURS = CATEGORIES[:6]
_MUTED, _RULE = "#5f6670", "#e3e5e9"
_WIDTH, _MARGIN, _ROW = 1000, 20, 16
_MOST_PANELS, _MOST_DOTS = 60, 30
_TRENDS_ACROSS, _TREND_HEIGHT = 4, 84
_ARROWS = {"rising": "▲", "falling": "▼"}


def leading_items(overall: Estimate, findings: Sequence[Finding]) -> list[int]:
    """Those with the largest findings first, and then the commonest."""
    by_share = np.argsort(-overall.value, kind="stable").tolist()
    return list(dict.fromkeys([*(each.item for each in findings), *by_share]))


def leading_series(table: Breakdown) -> list[int]:
    """The largest, as many as there are colours."""
    return _largest(table.counts.sum(axis=1), len(COLOURS))


def title_of(items: Items, table: Breakdown | None) -> str:
    by = f", by {' and '.join(axis.heading for axis in table.axes)}" if table else ""
    return f"Share of each {items.noun}{by}"


def chart_svg(
    items: Items,
    overall: Estimate,
    table: Breakdown | None,
    averages: Averages | None,
    findings: Sequence[Finding],
) -> str:
    page = _Page()
    shown = leading_items(overall, findings)[:_MOST_PANELS]
    if table:
        _panels(page, items, overall, table, findings, shown)
    elif not averages:
        page.heading(title_of(items, None), "Lines are 95% intervals.")
        _list(page, items.names, overall, sorted(shown), math.nan, _as_percent)
    if averages:
        page.heading(
            f"Average {averages.heading} of each {items.noun}",
            f"Lines are 95% intervals. The dashed line is the average of all {averages.n_rows:,} "
            f"{items.unit}s, {averages.figure(averages.overall)}.",
        )
        names = [
            f"{name[:70]} ({n:,})" for name, n in zip(items.names, averages.counts, strict=True)
        ]
        order = [at for at in np.argsort(averages.means.value, kind="stable") if at in shown]
        _list(page, names, averages.means, order, averages.overall, "{:z,.12g}".format)
    if len(shown) < len(items.ids):
        page.remark(f"{len(shown)} of the {len(items.ids):,} are drawn.")
    return svg_document(_WIDTH, round(page.y + _MARGIN), page.elements)


class _Page:
    """Elements from top to bottom. `y` is where the next ones go."""

    def __init__(self) -> None:
        self.elements: list[str] = []
        self.y = float(_MARGIN)

    def text(
        self, text: str, x: float, y: float, size: int, anchor: str = "start", fill: str = _MUTED
    ) -> None:
        weight = ' font-weight="bold"' * (fill == INK and size > 11)
        style = f'font-size="{size}" fill="{fill}" text-anchor="{anchor}"{weight}'
        self.elements.append(svg_text(text, x, y, style))

    def path(
        self, xs: Sequence[float] | np.ndarray, ys: Sequence[float] | np.ndarray, style: str
    ) -> None:
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys, strict=True))
        self.elements.append(f'<path d="M{points}" {style}/>')

    def dot(self, x: float, y: float, radius: float, colour: str) -> None:
        self.elements.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius}" fill="{colour}"/>')

    def heading(self, title: str, remark: str) -> None:
        self.text(fitted(title, 18, _WIDTH - 2 * _MARGIN), _MARGIN, self.y + 16, 17, fill=INK)
        self.y += 22
        self.remark(remark)
        self.y += 10

    def remark(self, text: str) -> None:
        for line in textwrap.wrap(text, 165):
            self.y += _ROW
            self.text(line, _MARGIN, self.y - 2, 12)

    def legend(self, names: Sequence[str]) -> None:
        x = float(_MARGIN)
        for name, colour in zip(names, COLOURS, strict=False):
            name = fitted(name, 12, (_WIDTH - 2 * _MARGIN) / len(names) - 26)
            self.dot(x + 5, self.y + 4, 5, colour)
            self.text(name, x + 14, self.y + 8, 12)
            x += text_width(name, 12) + 26
        self.y += 22


def _panels(
    page: _Page,
    items: Items,
    overall: Estimate,
    table: Breakdown,
    findings: Sequence[Finding],
    shown: list[int],
) -> None:
    axis, series = table.axes[-1], leading_series(table)
    sizes = table.counts.sum(axis=0)
    groups = axis.proper.tolist() if axis.is_time else _largest(sizes, _MOST_DOTS)
    arrows = {
        each.item: _ARROWS[each.kind]
        for each in findings
        if each.kind in _ARROWS and not each.group
    }
    if axis.is_time:
        filled = sizes[groups][sizes[groups] > 0].tolist() or [0]
        remark = (
            f"Bands are 95% intervals, and each panel has its own scale. A period has "
            f"{min(filled):,} to {max(filled):,} {items.unit}s."
        )
        remark += " ▲ rising and ▼ falling, at a false discovery rate of 5%." * bool(arrows)
    else:
        remark = (
            "Lines are 95% intervals, and each panel has its own scale. "
            f"The dashed line is the overall share. Numbers of {items.unit}s are in brackets."
        )
    is_cut = not axis.is_time and len(groups) < np.count_nonzero(sizes)
    if is_cut or len(series) < np.count_nonzero(table.counts.sum(axis=1)):
        remark += " Only the largest groups are drawn."
    page.heading(title_of(items, table), remark)
    if len(table.axes) > 1:
        page.legend([f"{table.series[at][:60]} ({table.counts[at].sum():,})" for at in series])
    if not groups or not series:
        return
    names = [axis.names[at] for at in groups]
    labels = [f"{fitted(axis.names[at], 11, 150)} ({sizes[at]:,})" for at in groups]
    left = _MARGIN + (0 if axis.is_time else max(text_width(each, 11) for each in labels))
    across = min(_TRENDS_ACROSS, len(shown))
    width = (_WIDTH - _MARGIN - left) / across
    step = max(_ROW, 6 * len(series) + 6)
    for start in range(0, len(shown), across):
        top = page.y + 24
        for column, item in enumerate(shown[start : start + across]):
            x = left + column * width
            shares = Estimate(*(each[..., item][np.ix_(series, groups)] for each in table.shares))
            title = f"{arrows.get(item, '')} {items.names[item]}".strip()
            page.text(
                fitted(title, 12, width - 14), x + 12 * (not axis.is_time), top - 10, 12, fill=INK
            )
            if axis.is_time:
                _trend(page, shares, names, x + 32, top, width - 50)
            else:
                _dots(page, shares, overall.value[item], x + 12, top, width - 34, step, _as_percent)
        for row, label in enumerate([] if axis.is_time else labels):
            page.text(label, left, top + (row + 0.5) * step + 4, 11, "end", INK)
        page.y = top + (_TREND_HEIGHT if axis.is_time else step * len(groups)) + 28


def _trend(
    page: _Page, shares: Estimate, names: list[str], left: float, top: float, width: float
) -> None:
    """`shares` is (series, periods). A line breaks at an empty period."""
    # The band of a period with a handful of rows would flatten everything else.
    highest, usual = (np.nan_to_num(each).max() for each in (shares.value, shares.high))
    ticks = _ticks(0, min(usual, 1.3 * highest) or 0.01, 3)
    bottom = top + _TREND_HEIGHT
    xs = left + (np.linspace(0, width, len(names)) if names[1:] else np.array([width / 2]))
    for tick in ticks:
        y = bottom - _TREND_HEIGHT * tick / ticks[-1]
        page.path(
            [left, left + width], [y, y], f'stroke="{_RULE if tick else _MUTED}" stroke-width=".7"'
        )
        page.text(_as_percent(tick), left - 4, y + 3, 10, "end")
    names = [fitted(name.removeprefix("week of "), 10, width / 2) for name in names]
    marked = {0: "start", len(names) - 1: "end"} if names[1:] else {0: "middle"}
    if len(names) > 4 and 3.4 * max(text_width(name, 10) for name in names) < width:
        marked[len(names) // 2] = "middle"
    for at, anchor in marked.items():
        page.path([xs[at]] * 2, [bottom, bottom + 3], f'stroke="{_MUTED}" stroke-width=".7"')
        page.text(names[at], xs[at], bottom + 14, 10, anchor)
    heights = bottom - _TREND_HEIGHT * (np.stack(shares, axis=1) / ticks[-1]).clip(max=1)
    for (ys, lows, highs), colour in zip(heights, COLOURS, strict=False):
        filled = np.flatnonzero(~np.isnan(ys))
        faint = 0.2 if len(heights) == 1 else 0.12
        for run in np.split(filled, np.flatnonzero(np.diff(filled) > 1) + 1):
            if len(run) == 1:
                bar = f'stroke="{colour}" stroke-opacity="{faint}" stroke-width="4"'
                page.path(xs[run].repeat(2), [*lows[run], *highs[run]], bar)
                page.dot(xs[run[0]], ys[run[0]], 1.8, colour)
            elif len(run):
                band = f'fill="{colour}" fill-opacity="{faint}"'
                page.path([*xs[run], *xs[run[::-1]]], [*lows[run], *highs[run[::-1]]], band)
                line = f'fill="none" stroke="{colour}" stroke-width="1.6" stroke-linejoin="round"'
                page.path(xs[run], ys[run], line)


def _dots(
    page: _Page,
    shown: Estimate,
    usual: float,
    left: float,
    top: float,
    width: float,
    step: float,
    label: Callable[[float], str],
) -> None:
    """`shown` is (series, rows), and `usual` gets a dashed line."""
    known = [each for each in np.append(shown, usual).tolist() if not math.isnan(each)] or [0.0]
    ticks = _ticks(0 if label is _as_percent else min(known), max(known), max(3, int(width // 90)))
    bottom = top + step * shown.value.shape[1]

    def place(value: float) -> float:
        return left + width * (value - ticks[0]) / (ticks[-1] - ticks[0])

    for tick in ticks:
        page.path([place(tick)] * 2, [top, bottom], f'stroke="{_RULE}"')
        page.text(label(tick), place(tick), bottom + 12, 10, "middle")
    if not math.isnan(usual):
        page.path([place(usual)] * 2, [top, bottom], f'stroke="{_MUTED}" stroke-dasharray="3 3"')
    for series, row in np.argwhere(~np.isnan(shown.value)).tolist():
        x, low, high = (place(each[series, row]) for each in shown)
        y = top + step * (row + 0.5) + 6 * (series - (len(shown.value) - 1) / 2)
        if not math.isnan(low):
            page.path([low, high], [y, y], f'stroke="{COLOURS[series]}" stroke-width="1.4"')
        page.dot(x, y, 3, COLOURS[series])


def _list(
    page: _Page,
    names: Sequence[str],
    values: Estimate,
    order: Sequence[int],
    usual: float,
    label: Callable[[float], str],
) -> None:
    """One panel, with a row for each item."""
    labels = [fitted(names[at], 11, 420) for at in order]
    left = _MARGIN + max((text_width(each, 11) for each in labels), default=0)
    for row, each in enumerate(labels):
        page.text(each, left, page.y + (row + 0.5) * _ROW + 4, 11, "end", INK)
    shown = Estimate(*(each[None, list(order)] for each in values))
    _dots(page, shown, usual, left + 14, page.y, _WIDTH - 3 * _MARGIN - left - 14, _ROW, label)
    page.y += _ROW * len(order) + 24


def _largest(sizes: np.ndarray, count: int) -> list[int]:
    """In their own order, and none that is empty."""
    return sorted(at for at in np.argsort(-sizes, kind="stable")[:count].tolist() if sizes[at])


def _ticks(low: float, high: float, most: int) -> list[float]:
    """Round numbers that take in a range, in about `most` steps or fewer."""
    span = max(high - low, 1e-9 * abs(high)) or 1
    unit = 10.0 ** math.floor(math.log10(span / most))
    step = next(unit * each for each in (1, 2, 5, 10) if unit * each * most >= span * 0.999)
    if (low, step) == (0, 0.5) and high <= 1:
        return [0, 0.5, 1][: 2 + (high > 0.5)]
    first = math.floor(low / step)
    return [n * step for n in range(first, max(first + 1, math.ceil(high / step - 1e-9)) + 1)]


def _as_percent(share: float) -> str:
    return f"{100 * share:.4g}%"
