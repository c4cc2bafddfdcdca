"""Visual words: each item's descriptors, counted by their nearest centre in a codebook."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ccgtool.counting.tokenizer import tabulate
from ccgtool.data.corpus import Corpus
from ccgtool.data.vocabulary import Vocabulary
from ccgtool.errors import CcgError
from ccgtool.machine import require_memory

_SAMPLE_PER_WORD, _LEAST_SAMPLE, _MOST_SAMPLE_BYTES = 100, 50_000, 250_000_000


def _check_features(item: np.ndarray, expected: int, item_id: str, others: str) -> None:
    if item.shape[1] != expected:
        raise CcgError(
            f"The descriptors of {item_id} have {item.shape[1]:,} features, and {others} "
            f"{expected:,}. Describe every item in the same way, one descriptor a row."
        )


def sampled_descriptors(
    items: Iterable[tuple[str, np.ndarray]], n_words: int, random: np.random.Generator
) -> np.ndarray:
    """Reservoir sampling: descriptor number n replaces a random one with probability size / n."""
    size = max(_LEAST_SAMPLE, _SAMPLE_PER_WORD * n_words)
    sample = np.zeros((0, 0), np.float32)
    seen = 0
    for item_id, item in items:
        if not len(item):
            continue
        if not seen:
            room = min(size, max(_MOST_SAMPLE_BYTES // item[0].nbytes, size // _SAMPLE_PER_WORD))
            require_memory(
                3 * room * item[0].nbytes, "Learning the codebook", "Lower `--quantize`."
            )
            sample = np.empty((room, item.shape[1]), np.float32)
        _check_features(item, sample.shape[1], item_id, "those before")
        numbers = np.arange(seen, seen := seen + len(item))
        places = np.where(numbers < len(sample), numbers, random.integers(numbers + 1))
        sample[places[places < len(sample)]] = item[places < len(sample)]
    return sample[:seen]


def count_descriptors(batch: Corpus, items: Sequence[np.ndarray], vocabulary: Vocabulary) -> Corpus:
    """Fill in a batch's counts. Items are computed apart, so none changes another's rounding."""
    assert vocabulary.codebook is not None
    middle = vocabulary.codebook.mean(axis=0)
    centres = vocabulary.codebook - middle
    half_norms = (centres**2).sum(axis=1) / 2
    step, nearest = max(1, 2_000_000 // len(centres)), [np.zeros(0, np.intp)]
    for item_id, item in zip(batch.documents.ids, items, strict=True):
        for start in range(0, len(item), step):
            _check_features(item, len(middle), item_id, "the codebook has")
            closeness = (item[start : start + step] - middle) @ centres.T - half_norms
            nearest.append(closeness.argmax(axis=1))
    rows = np.repeat(np.arange(len(items), dtype=np.uint32), list(map(len, items)))
    words = np.concatenate(nearest).astype(np.int32)
    counts = tabulate(rows, words, np.arange(vocabulary.size, dtype=np.int32), len(items))
    return replace(batch, counts=counts, vocabulary=vocabulary)
