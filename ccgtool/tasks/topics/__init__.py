"""What is in a corpus: the model's topics, and each document's place among them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np

from ccgtool.comparing import Comparison, compare
from ccgtool.comparing.findings import Finding
from ccgtool.comparing.measures import Items
from ccgtool.comparing.question import Question
from ccgtool.data.archive import pack_json
from ccgtool.data.corpus import Corpus
from ccgtool.data.destination import ending_of
from ccgtool.data.files import Shards
from ccgtool.data.ownership import REPORT_ENDINGS, ROW_ENDINGS
from ccgtool.data.rows import Rows
from ccgtool.data.sheets import Sheet, Tabular, with_own_columns
from ccgtool.data.snippets import Example, examples_of
from ccgtool.data.streams import Source
from ccgtool.data.tab_names import NAMES_TAB
from ccgtool.errors import CcgError
from ccgtool.inputs import CorpusLike, ModelLike, corpus_of, model_of
from ccgtool.keywords import public, several, whole
from ccgtool.reporting import counted, note
from ccgtool.tasks.topics.assignment import Assignment
from ccgtool.tasks.topics.bundling import with_bundles
from ccgtool.tasks.topics.editing import NAMES_COLUMNS, Names, topic_id
from ccgtool.tasks.topics.outline import Outline
from ccgtool.tasks.topics.regions import Regions


class Topic(NamedTuple):
    topic: int | str  # From 1. A part is a string, such as "7.1".
    name: str
    words: list[str]
    share: float
    n_documents: int
    examples: list[Example]
    by: dict[str, float | None] | None = None  # Its share in each group.
    intervals: dict[str, list[float] | None] | None = None
    mean: float | None = None


@dataclass(frozen=True, eq=False)
class Topics(Tabular):
    """Going through it gives each `Topic`, and `sheet()` each document's row."""

    corpus: Shards[Corpus]
    regions: Regions
    assigned: Assignment
    top: int
    question: Question

    def __repr__(self) -> str:
        return f"<Topics: {'; '.join(self.regions.names)}>"

    @property
    def main(self) -> np.ndarray:
        """Each document's topic, as an index from 0; -1 is none."""
        return self.assigned.leading[:, 0]

    @property
    def numbers(self) -> list[int | str]:
        return [int(id) if id.isdecimal() else id for id in self.regions.outline.ids]

    @property
    def sizes(self) -> np.ndarray:
        """How many documents have each topic as their main one."""
        return np.bincount(self.main[self.main >= 0], minlength=len(self.regions))

    def __iter__(self) -> Iterator[Topic]:
        regions = self.regions
        shown = self._examples(self.main, len(regions), self.top)
        compared = self.comparison.of_items() if self.question else [{}] * len(regions)
        for topic, (number, size) in enumerate(zip(self.numbers, self.sizes.tolist(), strict=True)):
            share = float(regions.shares[topic])
            more = map(compared[topic].get, ["by", "intervals", "mean"])
            yield Topic(
                number, regions.names[topic], regions.words[topic], share, size, shown[topic], *more
            )

    @cached_property
    def comparison(self) -> Comparison:
        """Shares are of the rows that have a topic, and averages go by each row's main topic."""
        documents = self.corpus.documents()
        unit = "passage" if documents.are_passages else "document"
        return compare(
            self.assigned.shares,
            Items(self.numbers, self.regions.names, "topic", unit),
            documents.families(),
            self.question,
            members=Rows.one_each(self.main, len(self.regions)),
        )

    @property
    def findings(self) -> list[Finding]:
        return self.comparison.findings

    def save(self, path: Source) -> None:
        """A report as .xlsx, a chart as .svg, rows as .csv, .tsv or .jsonl, or arrays as .npz."""
        if ending_of(path, REPORT_ENDINGS) not in (".xlsx", ".svg"):
            return super().save(path)
        columns = ["topic", "name", "share", "documents", "words"]
        columns += [f"example {rank + 1}" for rank in range(self.top)]
        rows = (
            [
                *(each.topic, each.name, each.share, each.n_documents, ", ".join(each.words)),
                *(example.snippet for example in each.examples),
            ]
            for each in self
        )
        overview = Sheet(columns, rows).tab("Topics", share="0.0%")
        self.comparison.save(path, self.sheet(), [overview], [self.names_sheet().tab(NAMES_TAB)])

    def _examples(self, topics: np.ndarray, n_topics: int, count: int) -> list[list[Example]]:
        rows = [self.assigned.most_typical(topics == topic, count) for topic in range(n_topics)]
        return examples_of(self.corpus, rows, [()] * n_topics)

    def sheet(self) -> Sheet:
        numbers, names = self.numbers, self.regions.names

        def cells(topic: int, share: float) -> list[Any]:
            return (
                [numbers[topic], names[topic], round(share, 4)] if topic >= 0 else [None, "", None]
            )

        pairs = zip(
            self.assigned.leading.tolist(), self.assigned.leading_shares.tolist(), strict=True
        )
        rows = (
            [*cells(topics[0], shares[0]), *cells(topics[1], shares[1])] for topics, shares in pairs
        )
        columns = [
            f"{rank}{part}" for rank in ("topic", "runner_up") for part in ("", "_name", "_share")
        ]
        return with_own_columns(self.corpus, Sheet(columns, rows))

    def names_sheet(self) -> Sheet:
        """A row for each topic or part, ready to edit and to give back as `names`."""
        outline = self.regions.outline
        leaves = self.assigned.leaves
        sizes = np.bincount(leaves + 1, minlength=len(outline.leaves) + 1)[1:].tolist()
        shown = self._examples(leaves, len(sizes), 1)
        rows = [
            [
                id,
                outline.leaf_names[leaf] if (given := outline.given_names[leaf]) is None else given,
                sizes[leaf],
                ", ".join(outline.leaf_words[leaf]),
                "".join(example.snippet for example in shown[leaf]),
                outline.made_for,
            ]
            for leaf, id in enumerate(outline.leaves)
        ]
        return Sheet(NAMES_COLUMNS, rows)

    def arrays(self) -> dict[str, Any]:
        """Topics are counted from 1 in the order of `numbers`; 0 is none."""
        leading, shares = self.assigned.leading + 1, self.assigned.leading_shares
        return {
            "topic_of_cell": self.regions.of_cell.reshape(self.regions.torus.grid) + 1,
            "shares": self.regions.shares,
            "numbers": pack_json(self.numbers),
            "names": pack_json(self.regions.names),
            "words": pack_json(self.regions.words),
            "ids": pack_json(self.corpus.documents().ids),
            "topic": leading[:, 0],
            "topic_share": shares[:, 0],
            "runner_up": leading[:, 1],
            "runner_up_share": shares[:, 1],
        }


