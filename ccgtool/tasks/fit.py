"""Fitting a model to a corpus."""

from __future__ import annotations

import hashlib
from dataclasses import replace
from functools import partial

import numpy as np

from ccgtool.data.corpus import Corpus, inverse_document_frequency
from ccgtool.data.embedding import Embedding
from ccgtool.data.files import Shards, as_shards
from ccgtool.data.model import Grid, Model
from ccgtool.data.torus import Torus
from ccgtool.errors import CcgError
from ccgtool.grid.schedule import choose_torus
from ccgtool.grid.train import Fitted, Observer, Record, Training
from ccgtool.machine import Runner, require_memory
from ccgtool.tasks.fit_settings import FitSettings
from ccgtool.tasks.training_set import TrainingSet


def _ignore(record: Record) -> None:
    pass


def count_with_words(corpus: Corpus | Shards[Corpus]) -> int:
    return sum(int(np.count_nonzero(shard.counts.lengths)) for shard in as_shards(corpus))


def torus_for(corpus: Corpus | Shards[Corpus], settings: FitSettings) -> Torus:
    """The torus that `fit` will use."""
    return choose_torus(count_with_words(corpus), settings.grid, settings.window)


def fit(
    corpus: Corpus | Shards[Corpus],
    settings: FitSettings | None = None,
    init: Model | None = None,
    observe: Observer = _ignore,
    runner: Runner = map,
) -> Model:
    """Fit a model; with `init`, continue that one on these documents. Labels are never read."""
    settings = settings or FitSettings()
    if init is not None:
        settings = settings.on_grids_of(init.torus, init.kind, len(init.grids))
        settings = settings if settings.exact else settings.inheriting(weighting=init.weighting)
    settings = settings.with_defaults()
    # A cluster takes whole grids if there are several, and otherwise the shards of the one.
    sends_grids = runner is not map and settings.ensemble != 1
    documents = TrainingSet(
        as_shards(corpus),
        settings,
        init.vocabulary if init else None,
        map if sends_grids else runner,
    )
    torus = choose_torus(documents.n_with_words, settings.grid, settings.window)
    _require_memory(documents, torus, settings)
    member = partial(_fit_member, documents, torus, settings, _ignore if sends_grids else observe)
    starts = enumerate(init.grids if init else [None] * (settings.ensemble or 1))
    fitted = list((runner if sends_grids else map)(member, starts))
    if init is None:  # A continued model keeps its order, so that its map stays the same.
        fitted.sort(key=lambda member: -member[1])
    return _model(documents, torus, settings, [grid for grid, _ in fitted], init)


def fit_onto(
    corpus: Corpus,
    embedding: Embedding,
    settings: FitSettings | None = None,
    observe: Observer = _ignore,
) -> Model:
    """A second modality: hold each pair's θ, and learn these words on the same grids."""
    from ccgtool.tasks.pairs import match_pairs

    torus = embedding.torus
    settings = (
        (settings or FitSettings())
        .on_grids_of(torus, embedding.kind, embedding.n_grids)
        .with_defaults()
    )
    partners = match_pairs(corpus.documents, embedding.documents, corpus.name, embedding.name)
    usable = embedding.placed[partners]
    if not usable.any():
        raise CcgError(f"{embedding.name} has no placed document. Check the command that wrote it.")
    documents = TrainingSet(as_shards(corpus.take(usable)), settings)
    _require_memory(documents, torus, settings)
    rows, grids = partners[usable][documents.kept], []
    for index in range(embedding.n_grids):
        theta = embedding.theta_of(index).take(rows)
        if not theta.lengths.all():
            raise CcgError(
                f"{embedding.name} is damaged: a document is missing from one of its grids. "
                "Make it again."
            )
        grids.append(_training(documents, torus, settings, observe, index).onto(theta)[0])
    return replace(_model(documents, torus, settings, grids, None), identity=embedding.identity)


def _require_memory(documents: TrainingSet, torus: Torus, settings: FitSettings) -> None:
    n_words, entries = documents.vocabulary.size, 15 * np.sqrt(documents.mass)
    if settings.exact:
        needed = torus.size * (40 * n_words + 32 * documents.n_documents)
    else:
        window_table = (
            0.75 * n_words * torus.size + 4 * np.minimum(entries * torus.area, torus.size).sum()
        )
        needed = (
            window_table
            + 8 * ((settings.ensemble or 1) + 3) * np.minimum(entries, torus.size).sum()
        )
    job = f"Fitting grid {torus} to {n_words:,} words"
    require_memory(needed, job, "Use a smaller grid, or vectorize with --max-words.")


def _training(
    documents: TrainingSet, torus: Torus, settings: FitSettings, observe: Observer, index: int
) -> Training:
    """For member `index` of the ensemble."""

    def report(record: Record) -> None:
        observe(replace(record, done=(index + record.done) / (settings.ensemble or 1)))

    alpha = None if isinstance(settings.alpha, str) else settings.alpha
    rng = np.random.default_rng([settings.seed, index + 1])
    return Training(
        documents, torus, str(settings.kind), settings.effort, alpha, settings.beta, rng, report
    )


def _fit_member(
    documents: TrainingSet,
    torus: Torus,
    settings: FitSettings,
    observe: Observer,
    start: tuple[int, Grid | None],
) -> Fitted:
    index, earlier = start
    training = _training(documents, torus, settings, observe, index)
    if settings.exact:
        return training.exactly(earlier)
    return training.afresh() if earlier is None else training.continuing(earlier)


def _model(
    documents: TrainingSet,
    torus: Torus,
    settings: FitSettings,
    grids: list[Grid],
    init: Model | None,
) -> Model:
    frequencies, n_documents = documents.frequencies.astype(np.float64), documents.n_documents
    hashes = documents.row_hashes
    if init is not None:
        # The IDF formula, solved for the earlier documents' frequencies.
        frequencies[: len(init.idf)] += np.round(
            (1 + init.n_documents) * np.exp(1.0 - init.idf) - 1
        )
        n_documents, hashes = n_documents + init.n_documents, np.union1d(hashes, init.row_hashes)
    fingerprints = "".join(grid.fingerprint() for grid in grids)
    return Model(
        torus=torus,
        grids=tuple(grids),
        identity=hashlib.sha256(fingerprints.encode()).hexdigest()[:32],
        vocabulary=documents.vocabulary,
        idf=inverse_document_frequency(np.maximum(frequencies, 0), n_documents),
        row_hashes=hashes,
        n_documents=n_documents,
        kind=str(settings.kind),
        weighting=str(settings.weighting),
    )
