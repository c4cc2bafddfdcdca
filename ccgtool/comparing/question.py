"""What to compare by: the columns of `--by` and `--mean`, read and checked."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ccgtool.data.columns import plain_name
from ccgtool.data.corpus import Corpus
from ccgtool.data.groups import BLANK, MOST_CATEGORIES, OTHER, Groups, group
from ccgtool.data.label_sets import label_sets
from ccgtool.data.periods import EARLIER, LATER
from ccgtool.data.rows import Rows
from ccgtool.data.values import read_amounts
from ccgtool.errors import CcgError, UsageError
from ccgtool.reporting import counted, examples, note

MOST_GROUPS = 10_000


@dataclass(frozen=True, eq=False)
class Axis:
    """The groups of one column, with empty periods among them."""

    heading: str
    names: list[str]
    members: Rows  # (documents, groups)
    proper: np.ndarray  # The indices of the groups that a finding may name: no BLANK, no strays.
    kind: str  # As in `Groups`, or "lists" if a document may be in several
    is_time: bool = False

    @classmethod
    def of(cls, groups: Groups, heading: str) -> Axis:
        proper = list(groups.timeline or groups.names[: groups.n_proper])
        strays = [EARLIER, LATER] if groups.kind == "dates" else []
        before, after = (
            [name] * (name in strays and name in groups.names) for name in (EARLIER, LATER)
        )
        names = [*before, *proper, *after]
        place = {name: at for at, name in enumerate(names)}
        rest = groups.names[groups.n_proper :]
        codes = [place[name] for name in groups.names[: groups.n_proper]]
        codes += range(len(names), len(names) + len(rest))
        members = Rows.one_each(np.array(codes, int)[groups.of_document], len(names) + len(rest))
        indices = np.arange(len(proper)) + len(before)
        return cls(heading, names + rest, members, indices, groups.kind, bool(groups.timeline))

    @classmethod
    def of_lists(cls, cells: Sequence[str], heading: str, separator: str) -> Axis:
        names, members, _ = label_sets(cells, separator)
        order = np.argsort(-members.column_lengths(), kind="stable")
        kept = [names[at] for at in order[:MOST_CATEGORIES]]
        rest = [OTHER] * (len(kept) < len(names))
        members = members.move_columns(np.argsort(order).clip(max=len(kept)), len(kept + rest))
        if (is_blank := members.lengths == 0).any():
            starts = members.indptr[:-1][is_blank]
            indices = np.insert(members.indices, starts, members.width)
            indptr = members.indptr + np.append(0, np.cumsum(is_blank))
            members = Rows(indptr, indices, indices, members.width + 1)
            rest.append(BLANK)
        members = members.with_data(np.ones(len(members.indices)))
        return cls(heading, kept + rest, members, np.arange(len(kept)), "lists")


@dataclass(frozen=True, eq=False)
class Question:
    """It is false if nothing was asked."""

    axes: Sequence[Axis] = ()  # Of two, the second is compared within each group of the first.
    period: str | None = None
    mean: str | None = None  # The heading of `amounts`.
    amounts: np.ndarray | None = None  # (documents,), with NaN for a cell that has no number

    def __bool__(self) -> bool:
        return bool(self.axes or self.mean)

    @classmethod
    def of(
        cls,
        source: Iterable[Corpus],
        by: str | Sequence[str] = (),
        period: str | None = None,
        mean: str | None = None,
        multi: str | None = None,
    ) -> Question:
        """`source` is a corpus's parts."""

        def column(name: str) -> Sequence[str]:
            return [cell for part in source for cell in part.column(name)]

        by = [by] if isinstance(by, str) else by
        if len(by) > 2 or len(set(map(plain_name, by))) < len(by):
            raise UsageError("Give `--by` one column, or two different ones.")
        if period and not by:
            raise UsageError("`--period` needs a column of dates. Name it with `--by`.")
        axes = [_axis(column(name), name, period, multi) for name in by]
        if period and not any(axis.kind == "dates" for axis in axes):
            raise CcgError(
                f"`--period` needs dates, and there are none in {examples(by)}. "
                "Write them as year-month-day, or leave `--period` out."
            )
        if (count := int(np.prod([len(axis.names) for axis in axes]))) > MOST_GROUPS:
            raise CcgError(
                f"That makes {count:,} groups, and the most is {MOST_GROUPS:,}. "
                "Give a longer `--period`, or a column with fewer groups."
            )
        axes.sort(key=lambda axis: axis.is_time)
        return cls(axes, period, mean, None if mean is None else _amounts(column(mean), mean))


def _axis(cells: Sequence[str], heading: str, period: str | None, multi: str | None) -> Axis:
    groups = group(cells, heading, period)
    if multi and groups.kind != "dates" and any(multi in cell for cell in set(cells)):
        return Axis.of_lists(cells, heading, multi)
    axis = Axis.of(groups, heading)
    if groups.kind == "dates":
        sizes = axis.members.column_lengths()
        if outside := int(sizes.sum() - sizes[axis.proper].sum()):
            note(
                f"The trends leave out {counted(outside, 'row')} whose {heading} is missing, "
                "unreadable or far from the others."
            )
    return axis


def _amounts(cells: Sequence[str], heading: str) -> np.ndarray:
    tally = Counter(filter(None, map(str.strip, cells)))
    numbers = read_amounts(tally)
    if not numbers:
        raise CcgError(
            f"`--mean` needs numbers in one unit, and the column {heading!r} has "
            f"{examples(tally) or 'only blanks'}. Name a column of ratings or amounts."
        )
    amounts = np.array([numbers.get(cell.strip(), np.nan) for cell in cells])
    if missing := int(np.isnan(amounts).sum()):
        unread = [cell for cell in tally if cell not in numbers]
        such = f", such as {examples(unread)}" if unread else ""
        note(
            f"The averages leave out {counted(missing, 'row')} with no number for {heading}{such}."
        )
    return amounts