@public(top=whole(0), split=several(lambda id: str(id)))
def find_topics(
    model: ModelLike,
    corpus: CorpusLike,
    count: int | None = None,
    by: str | Sequence[str] = (),
    *,
    period: str | None = None,
    mean: str | None = None,
    multi: str | None = None,
    names: Source | Mapping[Any, str] | None = None,
    split: int | str | Sequence[int | str] = (),
    write_names: Source | None = None,
    top: int = 2,
) -> Topics:
    """The model's `count` topics in a corpus, compared across one or two columns `by`.

    `names` is a sheet, or a dict from topics to names.
    """
    if write_names is not None:
        ending_of(write_names, ROW_ENDINGS)
    model = model_of(model)
    shards = corpus_of(corpus, model)
    question = Question.of(shards, by, period, mean, multi)
    parts = [topic_id(str(id), "`--split`") for id in cast(list[str], split)]
    outline = Outline(with_bundles(model, shards), count, parts, Names.of(names))
    assigned = Assignment.of(outline, shards)
    note(f"{counted(len(outline), 'topic')} in {counted(len(assigned.leaves), 'document')}.")
    assigned.note()
    totals = assigned.shares.column_sums()
    regions = Regions(outline, totals / (totals.sum() or 1))
    topics = Topics(shards, regions, assigned, top, question)
    if write_names is not None:
        _write_names(topics.names_sheet(), write_names, names)
        note(f"Edit the names in {write_names}, and give it back with `--names`.")
    return topics


def _write_names(sheet: Sheet, path: Source, read: Any) -> None:
    """An earlier sheet is replaced only if the new one carries its names."""
    was_read = isinstance(read, str | PathLike) and Path(path).resolve() == Path(read).resolve()
    names = Names.of({row[0]: row[1] for row in sheet.rows}).of_topic
    if Path(path).is_file() and not was_read and Names.of(path).of_topic != names:
        raise CcgError(
            f"{path} holds other names, which may be your edits. "
            "Give it as `--names` too, or name a new file with `--write-names`."
        )
    sheet.save(path)
