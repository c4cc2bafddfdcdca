"""Comparing topics or labels across groups and time: shares, averages and findings."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ccgtool.comparing.chart import chart_svg
from ccgtool.comparing.contrasts import Estimate
from ccgtool.comparing.findings import KINDS_OF_MEANS, Finding, joined, list_findings
from ccgtool.comparing.measures import Averages, Breakdown, Evidence, Items
from ccgtool.comparing.question import Question
from ccgtool.comparing.report import findings_tab, measures_tabs
from ccgtool.data.destination import ending_of, writing
from ccgtool.data.ownership import REPORT_ENDINGS
from ccgtool.data.rows import Rows
from ccgtool.data.sheets import Sheet
from ccgtool.data.streams import Source
from ccgtool.data.workbook import Tab


@dataclass(frozen=True, eq=False)
class Comparison:
    items: Items
    question: Question = field(repr=False)
    overall: Estimate = field(repr=False)  # (items,)
    breakdown: Breakdown | None = field(repr=False)
    averages: Averages | None = field(repr=False)
    findings: list[Finding]

    def groups(self) -> dict[str, tuple[int, int]]:
        """The place of each group in `breakdown`. Empty ones are listed if `period` was given."""
        if not (table := self.breakdown):
            return {}
        cells = table.cells()
        return {joined(names): at for at, names in cells if self.question.period or table.sizes[at]}

    def of_items(self) -> list[dict[str, Any]]:
        """What each item gains in JSON: `by` and `intervals`, and `mean` and its kin."""
        groups = self.groups()
        found: list[dict[str, Any]] = [{} for _ in self.items.ids]
        for item, fields in enumerate(found):
            if self.breakdown:
                shares = np.stack([each[..., item] for each in self.breakdown.shares], axis=-1)
                own = {name: _with_interval(shares[at]) for name, at in groups.items()}
                fields["by"] = {name: share for name, (share, _) in own.items()}
                fields["intervals"] = {name: interval for name, (_, interval) in own.items()}
            if averages := self.averages:
                for key, estimate in ("mean", averages.means), ("moves_mean", averages.moves):
                    three = np.array([each[item] for each in estimate])
                    fields[key], fields[f"{key}_interval"] = _with_interval(three)
                fields["n_averaged"] = int(averages.counts[item])
        return found

    def json(self) -> dict[str, Any]:
        """What the report as a whole gains."""

        def listed(are_of_means: bool) -> list[dict[str, Any]]:
            return [
                {self.items.noun: self.items.ids[each.item], "name": self.items.names[each.item]}
                | {key: value for key, value in each._asdict().items() if key != "item"}
                for each in self.findings
                if (each.kind in KINDS_OF_MEANS) == are_of_means
            ]

        document: dict[str, Any] = {"findings": listed(False)}
        if table := self.breakdown:
            groups, axis = self.groups(), table.axes[-1]
            document["groups"] = {name: int(table.sizes[at]) for name, at in groups.items()}
            document["counted"] = {name: int(table.counts[at]) for name, at in groups.items()}
            if axis.is_time:
                document["periods"] = [axis.names[at] for at in axis.proper]
        if averages := self.averages:
            document["mean"] = {
                "column": averages.heading,
                "overall": averages.overall,
                "n_averaged": averages.n_rows,
                "findings": listed(True),
            }
        return document

    def svg(self) -> str:
        return chart_svg(self.items, self.overall, self.breakdown, self.averages, self.findings)

    def _repr_svg_(self) -> str:
        return self.svg()

    def save(
        self, path: Source, rows: Sheet, overview: Sequence[Tab] = (), appendix: Sequence[Tab] = ()
    ) -> None:
        """The chart as .svg; a workbook that ends in `rows` as .xlsx; else just the rows."""
        ending = ending_of(path, REPORT_ENDINGS)
        if ending == ".svg":
            with writing(path, ending) as stream:
                stream.write(self.svg().encode())
        elif ending == ".xlsx":
            findings = [findings_tab(self.items, self.findings)] if self.question else []
            tabs = measures_tabs(
                self.items, self.overall, self.breakdown, self.averages, self.findings
            )
            rows.save_workbook(path, [*findings, *overview, *tabs, *appendix])
        else:
            rows.save(path)


def compare(
    shares: Rows,
    items: Items,
    families: np.ndarray,
    question: Question,
    *,
    counted: np.ndarray | None = None,
    members: Rows | None = None,
) -> Comparison:
    """`shares` is (documents, items), from 0 to 1, and `families` is `Documents.families()`.

    Shares are of the rows in the mask `counted`: by default, those with any item.
    An item's average is over its `members`: by default, the rows with any share of it.
    """
    rows = np.flatnonzero(shares.lengths if counted is None else counted)
    evidence = Evidence(rows, shares.take(rows).csr().astype(float), families[rows])
    breakdown = Breakdown.of(evidence, question.axes) if question.axes else None
    averages = None
    if question.amounts is not None:
        having = (shares if members is None else members).csr()
        averages = Averages.of(str(question.mean), question.amounts, having, families)
    findings = list_findings(items, evidence, question.axes, averages)
    return Comparison(items, question, evidence.overall(), breakdown, averages, findings)


def _with_interval(three: np.ndarray) -> tuple[float | None, list[float] | None]:
    value, low, high = three.tolist()
    return None if np.isnan(value) else value, None if np.isnan(low) else [low, high]
