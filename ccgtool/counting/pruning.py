"""Choosing a vocabulary from the words of all batches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from ccgtool.counting.codes import Lexicon
from ccgtool.counting.spellings import NO_FORMS, Forms
from ccgtool.data.documents import pick

MAX_CANDIDATES = 3_000_000
_PHRASE_NPMI = 0.4
_MIN_DF = ((10_001, 5), (500, 3), (0, 2))  # From this many documents on, this default.
_FEWEST_WORDS, _FEWEST_DOCUMENTS = 20, 10  # For a map worth the name.


@dataclass(frozen=True)
class Thresholds:
    """Which words to keep. None leaves the choice to the size of the corpus."""

    min_df: float | None = None  # Documents, or below 1 their share.
    max_df: float | None = None  # A share of the documents, or above 1 their number.
    max_words: int | None = None

    def keep(self, frequency: np.ndarray, tokens: np.ndarray, n_documents: int) -> np.ndarray:
        """A mask over words, from each one's documents and tokens. It applies what is set."""
        kept = np.ones(len(frequency), bool)
        share = frequency / max(n_documents, 1)
        if self.min_df is not None:
            kept &= (share if self.min_df < 1 else frequency) >= self.min_df
        if self.max_df is not None:
            kept &= (share if self.max_df <= 1 else frequency) <= self.max_df
        if self.max_words is not None:
            kept[np.argsort(np.where(kept, -tokens, 1), kind="stable")[self.max_words :]] = False
        return kept

    def completed(
        self, frequency: np.ndarray, tokens: np.ndarray, n_documents: int
    ) -> "Thresholds":
        """With defaults for what is not set, eased where they would take most of the text."""
        min_df, max_df, total = self.min_df, self.max_df, tokens.sum()
        if min_df is None:
            min_df = next(least for size, least in _MIN_DF if n_documents >= size)
            while min_df > 2 and tokens[frequency >= min_df].sum() < total / 3:
                min_df -= 1
            if _needs_rare_words(frequency, tokens, n_documents):
                min_df = 1
        if max_df is None:
            left = Thresholds(min_df).keep(frequency, tokens, n_documents)
            too_common = tokens[left & (frequency > n_documents / 2)].sum()
            max_df = 0.5 if n_documents >= 20 and too_common < 0.4 * tokens[left].sum() else 1
        return Thresholds(min_df, max_df, self.max_words)

    def rare_words(self, asked: "Thresholds", n_documents: int) -> str:
        """Whether these drop the words of a single document, and if not, why."""
        if not Thresholds(self.min_df).keep(np.ones(1), np.ones(1), n_documents)[0]:
            return "dropped"
        return "needed" if asked.min_df is None else "asked"

    def described(self) -> list[str]:
        """The words that these drop, for the summary."""
        return [
            f"words in {side} "
            + (f"{100 * limit:g}% of the documents" if limit < 1 else f"{limit:g} documents")
            for side, limit in [("under", self.min_df), ("over", self.max_df)]
            if limit and limit != 1
        ]


def _needs_rare_words(frequency: np.ndarray, tokens: np.ndarray, n_documents: int) -> bool:
    """Words of a single document give it away, so they stay only if next to nothing else would."""
    is_shared = frequency > 1
    if is_shared.all() or is_shared.sum() >= _FEWEST_WORDS:
        return False
    return n_documents < _FEWEST_DOCUMENTS or tokens[is_shared].sum() < tokens.sum() / 4


class Tally:
    """Each key's documents and tokens so far, in memory that does not grow with the corpus."""

    def __init__(self) -> None:
        self._keys, self._spellings = Lexicon(), Lexicon()
        self._sums = np.zeros((2, 0))
        self._forms = NO_FORMS._replace(plain=np.zeros(0, np.int64))

    def add(self, keys: list[str], frequency: np.ndarray, tokens: np.ndarray, forms: Forms) -> None:
        places, spelled = self._keys.add(keys), self._spellings.add(forms.spellings)
        n_keys, n_spellings = len(self._keys.words), len(self._spellings.words)
        self._sums = _padded(self._sums, n_keys)
        self._sums[:, places] += frequency, tokens
        plain, _, key, weights = self._forms
        plain, key, weights = map(_padded, (plain, key, weights), (n_keys, *[n_spellings] * 2))
        plain[places] += forms.plain
        key[spelled] = places[forms.key]
        np.add.at(weights, spelled, forms.weights)
        self._forms = Forms(plain, self._spellings.words, key, weights)
        if max(n_keys, n_spellings // 2) > MAX_CANDIDATES:
            self._forget_rarest()

    def _forget_rarest(self) -> None:
        frequency = self._sums[0]
        kept = np.flatnonzero(
            Thresholds(max_words=MAX_CANDIDATES // 2).keep(frequency, frequency, 0)
        )
        rest = Tally()
        frequency, tokens = self._sums[:, kept]
        rest.add(pick(self._keys.words, kept), frequency, tokens, self._forms.of_keys(kept))
        vars(self).update(vars(rest))

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys.words)

    def totals(self, keys: Sequence[str]) -> np.ndarray:
        """(2, keys): the documents and the tokens of each key."""
        return np.pad(self._sums, ((0, 0), (0, 1)))[:, self._keys.find(keys)]

    def shown_as(self, keys: list[str]) -> list[str]:
        """The commonest spelling of each key."""
        return self._forms.of_keys(self._keys.find(keys)).shown(keys)


def _padded(array: np.ndarray, size: int) -> np.ndarray:
    return np.append(array, np.zeros((*array.shape[:-1], size - array.shape[-1]), array.dtype), -1)


def is_word_or_phrase(keys: list[str], tokens: np.ndarray, is_stop: np.ndarray) -> np.ndarray:
    """False for stop words, and for pairs that meet little more often than chance has it."""
    kept = ~is_stop
    is_pair = np.array([" " in key for key in keys], bool)
    total = tokens[~is_pair].sum()
    tokens_of = dict(compress(zip(keys, tokens.tolist(), strict=True), kept & ~is_pair))
    pairs = np.flatnonzero(is_pair & (tokens >= 3))
    halves = [[tokens_of.get(half, np.inf) for half in keys[pair].split(" ")] for pair in pairs]
    together = np.log(tokens[pairs] / total)
    by_chance = np.log(np.reshape(halves, (-1, 2)) / total).sum(axis=1)
    kept[is_pair] = False
    kept[pairs] = together - by_chance >= _PHRASE_NPMI * -together
    return kept
