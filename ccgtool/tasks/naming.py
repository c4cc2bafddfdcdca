"""Choosing the few words that name a part of the grid."""

from collections.abc import Sequence

import numpy as np

WORDS_SHOWN = 10


def telling_words(scores: np.ndarray, names: Sequence[str], given: Sequence[str] = ()) -> list[str]:
    """The words with the highest positive scores, less those that only repeat an earlier one."""
    positive = np.flatnonzero(scores > 0)
    best = positive[np.argsort(-scores[positive], kind="stable")[: 4 * WORDS_SHOWN]]
    chosen: list[str] = []
    for word in (names[column] for column in best.tolist()):
        if word not in given and not any(_repeats(word, other) for other in chosen):
            chosen.append(word)
    return chosen[:WORDS_SHOWN]


def _repeats(a: str, b: str) -> bool:
    """Whether one is the other with a short ending (apple, apples), or a part of its phrase."""
    short, long = sorted((a, b), key=len)
    is_inflected = len(short) > 2 and long.startswith(short) and len(long) - len(short) < 3
    return (is_inflected and not long[-1].isdigit()) or short in long.split(" ")
