"""Held-out perplexity by document completion: θ from half of the tokens predicts the other half."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ccgtool.data.corpus import Corpus
from ccgtool.data.files import Shards, as_shards
from ccgtool.data.model import Model
from ccgtool.data.rows import Rows, in_range
from ccgtool.grid.batches import row_hashes, tally
from ccgtool.grid.inference import Plan, infer_proportions, place
from ccgtool.grid.windows import Windows
from ccgtool.reporting import counted, note

# How sharp θ should be depends on the model and on the documents' length. These are tried: steps
# of inference, or for the plain grid, the words that a document counts for.
SHARPNESS = (1, 2, 4, 8, 16, 32)
_KEEP = 256
_AT_A_TIME = 8000


@dataclass(eq=False)
class Completion:
    documents: int = 0
    training_documents: int = 0  # Left out, because the model was fitted to them.
    tokens: float = 0.0
    unigram_log_likelihood: float = 0.0
    # For the even and the odd documents, at each sharpness.
    log_likelihoods: np.ndarray = field(default_factory=lambda: np.zeros((2, len(SHARPNESS))))

    @property
    def perplexity(self) -> float | None:
        """Each half of the documents is scored at the sharpness that suits the other half."""
        even, odd = self.log_likelihoods
        return self._per_token(even[odd.argmax()] + odd[even.argmax()])

    @property
    def unigram_perplexity(self) -> float | None:
        return self._per_token(self.unigram_log_likelihood)

    def _per_token(self, log_likelihood: float) -> float | None:
        return float(np.exp(-log_likelihood / self.tokens)) if self.tokens else None

    def note(self) -> None:
        left_out = counted(self.training_documents, "training document")
        if self.perplexity is None:
            note(
                f"No perplexity: apart from {left_out}, no document has two known words. "
                "Score new documents, or fit with `--holdout 0.1`."
            )
        else:
            note(
                f"Held-out perplexity {self.perplexity:,.0f} (unigram "
                f"{self.unigram_perplexity:,.0f}) "
                f"on {counted(self.documents, 'document')}, leaving out {left_out}."
            )


def seen_in_training(model: Model, corpus: Corpus) -> np.ndarray:
    """For each document, whether the model was fitted to its text or to its counts."""
    counts = corpus.matched_to(model.vocabulary, model.name).counts
    seen = np.isin(row_hashes(counts, model.vocabulary), model.row_hashes)
    return (
        seen if corpus.text_hashes is None else seen | np.isin(corpus.text_hashes, model.row_hashes)
    )


def _ever_sharper(given: Rows, windows: Windows, kind: str) -> Iterator[Rows]:
    theta, done = None, 0
    for sharpness in SHARPNESS:
        plan = Plan(sharpness - done, keep=_KEEP, most_words=sharpness)
        theta = place(given, windows, kind, plan, theta if kind == "ccg" else None).theta
        done = sharpness
        yield theta


def log_probabilities(model: Model, given: Rows, asked: Rows) -> np.ndarray:
    """(sharpness, entries of `asked`): log p(word), with θ from the same row of `given`.

    An ensemble averages its grids' probabilities. No row of `given` may be empty.
    """
    wanted = tally(given)[0] + tally(asked)[0] > 0
    total = np.zeros((len(SHARPNESS), len(asked.data)))
    for grid in model.grids:
        windows = Windows.of(grid, model.torus, wanted)
        for row, theta in zip(total, _ever_sharper(given, windows, model.kind), strict=True):
            ratios = infer_proportions(
                asked, windows, Plan(0, keep=_KEEP, wants_ratios=True), theta
            ).ratios
            row += asked.data / ratios * grid.background[asked.indices]
    return np.log(total / len(model.grids))


def _halves(counts: Rows, rng: np.random.Generator) -> Iterator[tuple[Rows, Rows]]:
    """Each token goes to either side by a coin toss. Documents left with an empty side drop out."""
    whole = np.floor(counts.data)
    given = rng.binomial(whole.astype(np.int64), 0.5) + (counts.data - whole) * (
        rng.random(len(whole)) < 0.5
    )
    shown, hidden = (
        counts.with_data(half).where(half > 1e-9) for half in (given, counts.data - given)
    )
    usable = np.flatnonzero((shown.lengths > 0) & (hidden.lengths > 0))
    for start in range(0, len(usable), _AT_A_TIME):
        rows = usable[start : start + _AT_A_TIME]
        yield shown.take(rows), hidden.take(rows)


def held_out(model: Model, corpus: Corpus | Shards[Corpus], seed: int = 0) -> Completion:
    """Completion of those documents that the model was not fitted to, on raw counts."""
    rng = np.random.default_rng(seed)
    result = Completion()
    first = model.grids[0]
    unigram = first.counts.row_sums() + first.background * model.torus.size
    log_unigram = np.log(unigram / unigram.sum(dtype=np.float64))
    for shard in as_shards(corpus):
        matched = shard.matched_to(model.vocabulary, model.name)
        seen = seen_in_training(model, matched)
        result.training_documents += int(seen.sum())
        for shown, hidden in _halves(in_range(matched.counts.take(~seen)), rng):
            logs = log_probabilities(model, shown, hidden) * hidden.data
            is_odd = (result.documents + hidden.entry_rows()) % 2 == 1
            result.log_likelihoods += [logs[:, ~is_odd].sum(axis=1), logs[:, is_odd].sum(axis=1)]
            result.unigram_log_likelihood += float(
                (hidden.data * log_unigram[hidden.indices]).sum()
            )
            result.tokens += float(hidden.data.sum(dtype=np.float64))
            result.documents += len(hidden)
    return result
