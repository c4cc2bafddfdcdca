"""Printing a comparison of topics or labels."""

from itertools import groupby
from typing import Any

import numpy as np

from ccgtool.cli.output import at_terminal, show
from ccgtool.comparing import Comparison
from ccgtool.comparing.chart import title_of
from ccgtool.comparing.findings import KINDS_OF_MEANS, NOTHING_FOUND, joined
from ccgtool.comparing.measures import Averages, Breakdown, Items
from ccgtool.data.sheets import Sheet
from ccgtool.reporting import note

_MOST_FINDINGS = 10
_MOST_BARS = 60
_LONGEST_SPARKLINE = 40
_BAR_WIDTH = 10
_LEVELS = "▁▂▃▄▅▆▇█"


def show_comparison(comparison: Comparison) -> None:
    """Tables and findings at a terminal. In a pipe, the findings join the summary."""
    lines = []
    for _, alike in groupby(comparison.findings, lambda each: each.kind in KINDS_OF_MEANS):
        lines += [each.sentence for each in alike][:_MOST_FINDINGS]
    rows: list[list[Any]] = [[at, line] for at, line in enumerate(lines, start=1)]
    if hidden := len(comparison.findings) - len(lines):
        rows.append([None, f"And {hidden:,} more, in --json or a saved .xlsx."])
    rows = rows or [[None, NOTHING_FOUND]]
    if not at_terminal():
        for _, line in rows:
            note(line.replace("`", "'"))
        return
    items, table = comparison.items, comparison.breakdown
    if table and table.axes[-1].is_time:
        _show_trends(items, table)
    elif table:
        _show_groups(items, table, comparison.overall.value)
    if comparison.averages:
        _show_averages(items, comparison.averages)
    show(Sheet(["", "findings"], rows))


def _bar(part: float) -> str:
    full, eighths = divmod(round(8 * _BAR_WIDTH * np.nan_to_num(part)), 8)
    return "█" * full + " ▏▎▍▌▋▊▉"[eighths]


def _share(table: Breakdown, at: tuple[int, int], item: int) -> str:
    share, low, high = (100 * each[at][item] for each in table.shares)
    return f"{share:.1f}% ({low:.0f}–{high:.0f})" if table.counts[at] else ""


def _show_trends(items: Items, table: Breakdown) -> None:
    axis = table.axes[-1]
    periods = axis.proper[table.counts.sum(axis=0)[axis.proper].cumsum() > 0]
    if not len(periods):
        return
    first, last = periods[0], periods[table.counts.sum(axis=0)[periods] > 0][-1]
    # A long series is drawn with several periods to a mark.
    starts = np.arange(0, len(periods), -(-len(periods) // _LONGEST_SPARKLINE))
    counts = table.counts[:, periods, None]
    sums = np.add.reduceat(np.nan_to_num(table.shares.value[:, periods]) * counts, starts, axis=1)
    totals = np.add.reduceat(counts, starts, axis=1)
    heights = sums / totals.clip(min=1)
    levels = np.rint((len(_LEVELS) - 1) * heights / heights.max(axis=(0, 1)).clip(min=1e-9))
    marks = np.where(totals, np.array(list(_LEVELS))[levels.astype(int)], "·")
    rows = [
        [
            joined([name, series and f"{series} ({totals[at].sum():,})"]),
            "".join(marks[at, :, item]),
            *(_share(table, (at, end), item) for end in (first, last)),
        ]
        for item, name in enumerate(items.names)
        for at, series in enumerate(table.series)
        if totals[at].any()
    ]
    ends = [f"{axis.names[end]} ({table.counts[:, end].sum():,})" for end in (first, last)]
    gaps = "; · is an empty period" * (not totals.all())
    show(
        Sheet([items.noun, "trend", *ends], rows), f"{title_of(items, table)} (95% intervals{gaps})"
    )


def _show_groups(items: Items, table: Breakdown, overall: np.ndarray) -> None:
    """Every share or, if those are too many to read, each group's leading items."""
    cells = [(at, joined(names)) for at, names in table.cells() if table.counts[at]]
    count = len(items.ids) if len(cells) * len(items.ids) <= _MOST_BARS else 3
    highest = np.nan_to_num(table.shares.value).max(initial=1e-9)
    rows = []
    for at, name in cells:
        shares = table.shares.value[at]
        ahead = np.argsort(overall - table.shares.low[at], kind="stable")[:count]
        for rank, item in enumerate(sorted(ahead, key=lambda item: -shares[item])):
            heading = None if rank else f"{name} ({table.counts[at]:,})"
            bar = _bar(shares[item] / highest)
            rows.append([heading, items.names[item], _share(table, at, item), bar, overall[item]])
    title = f"{title_of(items, table)} (95% intervals)"
    if count < len(items.ids):
        title += ": those that stand out most in each group"
    show(Sheet(["group", items.noun, "share", "", "overall"], rows), title, overall=".1%")


def _show_averages(items: Items, averages: Averages) -> None:
    figure, moves = averages.figure, averages.moves.value
    rows = []
    for item in np.argsort(moves, kind="stable").tolist():
        mean, low, high = (figure(each[item]) for each in averages.means)
        interval = f"{low} to {high}" if low else ""
        count = int(averages.counts[item])
        rows.append([items.names[item], count, mean, interval, figure(moves[item], "+")])
    columns = [items.noun, f"{items.unit}s", "average", "95% interval", "moves overall by"]
    show(Sheet(columns, rows), f"Average {averages.heading}: {figure(averages.overall)} overall")
