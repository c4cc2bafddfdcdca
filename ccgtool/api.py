"""The commands as functions, where keywords and plain values are handier than settings objects.

Keywords have the names and meanings of the commands' options.
"""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike
from typing import Any

import numpy as np

from ccgtool.atlas.figure import make_figure
from ccgtool.atlas.page import make_map
from ccgtool.data.archive import Source, check_amounts
from ccgtool.data.corpus import Corpus
from ccgtool.data.documents import Documents
from ccgtool.data.embedding import Embedding
from ccgtool.data.files import Shards, Stored, as_shards, load_vocabulary
from ccgtool.data.gram import Gram
from ccgtool.data.model import Model
from ccgtool.data.rows import Rows
from ccgtool.data.torus import parse_shape
from ccgtool.data.vocabulary import Vocabulary
from ccgtool.errors import CcgError, UsageError
from ccgtool.tasks import classify as classifying
from ccgtool.tasks import describe
from ccgtool.tasks import embed as embedding
from ccgtool.tasks import fit as fitting
from ccgtool.tasks import kernel as comparing
from ccgtool.tasks import tune as tuning
from ccgtool.tasks.features import Measure, Part
from ccgtool.tasks.fit_settings import FitSettings
from ccgtool.tasks.pairs import Input
from ccgtool.tasks.topics import find_topics
from ccgtool.text.columns import Roles, documents_of, text_columns_of, uncounted
from ccgtool.text.pruning import Thresholds
from ccgtool.text.sources import Batch, Reading
from ccgtool.text.tables import batched
from ccgtool.text.vectorize import Wording, vectorize_files

Size = str | int | Sequence[int]  # "40x40", (40, 40) or 200

topics, map, figure = find_topics, make_map, make_figure


def vectorize(
    source: Any,
    *,
    text: str | Sequence[str] = (),
    label: str | None = None,
    id: str | None = None,
    like: Model | Corpus | Source | None = None,
    stop_words: str | None = None,
    stem: str | None = None,
    phrases: bool = False,
    strip: str | Sequence[str] = (),
    min_df: float | None = None,
    max_df: float | None = None,
    max_words: int | None = None,
    quantize: int | None = None,
    seed: int = 0,
    **reading: Any,
) -> Corpus:
    """A corpus from a path, a list of `Path`s, a data frame or dict of columns, or texts.

    Files also take the keywords where, sheet, encoding, format, vocab and labels.
    """
    roles, thresholds = Roles(_several(text), label, id), Thresholds(min_df, max_df, max_words)
    wording = Wording(stop_words, stem, phrases, _several(strip), thresholds, quantize, seed)
    if isinstance(like, Model | Corpus):
        known: Vocabulary | None = like.vocabulary
    else:
        known = None if like is None else load_vocabulary(like)
    if isinstance(source, Mapping) or hasattr(source, "columns"):
        names = source.keys() if isinstance(source, Mapping) else source.columns
        columns = {str(name): _cells(source[name]) for name in names}
    else:
        items = [source] if isinstance(source, str | PathLike) else list(source)
        if isinstance(source, str) or (items and all(isinstance(i, PathLike) for i in items)):
            reading["where"] = _several(reading.get("where", ()))
            return vectorize_files(items, Reading(roles, **reading), wording, known)[0]
        if not all(isinstance(item, str) or _is_missing(item) for item in items):
            raise UsageError("Each text must be one string. For a matrix, use from_counts.")
        columns = {"text": _cells(items)}
    if reading or quantize:
        raise UsageError(f"{min(reading, default='quantize')} is not for data in memory.")
    return wording.job("the table", known).in_memory(_batches(columns, roles))


def from_counts(
    matrix: Any, words: Iterable[str] | None = None, labels: Iterable[Any] | None = None
) -> Corpus:
    """A corpus from a SciPy matrix or an array of shape (documents, words)."""
    if np.ndim(matrix) != 2:
        raise UsageError(
            f"This {type(matrix).__name__} is neither a corpus nor a matrix of counts. "
            "Use vectorize for texts and tables, and load for a saved corpus."
        )
    counts = Rows.of(matrix)
    check_amounts(counts.data, "The matrix")
    names, classes = (None if each is None else _cells(each) for each in (words, labels))
    for noun, given, needed in ("words", names, counts.width), ("labels", classes, len(counts)):
        if given is not None and len(given) != needed:
            raise CcgError(f"The matrix needs {needed:,} {noun}, and {len(given):,} were given.")
    if names and len(set(names)) < len(names):
        raise CcgError("Two columns of the matrix have the same word. Add them, or rename one.")
    return Corpus(counts, Vocabulary(counts.width, names), Documents.numbered(len(counts), classes))


