"""The sheets of a comparison in a workbook, with Excel's own charts."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from ccgtool.comparing.chart import COLOURS, leading_items, leading_series, title_of
from ccgtool.comparing.contrasts import Estimate
from ccgtool.comparing.findings import NOTHING_FOUND, Finding
from ccgtool.comparing.measures import Averages, Breakdown, Items
from ccgtool.data.sheets import Sheet
from ccgtool.data.workbook import MOST_ROWS, Tab

_SHARES, _AVERAGES = "Shares", "Averages"
_PERCENTS = dict.fromkeys(["share", "low", "high"], "0.0%")
_MOST_CHARTS = 60
_CHARTS_ACROSS, _WIDTH, _HEIGHT = 2, 560, 320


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
        columns = [*named, *(f"by {axis.heading}" for axis in table.axes), f"{items.unit}s"]
        rows: Any = (
            [*head, *names, table.counts[at], *(each[at][item] for each in table.shares)]
            for item, head in enumerate(heads)
            for at, names in table.cells()
        )
    else:
        columns = named
        rows = ([*head, *three] for head, *three in zip(heads, *overall, strict=True))
    tabs = [Sheet([*columns, *_PERCENTS], rows).tab(_SHARES, **_PERCENTS)]
    if averages:
        numbers = ["average", "low", "high", "moves the overall average by", "from", "to"]
        parts = zip(heads, averages.counts, *averages.means, *averages.moves, strict=True)
        rows = [[*head, *rest] for head, *rest in parts]
        rows.append([None, "(all rows)", averages.n_rows, averages.overall])
        formats = dict.fromkeys(numbers, f"#,##0.{'0' * averages.digits}".rstrip("."))
        tabs.append(Sheet([*named, f"{items.unit}s", *numbers], rows).tab(_AVERAGES, **formats))
    draw = partial(_draw, items, overall, table, averages, findings)
    return [Tab("Charts", [], [], draw=draw), *tabs]


def _draw(
    items: Items,
    overall: Estimate,
    table: Breakdown | None,
    averages: Averages | None,
    findings: Sequence[Finding],
    book: Any,
    sheet: Any,
) -> None:
    charts = []
    if averages:
        bars = _bars(book, _AVERAGES, 1, 1, 3, averages.means, "General")
        charts.append((f"Average {averages.heading}", len(items.ids), bars))
    if table:
        charts += _charts_of_items(book, items, table, leading_items(overall, findings))
    else:
        charts.append(
            (title_of(items, None), len(items.ids), _bars(book, _SHARES, 1, 1, 2, overall))
        )
    sheet.hide_gridlines(2)
    sheet.fit_to_pages(1, 0)
    tops = [10] * _CHARTS_ACROSS
    for title, n_bars, chart in charts:
        # XlsxWriter reads a title such as =Rows!A1 as a reference; a leading space keeps it text.
        name = " " + " ".join("".join(filter(str.isprintable, title[:120])).split())
        chart.set_title({"name": name.replace("!", "ǃ"), "name_font": {"size": 11}})
        height = max(_HEIGHT, min(80 + 20 * n_bars, 4000))
        chart.set_size({"width": _WIDTH, "height": height})
        column = tops.index(min(tops))
        place = {"x_offset": 10 + column * (_WIDTH + 10), "y_offset": tops[column]}
        sheet.insert_chart(0, 0, chart, place)
        tops[column] += height + 10


def _charts_of_items(
    book: Any, items: Items, table: Breakdown, order: list[int]
) -> Iterator[tuple[str, int, Any]]:
    """Each with its title and its number of bars."""
    axis, n_cells = table.axes[-1], table.counts.size
    names_at, values_at = 1 + len(table.axes), 3 + len(table.axes)
    shown = (
        slice(axis.proper[0], axis.proper[-1] + 1) if axis.is_time else slice(0, len(axis.names))
    )
    series = leading_series(table)
    for item in [each for each in order if (each + 1) * n_cells <= MOST_ROWS][:_MOST_CHARTS]:
        tops = [1 + item * n_cells + at * len(axis.names) + shown.start for at in series]
        if len(table.axes) == 1 and not axis.is_time:
            shares = Estimate(*(each[0, :, item] for each in table.shares))
            bars = _bars(book, _SHARES, tops[0], names_at, values_at, shares)
            yield items.names[item], len(axis.names), bars
            continue
        chart = book.add_chart({"type": "line" if axis.is_time else "column"})
        for colour, top in zip(COLOURS, tops, strict=False):
            line = _cells(_SHARES, top, shown.stop - shown.start, names_at, values_at)
            dot = {"type": "circle", "size": 4, "fill": {"color": colour}, "border": {"none": True}}
            look = {"line": {"color": colour, "width": 1.75}, "marker": dot}
            look = look if axis.is_time else {"fill": {"color": colour}}
            chart.add_series(line | look | {"name": [_SHARES, top, 2]})
        if len(table.axes) == 1:
            for column in values_at + 1, values_at + 2:
                bound = _cells(_SHARES, tops[0], shown.stop - shown.start, names_at, column)
                faint = {"color": "#9aa0a8", "width": 0.75, "dash_type": "dash"}
                chart.add_series(bound | {"name": [_SHARES, 0, column], "line": faint})
        chart.set_legend({"none": len(table.axes) == 1, "position": "bottom"})
        chart.set_y_axis(_scale("0%") | {"min": 0})
        yield items.names[item], 0, chart


def _bars(
    book: Any, tab: str, top: int, names: int, values: int, shown: Estimate, style: str = "0%"
) -> Any:
    chart = book.add_chart({"type": "bar"})
    errors = {
        "type": "custom",
        "plus_values": np.nan_to_num(shown.high - shown.value).round(6).tolist(),
        "minus_values": np.nan_to_num(shown.value - shown.low).round(6).tolist(),
    }
    look = {"fill": {"color": "#7fb8d8"}, "gap": 50, "x_error_bars": errors}
    chart.add_series(_cells(tab, top, len(shown.value), names, values) | look)
    chart.set_legend({"none": True})
    chart.set_y_axis({"reverse": True, "interval_unit": 1, "label_position": "low"})
    chart.set_x_axis(_scale(style))
    return chart


def _cells(tab: str, top: int, count: int, names: int, values: int) -> dict[str, Any]:
    last = top + count - 1
    return {
        "categories": [tab, top, names, last, names],
        "values": [tab, top, values, last, values],
    }


def _scale(style: str) -> dict[str, Any]:
    return {"num_format": style, "major_gridlines": {"visible": True, "line": {"color": "#e3e5e9"}}}
