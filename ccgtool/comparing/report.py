"""The sheets of a comparison in a workbook, with Excel's own charts."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ccgtool.comparing.chart import leading_items, leading_series
from ccgtool.comparing.contrasts import Estimate
from ccgtool.comparing.findings import NOTHING_FOUND, Finding
from ccgtool.comparing.marks import COLOURS
from ccgtool.comparing.measures import Averages, Breakdown, Items
from ccgtool.data.sheets import Sheet
from ccgtool.data.svg import INK
from ccgtool.data.tab_names import CHARTS_TAB
from ccgtool.data.workbook import MOST_ROWS, Tab

_SHARES, _AVERAGES = "Shares", "Averages"
_BOUNDS = ["low", "high", "below", "above"]
_MOST_CHARTS = 60
_CHARTS_ACROSS, _WIDTH, _HEIGHT, _GAP = 2, 560, 320, 10


def findings_tab(items: Items, findings: Sequence[Finding]) -> Tab:
    columns = ["finding", items.noun, "kind", "group", "value", "baseline", "difference"]
    columns += ["low", "high", "p"]
    rows = [
        [
            *(each.sentence, items.ids[each.item], each.kind, each.group, each.value),
            *(each.baseline, each.difference, *each.interval, each.p),
        ]
        for each in findings
    ]
    formats = dict.fromkeys(columns[4:-1], "0.000") | {"finding": "wrap", "p": "0.0E+00"}
    return Sheet(columns, rows or [[NOTHING_FOUND]]).tab("Findings", **formats)


def measures_tabs(
    items: Items,
    overall: Estimate,
    table: Breakdown | None,
    averages: Averages | None,
    findings: Sequence[Finding],
) -> list[Tab]:
    """The charts, and then the tables that they are drawn from."""
    named = [items.noun, f"{items.noun}_name"]
    heads = list(zip(items.ids, items.names, strict=True))
    if table:
        columns = [*named, *(axis.heading for axis in table.axes), f"{items.unit}s"]
        shares = _with_margins(table.shares)
        rows: Any = (
            [*head, *names, table.counts[at], *shares[at][item]]
            for item, head in enumerate(heads)
            for at, names in table.cells()
        )
    else:
        columns = named
        rows = ([*head, *share] for head, share in zip(heads, _with_margins(overall), strict=True))
    formats = dict.fromkeys(["share", *_BOUNDS], "0.0%")
    tabs = [Sheet([*columns, *formats], rows).tab(_SHARES, **formats)]
    if averages:
        numbers = [f"average {averages.heading}", *_BOUNDS, "moves overall by", "from", "to"]
        means = np.column_stack([_with_margins(averages.means), *averages.moves])
        rows = [
            [*head, n, *own] for head, n, own in zip(heads, averages.counts, means, strict=True)
        ]
        rows.append([None, "(all rows)", averages.n_rows, averages.overall])
        formats = dict.fromkeys(numbers, f"#,##0.{'0' * averages.digits}".rstrip("."))
        tabs.append(Sheet([*named, f"{items.unit}s", *numbers], rows).tab(_AVERAGES, **formats))
    order = leading_items(overall, findings)
    return [Tab(CHARTS_TAB, [], [], draw=partial(_draw, table, bool(averages), order)), *tabs]


def _with_margins(estimate: Estimate) -> np.ndarray:
    """The value and `_BOUNDS`, along a new last axis. Excel's error bars take margins."""
    value, low, high = estimate
    return np.stack([value, low, high, value - low, high - value], axis=-1)


class _Block(NamedTuple):
    """Consecutive rows of a tab, and the columns of their names and values."""

    tab: str
    top: int
    height: int
    names: int
    values: int

    def cells(self, column: int) -> list[Any]:
        return [self.tab, self.top, column, self.top + self.height - 1, column]

    def series(self, bound: str | None = None) -> dict[str, Any]:
        column = self.values + (1 + _BOUNDS.index(bound) if bound else 0)
        return {"categories": self.cells(self.names), "values": self.cells(column)}

    def errors(self) -> dict[str, Any]:
        from xlsxwriter.utility import xl_range_formula

        # Here a list would be the margins themselves.
        minus, plus = (
            xl_range_formula(*self.series(side)["values"]) for side in ("below", "above")
        )
        return {
            "type": "custom",
            "minus_values": minus,
            "plus_values": plus,
            "line": {"color": INK},
        }


