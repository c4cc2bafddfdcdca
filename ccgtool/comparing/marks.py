"""The marks of a chart: lines with bands, and dots with intervals."""

import math
import textwrap
from collections.abc import Callable, Sequence

import numpy as np

from ccgtool.comparing.contrasts import Estimate
from ccgtool.data.svg import CATEGORIES, INK, fitted, svg_text, text_width

COLOURS = CATEGORIES[:6]
_MUTED, _RULE = "#5f6670", "#e3e5e9"
WIDTH, MARGIN, ROW = 1000, 20, 16
TREND_HEIGHT = 84


class Canvas:
    """Elements from top to bottom. `y` is where the next ones go."""

    def __init__(self) -> None:
        self.elements: list[str] = []
        self.y = float(MARGIN)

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

    def dot(self, x: float, y: float, radius: float, colour: str, is_ring: bool = False) -> None:
        style = f'fill="#fff" stroke="{colour}"' if is_ring else f'fill="{colour}"'
        self.elements.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius}" {style}/>')

    def heading(self, title: str, remark: str) -> None:
        self.y += 12 * bool(self.elements)
        self.text(fitted(title, 18, WIDTH - 2 * MARGIN), MARGIN, self.y + 16, 17, fill=INK)
        self.y += 22
        self.remark(remark)
        self.y += 10

    def remark(self, text: str) -> None:
        for line in textwrap.wrap(text, 165):
            self.y += ROW
            self.text(line, MARGIN, self.y - 2, 12)

    def legend(self, names: Sequence[str]) -> None:
        x = float(MARGIN)
        for name, colour in zip(names, COLOURS, strict=False):
            name = fitted(name, 12, (WIDTH - 2 * MARGIN) / len(names) - 26)
            self.dot(x + 5, self.y + 4, 5, colour)
            self.text(name, x + 14, self.y + 8, 12)
            x += text_width(name, 12) + 26
        self.y += 22


def draw_trend(
    page: Canvas,
    shares: Estimate,
    ticks: list[float],
    names: list[str],
    left: float,
    top: float,
    width: float,
) -> None:
    """`shares` is (series, periods). A line breaks at an empty period."""
    bottom = top + TREND_HEIGHT
    xs = left + (np.linspace(0, width, len(names)) if names[1:] else np.array([width / 2]))
    for tick in ticks:
        y = bottom - TREND_HEIGHT * tick / ticks[-1]
        page.path(
            [left, left + width], [y, y], f'stroke="{_RULE if tick else _MUTED}" stroke-width=".7"'
        )
        page.text(as_percent(tick), left - 4, y + 3, 10, "end")
    names = [fitted(name.removeprefix("week of "), 10, width / 2) for name in names]
    marked = {0: "start", len(names) - 1: "end"} if names[1:] else {0: "middle"}
    if len(names) > 4 and 3.4 * max(text_width(name, 10) for name in names) < width:
        marked[len(names) // 2] = "middle"
    for at, anchor in marked.items():
        page.path([xs[at]] * 2, [bottom, bottom + 3], f'stroke="{_MUTED}" stroke-width=".7"')
        page.text(names[at], xs[at], bottom + 14, 10, anchor)
    heights = bottom - TREND_HEIGHT * (np.stack(shares, axis=1) / ticks[-1]).clip(max=1)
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
    for series, at in np.argwhere(shares.value > ticks[-1]).tolist():
        page.dot(xs[at], top, 2.5, COLOURS[series], is_ring=True)


def draw_dots(
    page: Canvas,
    shown: Estimate,
    ticks: list[float],
    usual: float,
    left: float,
    top: float,
    width: float,
    step: float,
    label: Callable[[float], str],
) -> None:
    """`shown` is (series, rows), and `usual` gets a dashed line."""
    bottom = top + step * shown.value.shape[1]

    def place(value: float) -> float:
        return left + width * (min(value, ticks[-1]) - ticks[0]) / (ticks[-1] - ticks[0])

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
        page.dot(x, y, 3, COLOURS[series], is_ring=shown.value[series, row] > ticks[-1] + 1e-9)


def draw_list(
    page: Canvas,
    names: Sequence[str],
    values: Estimate,
    order: Sequence[int],
    usual: float,
    label: Callable[[float], str],
) -> None:
    """One panel, with a row for each item."""
    labels = [fitted(names[at], 11, 420) for at in order]
    left = MARGIN + max((text_width(each, 11) for each in labels), default=0)
    for row, each in enumerate(labels):
        page.text(each, left, page.y + (row + 0.5) * ROW + 4, 11, "end", INK)
    shown = Estimate(*(each[None, list(order)] for each in values))
    known = [each for each in np.append(shown, usual).tolist() if not math.isnan(each)] or [0.0]
    draw_dots(
        page,
        shown,
        round_ticks(min(known), max(known), 8),
        usual,
        left + 14,
        page.y,
        WIDTH - 3 * MARGIN - left - 14,
        ROW,
        label,
    )
    page.y += ROW * len(order) + 24


def round_ticks(low: float, high: float, most: int) -> list[float]:
    """Round numbers that take in a range, in about `most` steps or fewer."""
    span = max(high - low, 1e-9 * abs(high)) or 1
    unit = 10.0 ** math.floor(math.log10(span / most))
    step = next(unit * each for each in (1, 2, 2.5, 5, 10) if unit * each * most >= span * 0.999)
    first = math.floor(low / step)
    return [n * step for n in range(first, max(first + 1, math.ceil(high / step - 1e-9)) + 1)]


def as_percent(share: float) -> str:
    return f"{100 * share:.4g}%"