def fit(
    corpus: Corpus | Shards[Corpus] | Any,
    grid: Size | None = None,
    window: Size | None = None,
    *,
    kind: str | None = None,
    ensemble: int | None = None,
    weighting: str | None = None,
    effort: str = "normal",
    alpha: float | str = 1.0,
    beta: float | None = None,
    exact: bool = False,
    holdout: float = 0.0,
    seed: int = 0,
    init: Model | None = None,
    onto: Embedding | None = None,
) -> Model:
    """Fit a model to a corpus or a matrix; or continue `init`; or learn words `onto` a grid."""
    sizes = (None if size is None else _shape(size) for size in (grid, window))
    settings = FitSettings(
        next(sizes), next(sizes), kind, weighting, ensemble, effort, exact, beta, alpha, holdout,
        seed,
    )  # fmt: skip
    if onto is None:
        return fitting.fit(_shards(corpus), settings, init)
    settings.check_onto(continues=init is not None)
    return fitting.fit_onto(_shards(corpus).whole(), onto, settings)


def embed(
    model: Model, corpus: Corpus | Shards[Corpus] | Any, steps: int | None = None
) -> Embedding:
    """θ for each document of a corpus or a matrix."""
    return Embedding.stack([embedding.embed(model, part, steps) for part in _shards(corpus)])


def kernel(
    *inputs: Input,
    against: Part | Sequence[Part] = (),
    similarity: str = "hellinger",
    of: str = "cells",
    weighting: str = "log",
    top: int | None = None,
) -> Gram:
    """The mean of the kernels of embeddings and corpora about the same documents."""
    targets = against if isinstance(against, Sequence) else [against]
    return comparing.kernel(inputs, targets, Measure(similarity, of, weighting), top)


def classify(
    *inputs: Input,
    folds: int | None = None,
    similarity: str = "hellinger",
    of: str = "cells",
    weighting: str = "log",
    method: str = "svm",
    choose: bool = False,
    seed: int = 0,
) -> classifying.Evaluation:
    """Cross-validate on the labelled documents. The other jobs start from a `Problem`."""
    settings = classifying.Settings(Measure(similarity, of, weighting), method, choose, seed)
    return classifying.cross_validate(classifying.Problem(inputs, settings), folds)


def tune(
    corpus: Corpus | Shards[Corpus] | Any,
    grid: Sequence[Size] = (),
    window: Sequence[Size] = (),
    *,
    use_labels: bool = False,
    kind: str | None = None,
    effort: str = "normal",
    seed: int = 0,
) -> list[tuning.Trial]:
    """Try each of a list of grids with each of a list of windows. The best trial comes first."""
    grids, windows = ([_shape(size) for size in _several(sizes)] for sizes in (grid, window))
    settings = FitSettings(kind=kind, effort=effort, seed=seed)
    return tuning.tune(_shards(corpus), grids, windows, use_labels, settings)


def info(source: Stored | Shards[Any] | Source) -> dict[str, Any]:
    """The kind and sizes of an object or a file."""
    if isinstance(source, Corpus | Embedding):
        return describe.describe(as_shards(source))
    is_open = isinstance(source, Model | Gram | Shards)
    return describe.describe(source if is_open else describe.open_any(source))  # type: ignore[arg-type]


def _several(values: Any) -> Sequence[Any]:
    return [values] if isinstance(values, str | int) else list(values)


def _shape(size: Size) -> tuple[int, ...]:
    if isinstance(size, str):
        return parse_shape(size)
    try:
        return tuple(operator.index(n) for n in (size if isinstance(size, Iterable) else [size]))
    except TypeError:
        raise UsageError(f"{size!r} is not a size. Write '40x40', (40, 40) or 200.") from None


def _shards(corpus: Any) -> Shards[Corpus]:
    return as_shards(corpus if isinstance(corpus, Corpus | Shards) else from_counts(corpus))


def _is_missing(value: Any) -> bool:
    """None, or a NaN, NA or NaT, none of which is plainly equal to itself."""
    return value is None or str(value == value) in ("False", "<NA>")


def _cells(values: Iterable[Any]) -> list[str]:
    return [v if type(v) is str else "" if _is_missing(v) else str(v) for v in values]


def _batches(columns: dict[str, list[str]], roles: Roles) -> Iterator[Batch]:
    if len(lengths := {len(cells) for cells in columns.values()}) != 1:
        raise CcgError("The table needs one or more columns, all of one length.")
    rows, name = range(1, lengths.pop() + 1), "the table"
    texts = text_columns_of(columns, roles, name, rows)
    whole = uncounted(columns, texts, documents_of(columns, roles, name, rows), name)
    start = 0
    for part in batched(whole.texts or [], len):
        yield Batch(whole.take(slice(start, start := start + len(part))))
