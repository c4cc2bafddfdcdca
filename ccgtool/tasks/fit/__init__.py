"""Fitting a model to a corpus."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ccgtool.cluster import connect
from ccgtool.data.corpus import Corpus, inverse_document_frequency
from ccgtool.data.documents import pick
from ccgtool.data.embedding import Embedding
from ccgtool.data.files import Shards, as_shards
from ccgtool.data.matching import same_rows
from ccgtool.data.model import Grid, Model
from ccgtool.data.streams import Source
from ccgtool.data.torus import Torus
from ccgtool.errors import CcgError, UsageError
from ccgtool.grid.completion import held_out
from ccgtool.grid.schedule import choose_torus
from ccgtool.grid.train import Fitted, Training
from ccgtool.inputs import CorpusLike, ModelLike, continuing, corpus_of, listed, model_of, whole_of
from ccgtool.keywords import Size, public, size
from ccgtool.machine import Runner, require_memory
from ccgtool.reporting import counted, examples, note, progress
from ccgtool.tasks.fit.pairing import with_pairing
from ccgtool.tasks.fit.settings import FitSettings
from ccgtool.tasks.fit.training_set import TrainingSet
from ccgtool.tasks.topics.assignment import Assignment
from ccgtool.tasks.topics.bundling import bundler
from ccgtool.tasks.topics.editing import Names
from ccgtool.tasks.topics.outline import Outline

LEAST_SHARED = 0.1  # With less of its text in shared words, a corpus needs the others to be fitted.


@public()
def fit(
    corpus: CorpusLike | Sequence[CorpusLike],
    grid: Size | None = None,
    window: Size | None = None,
    *,
    kind: str | None = None,
    ensemble: int | None = None,
    weighting: str | None = None,
    effort: str = "normal",
    alpha: float | str | None = None,
    beta: float | None = None,
    exact: bool = False,
    holdout: float = 0.0,
    init: ModelLike | None = None,
    onto: Embedding | Source | None = None,
    cluster: str | None = None,
    seed: int = 0,
) -> Model:
    """Fit a model to one or more corpora; or continue `init`; or learn words `onto` a grid."""
    settings = FitSettings(
        grid=size(grid) if grid else None,
        window=size(window) if window else None,
        kind=kind,
        weighting=weighting,
        ensemble=ensemble,
        effort=effort,
        exact=exact,
        beta=beta,
        alpha=alpha,
        holdout=holdout,
        seed=seed,
    )
    if onto is not None and (init is not None or exact or holdout or alpha not in (None, 1)):
        raise UsageError(
            "`--onto` holds θ fixed. Leave out `--init`, `--exact`, `--holdout` and `--alpha`."
        )
    earlier = None if init is None else model_of(init)
    shards = _stacked(
        [each if earlier is None else continuing(each, earlier) for each in listed(corpus)]
    )
    if onto is not None:
        model = _fit_onto(shards.whole(), whole_of(onto, "embedding"), settings)
    else:
        with connect(cluster) as runner:
            model = fit_model(shards, settings, earlier, runner)
    grids = counted(len(model.grids), "plain grid" if model.kind == "cg" else "grid")
    note(
        f"Fitted {grids} of {model.torus} (capacity {model.torus.capacity:,.0f}) to "
        f"{counted(model.n_documents, 'document')} and {counted(model.vocabulary.size, 'word')}, "
        f"with {model.weighting} counts and smoothing {model.whole_grids[0].background.min():.2g}."
    )
    if earlier is not None and model.bundles is not None:
        _note_misfits(model, shards)
    if holdout and model.vocabulary.size:
        held_out(model, shards, seed).note()
    return model


def _note_misfits(model: Model, shards: Shards[Corpus]) -> None:
    """A continued model keeps its topics, so new subjects show only as documents that fit none."""
    matched = corpus_of(shards, model)
    misfits = np.flatnonzero(Assignment.of(Outline(model, None, (), Names()), matched).leaves < 0)
    if len(misfits):
        ids = examples(pick(matched.documents().ids, misfits))
        note(
            f"The topics are kept. {counted(len(misfits), 'document')} here fit none of them: "
            f"{ids}."
        )


def _stacked(corpora: list[CorpusLike]) -> Shards[Corpus]:
    """The documents of several corpora, in order. Only folders are streamed."""
    each = list(map(corpus_of, corpora))
    if not each:
        raise UsageError("There is no corpus to fit. Give one or more.")
    names = ", ".join(shards.name for shards in each)
    joined: Shards[Corpus] = Shards(
        [part for shards in each for part in shards.parts], "corpus", names
    )
    return joined if joined.is_folder else as_shards(joined.whole())


def fit_model(
    shards: Shards[Corpus], settings: FitSettings, init: Model | None = None, runner: Runner = map
) -> Model:
    """With `init`, continue that model on these documents. Labels are never read."""
    if init is not None:
        settings = settings.on_grids_of(init.torus, init.kind, len(init.grids))
        settings = settings if settings.exact else settings.inheriting(weighting=init.weighting)
        settings = replace(settings, topics=False)
    settings = settings.with_defaults()
    # A cluster takes whole grids if there are several, and otherwise the shards of the one.
    sends_grids = runner is not map and settings.ensemble != 1
    documents = TrainingSet(shards, settings, init, map if sends_grids else runner)
    if init is not None and documents.n_held:
        note(f"{counted(documents.n_held, 'document')} that {init.name} already holds count once.")
        if not documents.n_documents:
            return init
    torus = choose_torus(documents.n_with_words, settings.grid, settings.window)
    _require_memory(documents, torus, settings)
    with_topics = _topic_maker(documents, settings, init)
    starts = enumerate(init.whole_grids if init else [None] * (settings.ensemble or 1))
    member = partial(_fit_member, documents, torus, settings)
    fitted = list((runner if sends_grids else map)(member, starts))
    if init is None:  # A continued model keeps its order, so that its map stays the same.
        fitted.sort(key=lambda member: -member[1])
    return with_topics(_model(documents, torus, settings, [grid for grid, _ in fitted], init))


def _topic_maker(
    documents: TrainingSet, settings: FitSettings, init: Model | None
) -> Callable[[Model], Model]:
    if not settings.topics:
        return partial(replace, bundles=init.bundles if init else None)
    return bundler(Corpus.stack(documents.topic_sample), np.random.default_rng([settings.seed, 0]))


def _fit_onto(corpus: Corpus, embedding: Embedding, settings: FitSettings) -> Model:
    """A second modality: hold each pair's θ, and learn these words on the same grids."""
    torus = embedding.torus
    settings = settings.on_grids_of(torus, embedding.kind, embedding.n_grids).with_defaults()
    partners = same_rows(corpus, embedding, as_pairs=True)
    usable = embedding.placed[partners]
    if not usable.any():
        raise CcgError(f"{embedding.name} has no placed document. Check the command that wrote it.")
    documents = TrainingSet(as_shards(corpus.take(usable)), settings)
    _require_memory(documents, torus, settings)
    rows = partners[usable][documents.kept]
    with_topics = _topic_maker(documents, settings, None)
    grids = []
    for index in range(embedding.n_grids):
        theta = embedding.theta_of(index).take(rows)
        if not theta.lengths.all():
            raise CcgError(
                f"{embedding.name} is damaged: a document is missing from one of its grids. "
                "Make it again."
            )
        grids.append(_training(documents, torus, settings, index).onto(theta)[0])
    model = with_topics(_model(documents, torus, settings, grids, None))
    model = replace(model, identity=embedding.identity)
    return with_pairing(model, corpus, embedding.take(partners), settings.seed)


