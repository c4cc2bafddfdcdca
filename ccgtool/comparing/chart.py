"""A comparison as an SVG figure: a small panel for each item, with its intervals."""

import math
from collections.abc import Sequence

import numpy as np

from ccgtool.comparing.contrasts import Estimate
from ccgtool.comparing.findings import Finding
from ccgtool.comparing.marks import (
    COLOURS,
    MARGIN,
    ROW,
    TREND_HEIGHT,
    WIDTH,
    Canvas,
    as_percent,
    draw_dots,
    draw_list,
    draw_trend,
    round_ticks,
)
from ccgtool.comparing.measures import Averages, Breakdown, Items
from ccgtool.data.svg import INK, fitted, svg_document, text_width

_MOST_PANELS, _MOST_DOTS = 60, 30
_TRENDS_ACROSS = 4
_HANDFUL = 10
_ARROWS = {"rising": "▲", "falling": "▼"}


def leading_items(overall: Estimate, findings: Sequence[Finding]) -> list[int]:
    """Those with the largest findings first, and then the commonest."""
    by_share = np.argsort(-overall.value, kind="stable").tolist()
    return list(dict.fromkeys([*(each.item for each in findings), *by_share]))


def leading_series(table: Breakdown) -> list[int]:
    """The largest, as many as there are colours."""
    if len(table.axes) < 2:
        return [0]
    proper = table.axes[0].proper
    return proper[_largest(table.counts.sum(axis=1)[proper], len(COLOURS))].tolist()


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
    page = Canvas()
    shown = leading_items(overall, findings)[:_MOST_PANELS]
    if table:
        _panels(page, items, overall, table, findings, shown)
    elif not averages:
        page.heading(title_of(items, None), "Lines are 95% intervals.")
        draw_list(page, items.names, overall, sorted(shown), math.nan, as_percent)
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
        draw_list(page, names, averages.means, order, averages.overall, "{:z,.12g}".format)
    if len(shown) < len(items.ids):
        page.remark(f"{len(shown)} of the {len(items.ids):,} are drawn.")
    return svg_document(WIDTH, round(page.y + MARGIN), page.elements)


def _panels(
    page: Canvas,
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
    counts = table.counts[np.ix_(series, groups)]
    # A handful of rows can give any share, and would squeeze the other groups into a corner.
    sets_scale = counts >= min(_HANDFUL, counts.max(initial=0) / 4)
    remark += " Small groups may run off the scale, where a ring marks their share." * bool(
        counts[~sets_scale].any()
    )
    is_cut = not axis.is_time and len(groups) < np.count_nonzero(sizes)
    if is_cut or (table.axes[1:] and len(series) < len(table.axes[0].proper)):
        remark += " Only the largest groups are drawn."
    page.heading(title_of(items, table), remark)
    if len(table.axes) > 1:
        page.legend([f"{table.series[at][:60]} ({table.counts[at].sum():,})" for at in series])
    if not groups or not series:
        return
    names = [axis.names[at] for at in groups]
    labels = [f"{fitted(axis.names[at], 11, 150)} ({sizes[at]:,})" for at in groups]
    left = MARGIN + (0 if axis.is_time else max(text_width(each, 11) for each in labels))
    across = min(_TRENDS_ACROSS, len(shown))
    width = (WIDTH - MARGIN - left) / across
    step = max(ROW, 6 * len(series) + 6)
    for start in range(0, len(shown), across):
        top = page.y + 24
        for column, item in enumerate(shown[start : start + across]):
            x = left + column * width
            shares = Estimate(*(each[..., item][np.ix_(series, groups)] for each in table.shares))
            title = f"{arrows.get(item, '')} {items.names[item]}".strip()
            page.text(
                fitted(title, 12, width - 14), x + 12 * (not axis.is_time), top - 10, 12, fill=INK
            )
            value, _, high = (np.nan_to_num(each[sets_scale]).max(initial=0) for each in shares)
            if axis.is_time:
                draw_trend(
                    page,
                    shares,
                    round_ticks(0, min(high, 1.4 * value) or 0.01, 3),
                    names,
                    x + 32,
                    top,
                    width - 50,
                )
            else:
                usual = overall.value[item]
                ticks = round_ticks(0, float(np.fmax(high, usual)), 3)
                draw_dots(page, shares, ticks, usual, x + 12, top, width - 44, step, as_percent)
        for row, label in enumerate([] if axis.is_time else labels):
            page.text(label, left, top + (row + 0.5) * step + 4, 11, "end", INK)
        page.y = top + (TREND_HEIGHT if axis.is_time else step * len(groups)) + 28


def _largest(sizes: np.ndarray, count: int) -> list[int]:
    """In their own order, and none that is empty."""
    return sorted(at for at in np.argsort(-sizes, kind="stable")[:count].tolist() if sizes[at])
