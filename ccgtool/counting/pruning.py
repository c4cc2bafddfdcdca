"""Choosing a vocabulary from the words of all batches."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress, count, repeat

import numpy as np

from ccgtool.counting.spellings import Forms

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


class _Sums:
    """Sums for each of ever more strings."""

    def __init__(self, height: int, kind: type) -> None:
        self.index: dict[str, int] = defaultdict(count().__next__)
        self.sums: np.ndarray = np.zeros((height, 1), kind)  # The last column stays zero.

    def places(self, names: list[str]) -> np.ndarray:
        places = np.fromiter(map(self.index.__getitem__, names), np.int64, len(names))
        if len(self.index) >= self.sums.shape[1]:
            self.sums = np.pad(self.sums, ((0, 0), (0, len(self.index))))
        return places

    def keep(self, kept: np.ndarray) -> None:
        names = list(compress(self.index, kept.tolist()))
        self.index = defaultdict(count(len(names)).__next__, zip(names, count()))
        self.sums = np.pad(self.sums[:, np.flatnonzero(kept)], ((0, 0), (0, 1)))


class Tally:
    """Each key's documents and tokens so far, in memory that does not grow with the corpus."""

    def __init__(self) -> None:
        self._keys = _Sums(2, np.float64)
        self._plain = np.zeros(1, np.int64)  # As in Forms.
        self._spellings = _Sums(2, np.int64)  # The place of each one's key, and its weight.

    def add(self, keys: list[str], frequency: np.ndarray, tokens: np.ndarray, forms: Forms) -> None:
        places = self._keys.places(keys)
        self._keys.sums[:, places] += frequency, tokens
        self._plain = np.pad(self._plain, (0, self._keys.sums.shape[1] - len(self._plain)))
        self._plain[places] += forms.plain
        spelled = self._spellings.places(forms.spellings)
        self._spellings.sums[0, spelled] = places[forms.key]
        np.add.at(self._spellings.sums[1], spelled, forms.weights)
        if max(len(self._keys.index), len(self._spellings.index) // 2) > MAX_CANDIDATES:
            self._forget_rarest()

    def _forget_rarest(self) -> None:
        frequency = self._keys.sums[0, : len(self._keys.index)]
        kept = Thresholds(max_words=MAX_CANDIDATES // 2).keep(frequency, frequency, 0)
        self._keys.keep(kept)
        self._plain = np.append(self._plain[np.flatnonzero(kept)], 0)
        places = self._spellings.sums[0, : len(self._spellings.index)]
        places[:] = np.where(kept, np.cumsum(kept) - 1, -1)[places]
        self._spellings.keep(places >= 0)

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys.index)

    def _places(self, keys: list[str]) -> np.ndarray:
        return np.fromiter(map(self._keys.index.get, keys, repeat(-1)), np.int64, len(keys))

    def totals(self, keys: list[str]) -> np.ndarray:
        """(2, keys): the documents and the tokens of each key."""
        return self._keys.sums[:, self._places(keys)]

    def shown_as(self, keys: list[str]) -> list[str]:
        """The commonest spelling of each key."""
        wanted, columns = self._places(keys), np.full(len(self._keys.index), -1)
        columns[wanted] = np.arange(len(keys))
        places, weights = self._spellings.sums[:, : len(self._spellings.index)]
        kept = columns[places] >= 0
        spellings = list(compress(self._spellings.index, kept.tolist()))
        return Forms(self._plain[wanted], spellings, columns[places[kept]], weights[kept]).shown(
            keys
        )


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