def _require_memory(documents: TrainingSet, torus: Torus, settings: FitSettings) -> None:
    n_words, entries = len(documents.mass), 15 * np.sqrt(documents.mass)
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
    require_memory(needed, job, "Use a smaller grid, or vectorize with `--max-words`.")


def _training(documents: TrainingSet, torus: Torus, settings: FitSettings, index: int) -> Training:
    """For member `index` of the ensemble."""

    def observe(done: float, current: Torus, log_likelihood: float) -> None:
        share = (index + done) / (settings.ensemble or 1)
        progress(share, f"{current}, log-likelihood {log_likelihood:.3f} a word")

    rng = np.random.default_rng([settings.seed, index + 1])
    return Training(
        documents,
        torus,
        str(settings.kind),
        settings.effort,
        settings.alpha,
        settings.beta,
        rng,
        observe,
    )


def _fit_member(
    documents: TrainingSet, torus: Torus, settings: FitSettings, start: tuple[int, Grid | None]
) -> Fitted:
    index, earlier = start
    training = _training(documents, torus, settings, index)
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
    of_meaning = slice(len(documents.meaning or ()))
    of_words = slice(of_meaning.stop, None)
    frequencies = documents.frequencies[of_words].astype(np.float64)
    n_documents = documents.n_documents
    hashes = documents.row_hashes
    if init is not None:
        # An exact fit sees the earlier documents again, if they are given.
        frequencies *= 1 - settings.exact * documents.n_held / n_documents
        frequencies[: len(init.idf)] += init.frequencies
        n_documents += init.n_documents - settings.exact * documents.n_held
        hashes = np.union1d(hashes, init.row_hashes)
    fingerprints = "".join(grid.fingerprint() for grid in grids)
    model = Model(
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
    if documents.meaning:
        model = replace(
            model,
            grids=tuple(grid.of_words(of_words) for grid in grids),
            meaning=documents.meaning,
            meaning_grids=tuple(grid.of_words(of_meaning) for grid in grids),
        )
    shared = documents.is_shared.copy()
    shared[: init.vocabulary.size if init else 0] = True
    return _without_private_words(model, shared, documents.mass[of_words])


def _without_private_words(model: Model, shared: np.ndarray, mass: np.ndarray) -> Model:
    """Words of one document lie together on the grid, where they would spell it out."""
    settings = model.vocabulary.tokenizer
    if shared.all() or "rules" not in settings or settings.get("rare_words") in ("asked", "needed"):
        return model
    if mass[shared].sum() > LEAST_SHARED * mass.sum():
        return model.keeping(shared)
    needed = replace(model.vocabulary, tokenizer=settings | {"rare_words": "needed"})
    return replace(model, vocabulary=needed)


@public()
def torus_for(corpus: Sequence[CorpusLike], grid: Any = None, window: Any = None) -> Torus:
    """The torus that `fit` will use."""
    shards = _stacked(listed(corpus))
    return choose_torus(sum(int(shard.placed.sum()) for shard in shards), grid, window)
