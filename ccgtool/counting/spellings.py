"""Which of a word's spellings is shown: NHS, iPhone and London, but garlic."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from ccgtool.counting.codes import Words
from ccgtool.counting.finding import cases_of
from ccgtool.loops import CAPITALISED
from ccgtool.loops.compiled import run_loop

_OWN_CASE = 1 << 31  # One token in a case of its own outweighs all whose capitals were forced.


class Forms(NamedTuple):
    """The weight of the tokens in each spelling."""

    plain: np.ndarray  # For each key, of the tokens that are spelled as it is.
    spellings: Sequence[str]  # The others.
    key: np.ndarray  # For each of those, the index of its key.
    weights: np.ndarray

    @classmethod
    def of(
        cls,
        spellings: Words,
        keys: Words,
        key: np.ndarray,
        word: np.ndarray,
        is_own_case: np.ndarray,
    ) -> "Forms":
        """From each spelling's key, that key's index or -1, and each token's spelling."""
        weights = np.zeros(len(key), np.int64)
        run_loop("weigh_tokens", word, is_own_case.view(np.uint8), len(word), _OWN_CASE, weights)
        is_plain = spellings.codes == keys.codes
        plain = np.zeros(key.max(initial=-1) + 2, np.int64)
        np.add.at(plain, key[is_plain], weights[is_plain])
        others = ~is_plain & (key >= 0)
        return cls(plain[:-1], spellings.take(others), key[others], weights[others])

    def of_keys(self, wanted: np.ndarray) -> "Forms":
        """Only some of the keys, numbered anew."""
        index = np.full(len(self.plain), -1)
        index[wanted] = np.arange(len(wanted))
        kept = index[self.key] >= 0
        spellings = list(compress(self.spellings, kept.tolist()))
        return Forms(self.plain[wanted], spellings, index[self.key[kept]], self.weights[kept])

    def shown(self, keys: list[str]) -> list[str]:
        """The commonest spelling of each key; on a tie, the plainest."""
        # A word that mostly starts sentences, as Hi does, is not shown as its odd HI.
        is_capitalised = cases_of(list(self.spellings)) == CAPITALISED
        own, forced = np.divmod(self.weights, _OWN_CASE)
        starts = np.bincount(self.key, forced * is_capitalised, len(keys))
        weights = np.where(is_capitalised | (own >= starts[self.key]), self.weights, 0)
        most = self.plain.copy()
        np.maximum.at(most, self.key, weights)
        best = np.flatnonzero((weights == most[self.key]) & (most > self.plain)[self.key])
        spellings = list(map(self.spellings.__getitem__, best.tolist()))
        for at in np.flatnonzero(weights[best] < _OWN_CASE).tolist():
            words = spellings[at].split(" "), keys[self.key[best[at]]].split(" ")
            spellings[at] = " ".join(map(_unforced, *words))
        pairs = zip(self.key[best].tolist(), spellings, strict=True)
        shown = dict(sorted(pairs, key=lambda pair: (-len(pair[1]), pair[1])))
        return list(map(shown.get, range(len(keys)), keys))


def _unforced(word: str, key: str) -> str:
    if not word[1:].islower():
        return word
    return (key[0] if word[0] in "Iİ" else word[0].lower()) + word[1:]


NO_FORMS = Forms(np.zeros(1, np.int64), [], np.zeros(0, np.int32), np.zeros(0, np.int64))