def _draw(
    table: Breakdown | None, has_averages: bool, order: list[int], book: Any, sheet: Any
) -> None:
    """Titles refer to cells, since XlsxWriter would read some names as formulas."""
    charts = []
    if has_averages:
        bars = _bars(book, _Block(_AVERAGES, 1, len(order), 1, 3), "General")
        charts.append(([_AVERAGES, 0, 3], bars))
    if table:
        n_cells = table.counts.size
        for item in [each for each in order if (each + 1) * n_cells <= MOST_ROWS][:_MOST_CHARTS]:
            top = 1 + item * n_cells
            charts.append(([_SHARES, top, 1], _chart_of_item(book, table, top)))
    else:
        charts.append(([_SHARES, 0, 2], _bars(book, _Block(_SHARES, 1, len(order), 1, 2), "0%")))
    sheet.hide_gridlines(2)
    tops = [_GAP] * _CHARTS_ACROSS
    for title, chart in charts:
        chart.set_title({"name": title, "name_font": {"size": 11}})
        column = tops.index(min(tops))
        place = {"x_offset": _GAP + column * (_WIDTH + _GAP), "y_offset": tops[column]}
        sheet.insert_chart(0, 0, chart, place)
        tops[column] += chart.height + _GAP


def _chart_of_item(book: Any, table: Breakdown, top: int) -> Any:
    axis, n_axes = table.axes[-1], len(table.axes)
    first, height = (
        (int(axis.proper[0]), len(axis.proper)) if axis.is_time else (0, len(axis.names))
    )
    blocks = [
        _Block(_SHARES, top + at * len(axis.names) + first, height, 1 + n_axes, 3 + n_axes)
        for at in leading_series(table) or [0]
    ]
    if n_axes == 1 and not axis.is_time:
        return _bars(book, blocks[0], "0%")
    chart = book.add_chart({"type": "line" if axis.is_time else "column"})
    for colour, block in zip(COLOURS, blocks, strict=False):
        fill = {"fill": {"color": colour}}
        dot = fill | {"type": "circle", "size": 4, "border": {"none": True}}
        line = {"line": {"color": colour, "width": 1.75}, "marker": dot}
        look = line if axis.is_time else fill | {"y_error_bars": block.errors()}
        chart.add_series(
            block.series() | look | {"name": [_SHARES, block.top, 2 if n_axes > 1 else 1]}
        )
    for bound in ["low", "high"] * (n_axes == 1):
        faint = {"color": "#9aa0a8", "width": 0.75, "dash_type": "dash"}
        chart.add_series(blocks[0].series(bound) | {"name": bound, "line": faint})
    chart.set_legend({"none": n_axes == 1, "position": "bottom"})
    chart.set_y_axis(_scale("0%") | {"min": 0})
    chart.set_size({"width": _WIDTH, "height": _HEIGHT})
    return chart


def _bars(book: Any, block: _Block, style: str) -> Any:
    chart = book.add_chart({"type": "bar"})
    look = {"fill": {"color": "#7fb8d8"}, "gap": 50, "x_error_bars": block.errors()}
    chart.add_series(block.series() | look)
    chart.set_legend({"none": True})
    chart.set_y_axis({"reverse": True, "interval_unit": 1, "label_position": "low"})
    chart.set_x_axis(_scale(style) | ({"min": 0} if block.tab == _SHARES else {}))
    chart.set_size({"width": _WIDTH, "height": max(_HEIGHT, 80 + 20 * block.height)})
    return chart


def _scale(style: str) -> dict[str, Any]:
    return {"num_format": style, "major_gridlines": {"visible": True, "line": {"color": "#e3e5e9"}}}
