"""Choosing a vocabulary from the words of all batches."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress, count

import numpy as np

from ccgtool.counting.tokenizer import Forms

MAX_CANDIDATES = 3_000_000
_PHRASE_NPMI = 0.4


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
            while min_df > 1 and tokens[frequency >= min_df].sum() < total / 3:
                min_df -= 1
        if max_df is None:
            left = Thresholds(min_df).keep(frequency, tokens, n_documents)
            too_common = tokens[left & (frequency > n_documents / 2)].sum()
            max_df = 0.5 if n_documents >= 20 and too_common < 0.4 * tokens[left].sum() else 1
        return Thresholds(min_df, max_df, self.max_words)

    def described(self) -> list[str]:
        """The words that these drop, for the summary."""
        return [
            f"words in {side} "
            + (f"{100 * limit:g}% of the documents" if limit < 1 else f"{limit:g} documents")
            for side, limit in [("under", self.min_df), ("over", self.max_df)]
            if limit and limit != 1
        ]


_MIN_DF = ((10_001, 5), (500, 3), (50, 2), (0, 1))  # From this many documents on, this default.


class Tally:
    """Each key's documents and tokens so far, in memory that does not grow with the corpus."""

    def __init__(self) -> None:
        self._index: dict[str, int] = defaultdict(count().__next__)
        self._sums = np.zeros((2, 0))
        self._forms: Counter[tuple[str, str]] = Counter()

    def add(self, keys: list[str], frequency: np.ndarray, tokens: np.ndarray, forms: Forms) -> None:
        places = np.fromiter(map(self._index.__getitem__, keys), np.int64)
        if len(self._index) > self._sums.shape[1]:
            self._sums = np.pad(self._sums, ((0, 0), (0, len(self._index))))
        self._sums[:, places] += frequency, tokens
        self._forms.update(forms)
        if len(self._index) > MAX_CANDIDATES:
            self._forget_rarest()

    def _forget_rarest(self) -> None:
        sums = self._sums[:, : len(self._index)]
        kept = Thresholds(max_words=MAX_CANDIDATES // 2).keep(sums[0], sums[0], 0)
        keys = list(compress(self._index, kept.tolist()))
        self._index = defaultdict(count(len(keys)).__next__, zip(keys, count()))
        self._sums = sums[:, kept]
        self._forms = Counter({f: n for f, n in self._forms.items() if f[0] in self._index})

    def __iter__(self) -> Iterator[str]:
        return iter(self._index)

    def totals(self, keys: list[str]) -> np.ndarray:
        """(2, keys): the documents and the tokens of each key."""
        places = [self._index.get(key, -1) for key in keys]
        return np.pad(self._sums, ((0, 0), (0, 1)))[:, places]

    def shown_as(self, stems: list[str]) -> list[str]:
        """The commonest word of each stem."""
        ranked = sorted(self._forms.items(), key=lambda item: (-item[1], item[0]), reverse=True)
        commonest = dict(form for form, _ in ranked)
        return [commonest[stem] for stem in stems]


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
