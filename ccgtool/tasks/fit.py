"""Fitting a model to a corpus."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np

from ccgtool.data.corpus import WEIGHTINGS, Corpus, inverse_document_frequency
from ccgtool.data.files import Shards, as_shards
from ccgtool.data.model import KINDS, Grid, Model
from ccgtool.data.rows import Rows
from ccgtool.data.torus import Torus
from ccgtool.errors import UsageError
from ccgtool.grid.exact import exact_steps
from ccgtool.grid.learner import Learner
from ccgtool.grid.schedule import EFFORTS, choose_torus, schedule
from ccgtool.grid.train import Observer, Record, train
from ccgtool.machine import Runner, require_memory
from ccgtool.tasks.training_set import TrainingSet

K = dict(smoothing=1.0)
EXACT_STEPS = 100  # At normal effort.


@dataclass(frozen=True)
class FitSettings:
    """None means: choose from the corpus, or take from the model being continued."""

    grid: tuple[int, ...] | None = None
    window: tuple[int, ...] | None = None
    kind: str | None = None  # "ccg" unless continuing
    weighting: str | None = None  # "log" unless exact or continuing
    ensemble: int | None = None
    effort: str = "normal"
    exact: bool = False
    beta: float | None = None
    alpha: float | str = 1.0  # At least 1, or "learn".
    holdout: float = 0.0
    seed: int = 0

    def __post_init__(self) -> None:
        choices = {"kind": (None, *KINDS), "weighting": (None, *WEIGHTINGS), "effort": EFFORTS}
        for name, allowed in choices.items():
            if getattr(self, name) not in allowed:
                raise UsageError(f"--{name} must be one of: {', '.join(filter(None, allowed))}.")
        is_number = not isinstance(self.alpha, str)
        faults = {
            "--alpha must be 'learn' or a number from 1 to 1,000,000; below 1, Eq. 5 goes negative.":
                not (1 <= float(self.alpha) <= 1e6 if is_number else self.alpha == "learn"),
            "--alpha is a prior on θ, which --kind cg does not have. Leave it out.":
                self.kind == "cg" and self.alpha != 1,
            "--beta must be from 1e-9 to 1,000,000.": self.beta is not None and not 1e-9 <= self.beta <= 1e6,
            "--holdout must be at least 0 and below 1.": not 0 <= self.holdout < 1,
            "--ensemble must be at least 1.": self.ensemble is not None and self.ensemble < 1,
            "--exact fits raw counts. Leave out --weighting log.": self.exact and self.weighting == "log",
        }  # fmt: skip
        for message in filter(faults.get, faults):
            raise UsageError(message)
        if self.grid is not None:
            choose_torus(1, self.grid, self.window)

    def inheriting(self, **fixed: object) -> FitSettings:
        """With the values that an earlier model or embedding fixes, which may not be contradicted."""
        for name, value in fixed.items():
            if getattr(self, name) not in (None, value):
                raise UsageError(
                    f"--{name} differs from that of the grid being reused. Leave it out."
                )
        return replace(self, **fixed)  # type: ignore[arg-type]


def identity_of(grids: Iterable[Grid]) -> str:
    return hashlib.sha256("".join(grid.fingerprint() for grid in grids).encode()).hexdigest()[:32]


def fit(
    corpus: Corpus | Shards[Corpus],
    settings: FitSettings | None = None,
    init: Model | None = None,
    observe: Observer = lambda record: None,
    runner: Runner = map,
) -> Model:
    """Fit a model; with `init`, continue that one on these documents. Labels are never read."""
    settings, shards = settings or FitSettings(), as_shards(corpus)
    if init is not None:
        torus = init.torus
        settings = settings.inheriting(
            grid=torus.grid, window=torus.window, kind=init.kind, ensemble=len(init.grids)
        )
        settings = settings if settings.exact else settings.inheriting(weighting=init.weighting)
    kind, n_grids = settings.kind or "ccg", settings.ensemble or 1
    weighting = settings.weighting or ("raw" if settings.exact else "log")
    documents = TrainingSet(
        shards,
        weighting,
        np.random.default_rng(settings.seed),
        known=init and init.vocabulary,
        holdout=settings.holdout,
        evens_out=not settings.exact,
        # A cluster takes whole grids if there are several, and otherwise the shards of one.
        runner=runner if n_grids == 1 else map,
    )
    torus = choose_torus(documents.n_documents, settings.grid, settings.window)
    _require_memory(documents, torus, settings)
    observes_here = runner is map or n_grids == 1
    member = partial(
        _fit_grid,
        documents,
        torus,
        replace(settings, kind=kind),
        observe if observes_here else None,
    )
    starts = enumerate(init.grids if init else [None] * n_grids)
    fitted = list((map if observes_here else runner)(member, starts))
    if init is None:  # A continued model keeps its order, so that its map stays the same.
        fitted.sort(key=lambda pair: -pair[1])
    grids = tuple(grid for grid, _ in fitted)
    return _model(documents, torus, grids, kind, weighting, init)


def _require_memory(documents: TrainingSet, torus: Torus, settings: FitSettings) -> None:
    n_words = documents.vocabulary.size
    if settings.exact:
        needed = torus.size * (40 * n_words + 32 * documents.n_documents)
    else:
        windows = np.minimum(40 * np.sqrt(documents.mass) * torus.area, 4 * torus.size).sum()
        needed = (
            n_words * torus.size * 0.75
            + windows
            + (settings.ensemble or 1) * 120 * np.sqrt(documents.mass).sum()
        )
    job = f"Fitting grid {torus} to {n_words:,} words"
    require_memory(needed, job, "Use a smaller grid, or vectorize with --max-words.")


def _fit_grid(
    documents: TrainingSet, torus: Torus, settings: FitSettings, observe: Observer | None,
    start: tuple[int, Grid | None],
) -> tuple[Grid, float]:  # fmt: skip
    """One member of an ensemble, and its log-likelihood for each token."""
    index, earlier = start
    rng, kind = np.random.default_rng([settings.seed, index]), settings.kind or "ccg"
    alpha = None if isinstance(settings.alpha, str) else settings.alpha
    beta = settings.beta or K["smoothing"] / torus.size

    def report(record: Record) -> None:
        if observe:
            observe(replace(record, done=(index + record.done) / (settings.ensemble or 1)))

    base = earlier and _with_words(earlier.counts, documents.vocabulary.size)
    if settings.exact:
        background = np.full(documents.vocabulary.size, beta)
        if earlier is None or base is None:
            base = Learner.at_random(torus, documents.mass, 0, 0, rng).counts.rows
        else:
            background[: len(earlier.background)] = earlier.background
        pseudo = np.full(torus.size, 1 / torus.size if alpha is None else alpha - 1, np.float32)
        steps = exact_steps(
            Rows.stack(list(documents.map_chunks(lambda rows, _: rows))),
            Grid.of(base, background, pseudo),
            torus,
            kind,
            beta,
            alpha is None,
        )
        count = round(EXACT_STEPS * EFFORTS[settings.effort])
        for done, (grid, _, objective) in enumerate(islice(steps, count), start=1):
            report(Record(done / count, torus, objective / documents.mass.sum()))
        return grid, objective
    stages = schedule(torus, kind, documents.n_documents, documents.n_entries, settings.effort)
    if base is not None:
        stages = [replace(stages[-1], steps=max(stages[-1].steps, 3))]
    # Damped counts place the words; their raw totals then say how much of π each deserves.
    boost = np.divide(
        documents.raw_mass,
        documents.mass,
        out=np.ones_like(documents.mass),
        where=documents.mass > 0,
    )
    base = base and _scaled(base, 1 / boost)
    trained = train(documents, stages, kind, alpha, rng, report, base)
    background = np.full(len(boost), beta) if settings.beta else beta * boost
    return Grid.of(
        _scaled(trained.counts, boost), background, trained.alpha
    ), trained.log_likelihood


def _scaled(counts: Rows, by_word: np.ndarray) -> Rows:
    return counts.with_data(counts.data * by_word.astype(np.float32).repeat(counts.lengths))


def _with_words(counts: Rows, n_words: int) -> Rows:
    return replace(counts, indptr=np.pad(counts.indptr, (0, n_words - len(counts)), "edge"))


def _model(
    documents: TrainingSet, torus: Torus, grids: tuple[Grid, ...], kind: str, weighting: str,
    init: Model | None,
) -> Model:  # fmt: skip
    frequencies, n_documents = documents.frequencies.astype(np.float64), documents.n_documents
    hashes = documents.row_hashes
    if init is not None:
        frequencies[: len(init.idf)] += np.round(
            (1 + init.n_documents) * np.exp(1.0 - init.idf) - 1
        )
        n_documents += init.n_documents
        hashes = np.union1d(hashes, init.row_hashes)
    idf = inverse_document_frequency(frequencies, n_documents)
    return Model(
        torus,
        grids,
        identity_of(grids),
        documents.vocabulary,
        idf,
        hashes,
        n_documents,
        kind,
        weighting,
    )
