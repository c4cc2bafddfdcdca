"""The jobs of `ccg classify`, each from a loaded problem to its report."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from ccgtool.cli.comparing import deliver
from ccgtool.cli.destinations import written
from ccgtool.cli.evaluations import report_evaluations
from ccgtool.cli.messages import counted, progress, say
from ccgtool.cli.output import Table
from ccgtool.cli.sheets import with_own_columns
from ccgtool.data.corpus import Corpus
from ccgtool.data.documents import Documents
from ccgtool.data.files import Shards, load, load_shards
from ccgtool.data.model import Model
from ccgtool.errors import CcgError, UsageError
from ccgtool.tasks import classify as task
from ccgtool.tasks.classify.evaluation import USUAL_FOLDS, rare_classes
from ccgtool.tasks.classify.explanation import corpus_in
from ccgtool.tasks.classify.prediction import Answer
from ccgtool.tasks.pairs import Input, match_pairs
from ccgtool.tasks.snippets import snippets

_PROBABILITIES = {"probability": ".0%", "runner_up_probability": ".0%"}


def load_new(file: str, kinds: Sequence[str]) -> Input | Shards[Any]:
    """A file to predict, or a folder that will be read a shard at a time."""
    return load_shards(file, ["embedding", "corpus"]) if Path(file).is_dir() else load(file, kinds)


@dataclass(frozen=True)
class Job:
    problem: task.Problem
    corpus: Shards[Corpus] | None  # From --corpus.
    model: Model | None
    as_json: bool
    output: str | None

    def evaluate(self, folds: int | None, split: str | None) -> None:
        problem = self.problem
        if split is not None:
            if (corpus := self._corpus_of(problem.inputs, problem.documents)) is None:
                raise UsageError("--split reads a column of the corpus. Add --corpus FILE.")
            evaluation = task.evaluate_split(problem, corpus.column(split))
            tested = len(evaluation.runs[0].rows)
            note = f" Tested on the {counted(tested, 'row')} marked test."
        else:
            with progress("Cross-validating") as update:
                evaluation = task.cross_validate(problem, folds, update)
            rare = rare_classes(problem, folds or USUAL_FOLDS)
            note = f" Some classes have fewer members than there are folds: {rare}." * bool(rare)
        report_evaluations(problem, [evaluation], self.as_json, self.output)
        self._summarise(self._left_out() + note)

    def curve(self, per_class: Sequence[int], repeats: int) -> None:
        with progress("Drawing labels") as update:
            curve = task.learning_curve(self.problem, per_class, repeats, update)
        report_evaluations(self.problem, curve, self.as_json, self.output)
        self._summarise(self._left_out())

    def fill(self, explain: bool) -> None:
        problem = self.problem
        corpus = self._corpus_of(problem.inputs, problem.documents)
        if explain:
            self._explainer(problem.classes.codes, corpus)  # Any refusal comes before the work.
        filled = task.fill(problem)
        self._answer([(filled, corpus)], self._explainer(filled.codes, corpus) if explain else None)

    def predict(self, new: Sequence[Input | Shards[Any]], explain: bool) -> None:
        """Here --corpus is that of the new documents."""
        explainer = self._explainer(self.problem.classes.codes, None) if explain else None
        count = len(new[0]) if isinstance(new[0], Shards) else 1
        shards = self.corpus if self.corpus is not None and len(self.corpus) == count else None
        if self.corpus is not None and shards is None and count > 1:
            raise CcgError(
                f"{self.corpus.name} is not cut into the same shards as {new[0].name}. "
                "Give --corpus the folder that was embedded."
            )
        batches = (
            (
                batch,
                self._corpus_of(batch.inputs, batch.documents, shards[index] if shards else None),
            )
            for index, batch in enumerate(task.predict(self.problem, new))
        )
        self._answer(batches, explainer)

    def _answer(
        self,
        batches: Iterable[tuple[task.Predictions, Corpus | None]],
        explainer: task.Explainer | None,
    ) -> None:
        tally = Counter[str]()

        def tabulated(batch: task.Predictions, corpus: Corpus | None) -> Table:
            answers = list(batch)
            tally.update(answer.status for answer in answers)
            table = Table(Answer._fields, answers, formats=_PROBABILITIES)
            if explainer is not None:
                inputs = [*batch.inputs, *([corpus] if corpus is not None else [])]
                seen = batch.documents is self.problem.documents
                reasons = zip(answers, explainer.behind(inputs, batch.codes, seen), strict=True)
                rows = [[*answer, *_joined(*reason)] for answer, reason in reasons]
                table = replace(table, columns=[*table.columns, "words", "regions"], rows=rows)
            return self._as_sheet(table, corpus)

        tables = (tabulated(*batch) for batch in batches)
        first = next(tables)
        rows = chain(first.rows, chain.from_iterable(table.rows for table in tables))
        typical = [self._typical(explainer)] if explainer is not None else []

        def document(table: Table) -> dict[str, Any]:
            classes = {"classes": _records(typical[0])} if typical else {}
            return {"predictions": _records(table), **classes}

        deliver(replace(first, rows=rows), document, self.as_json, self.output, typical)
        lost = f" {tally['unplaced']:,} unplaced, with no known word." * bool(tally["unplaced"])
        self._summarise(f" Labelled {counted(tally['predicted'], 'document')}.{lost}")

    def _as_sheet(self, table: Table, corpus: Corpus | None) -> Table:
        """With --corpus and -o, the user's own columns take the place of the id."""
        if self.corpus is None or corpus is None or not self.output:
            return table
        added = Table(table.columns[1:], (row[1:] for row in table.rows))
        # The added columns hold the labels already.
        unlabelled = replace(corpus.documents, labels=[""] * len(corpus))
        return with_own_columns([replace(corpus, documents=unlabelled)], added)

    def suggest(self, count: int) -> None:
        problem = self.problem
        corpus = self._corpus_of(problem.inputs, problem.documents)
        found = task.suggest(problem, count)
        columns = ["id", "guess", "probability", "stands_for"]
        rows: list[list[Any]] = [[problem.documents.ids[row], *rest] for row, *rest in found]
        if corpus is not None:
            corpus = corpus.take(np.array([suggestion.row for suggestion in found]))
            columns.append("snippet")
            rows = [[*row, text] for row, text in zip(rows, snippets(corpus), strict=True)]
        table = self._as_sheet(Table(columns, rows, formats=_PROBABILITIES), corpus)
        deliver(table, lambda table: {"suggestions": _records(table)}, self.as_json, self.output)
        say(f"{counted(len(found), 'document')} to label next.{written(self.output or '-')}")

    def describe(self) -> None:
        corpus = self._corpus_of(self.problem.inputs, self.problem.documents)
        table = self._typical(self._explainer(self.problem.classes.codes, corpus))
        deliver(table, lambda table: {"classes": _records(table)}, self.as_json, self.output)
        self._summarise("")

    def _explainer(self, codes: np.ndarray, corpus: Corpus | None) -> task.Explainer:
        inputs = [*self.problem.inputs, *([corpus] if corpus is not None else [])]
        return task.Explainer.of(inputs, codes, len(self.problem.classes), self.model)

    def _typical(self, explainer: task.Explainer) -> Table:
        names = self.problem.classes.names
        rows = [[name, *_joined(*explainer.typical(code))] for code, name in enumerate(names)]
        return Table(["label", "words", "regions"], rows, "Typical of each class")

    def _corpus_of(
        self, inputs: Sequence[Input], documents: Documents, shard: Corpus | None = None
    ) -> Corpus | None:
        """--corpus, or one shard of it, in the order of these documents; else a corpus input."""
        if self.corpus is None:
            return corpus_in(inputs)
        corpus = Corpus.stack(list(self.corpus)) if shard is None else shard
        return corpus.take(match_pairs(documents, corpus.documents, inputs[0].name, corpus.name))

    def _left_out(self) -> str:
        problem, labelled = self.problem, self.problem.classes.labelled
        unlabelled = len(problem.documents) - len(labelled)
        unplaced = int((~problem.placed[labelled]).sum())
        return f" {unlabelled:,} more have no label." * bool(unlabelled) + (
            f" {unplaced:,} unplaced, with no known word, count as mistakes." * bool(unplaced)
        )

    def _summarise(self, outcome: str) -> None:
        classes = self.problem.classes
        changes = [f"{old!r} as {new!r}" for old, new in classes.respelled.items()]
        more = f", and {len(changes) - 3:,} more" * (len(changes) > 3)
        say(
            f"{counted(len(classes.labelled), 'labelled document')} in {len(classes):,} classes."
            + f" Read {', '.join(changes[:3])}{more}." * bool(changes)
            + outcome
            + written(self.output or "-")
        )


def _joined(words: list[str], regions: list[str]) -> tuple[str, str]:
    return ", ".join(words), "; ".join(regions)


def _records(table: Table) -> list[dict[str, Any]]:
    return [dict(zip(table.columns, row, strict=True)) for row in table.rows]
