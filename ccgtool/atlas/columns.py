"""The columns that a page colours, filters and compares by."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ccgtool.atlas.palette import group_colours
from ccgtool.atlas.privacy import impersonal_groups
from ccgtool.comparing.question import Question
from ccgtool.data.corpus import Corpus
from ccgtool.data.groups import Groups, group
from ccgtool.data.label_sets import label_sets
from ccgtool.data.rows import Rows, offsets
from ccgtool.errors import CcgError
from ccgtool.tasks.topics import Topics

MOST_FINDINGS = 30


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    groups: Groups  # Of each label in turn, if cells list several.
    members: Rows  # (documents, groups)

    @classmethod
    def of(
        cls, corpus: Corpus, name: str, cells: list[str], multi: str | None, text: bool
    ) -> "Column":
        rows = np.arange(len(cells))
        labels = cells
        if multi and any(multi in cell for cell in cells):
            names, sets, _ = label_sets(cells, multi)
            labels = [names[at] for at in sets.indices] + [""] * int((sets.lengths == 0).sum())
            rows = np.concatenate([sets.entry_rows(), rows[sets.lengths == 0]])
        groups = group(labels, name) if text else impersonal_groups(corpus, name, labels)
        width = len(groups.names)
        rows, codes = np.divmod(
            np.unique(rows.astype(np.int64) * width + groups.of_document), width
        )
        starts = offsets(np.bincount(rows, minlength=len(cells)))
        ones = np.ones(len(codes), np.float32)
        return cls(name, groups, Rows(starts, codes.astype(np.int32), ones, width))

    def described(self) -> dict[str, Any]:
        groups = self.groups
        return {
            "name": self.name,
            "kind": groups.kind,
            "groups": groups.names,
            "sizes": self.members.column_lengths().tolist(),
            "colours": group_colours(groups.kind, groups.n_proper, len(groups.names)),
            # The group of each period, or -1 for one that is empty.
            "timeline": [
                groups.names.index(period) if period in groups.names else -1
                for period in groups.timeline
            ],
        }

    def findings(self, topics: Topics, multi: str | None) -> list[dict[str, str]]:
        """Those of `topics --by`, less any that names a group which the page keeps back."""
        try:
            question = Question.of(topics.corpus, self.name, multi=multi)
        except CcgError:  # A column can be worth showing, and still be no basis for comparing.
            return []
        return [
            {"topic": str(topics.numbers[finding.item]), "sentence": finding.sentence}
            for finding in replace(topics, question=question).findings
            if finding.group in (None, *self.groups.names)
        ][:MOST_FINDINGS]
