"""The jobs of `ccg classify`, each from a loaded problem to its report."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ccgtool.cli.comparing import deliver
from ccgtool.cli.destinations import written
from ccgtool.cli.evaluations import report_evaluations
from ccgtool.cli.messages import counted, progress, say
from ccgtool.cli.output import Table
from ccgtool.data.corpus import Corpus
from ccgtool.data.documents import Documents
from ccgtool.data.files import Shards, load, load_shards
from ccgtool.data.model import Model
from ccgtool.errors import UsageError
from ccgtool.tasks import classify as task
from ccgtool.tasks.classify.evaluation import USUAL_FOLDS, rare_classes
from ccgtool.tasks.classify.prediction import Answer
from ccgtool.tasks.pairs import Input, match_pairs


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
        self._answer([task.fill(self.problem)])

    def predict(self, new: Sequence[Input | Shards[Any]], explain: bool) -> None:
        self._answer(task.predict(self.problem, new))

    def _answer(self, batches: Iterable[task.Predictions]) -> None:
        tally = Counter[str]()

        def rows() -> Iterator[Answer]:
            for batch in batches:
                for answer in batch:
                    tally[answer.status] += 1
                    yield answer

        table = Table(Answer._fields, rows())
        deliver(table, _listed("predictions"), self.as_json, self.output)
        lost = f" {tally['unplaced']:,} unplaced, with no known word." * bool(tally["unplaced"])
        self._summarise(f" Labelled {counted(tally['predicted'], 'document')}.{lost}")

    def _corpus_of(self, inputs: Sequence[Input], documents: Documents) -> Corpus | None:
        """--corpus in the order of these documents, or else a corpus among the inputs."""
        if self.corpus is None:
            return next((source for source in inputs if isinstance(source, Corpus)), None)
        whole = Corpus.stack(list(self.corpus))
        return whole.take(match_pairs(documents, whole.documents, inputs[0].name, self.corpus.name))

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


def _listed(key: str) -> Callable[[Table], dict[str, Any]]:
    return lambda table: {key: [dict(zip(table.columns, row, strict=True)) for row in table.rows]}
