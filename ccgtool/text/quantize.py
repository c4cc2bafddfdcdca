"""Visual words: each item's descriptors, counted by their nearest centre in a codebook."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ccgtool.data.archive import READ_FAULTS, view_npy
from ccgtool.data.corpus import Corpus
from ccgtool.data.vocabulary import Vocabulary
from ccgtool.errors import CcgError
from ccgtool.machine import require_memory
from ccgtool.text.counting import tabulate
from ccgtool.text.folders import Member
from ccgtool.text.tables import Columns, batched

_SAMPLE_PER_WORD, _LEAST_SAMPLE, _MOST_SAMPLE_BYTES = 100, 50_000, 250_000_000
_LARGEST = 1e15  # Squared distances must fit in float32.


def read_descriptors(
    members: Iterable[Member], owner: str
) -> Iterator[tuple[Columns, list[np.ndarray]]]:
    """Batches of items: their ids and labels, and each one's (descriptors, features) array."""
    for batch in batched(_items(members, owner), lambda item: item[2].nbytes):
        ids, labels, arrays = map(list, zip(*batch, strict=True))
        yield {"id": ids, "label": labels}, arrays


def _items(members: Iterable[Member], owner: str) -> Iterator[tuple[str, str, np.ndarray]]:
    for member in members:
        name = owner if owner.endswith(member.path) else f"{member.path} in {owner}"
        require_memory(3 * member.size, f"Reading {name}", "Save one .npy file for each item.")
        content = member.read(owner, -1)
        try:
            array = view_npy(content)
        except READ_FAULTS as fault:
            raise CcgError(f"{name} is damaged or holds no plain array. Save it again.") from fault
        if array.dtype.kind not in "fiub" or not 1 <= array.ndim <= 3:
            raise CcgError(f"{name} is not rows of numbers. Save a (descriptors, features) array.")
        if array.size and not -_LARGEST < float(array.min()) <= float(array.max()) < _LARGEST:
            raise CcgError(f"{name} holds NaN, infinite or enormous values. Remove those rows.")
        if array.ndim < 3:
            rows = np.atleast_2d(array) if array.size else np.zeros((0, 0))
            yield member.path.removesuffix(".npy"), member.label, rows.astype(np.float32)
        elif array.size:
            for number, rows in enumerate(array, start=1):
                yield (
                    f"{member.path.removesuffix('.npy')}/{number}",
                    member.label,
                    rows.astype(np.float32),
                )


def _check_features(item: np.ndarray, expected: int, item_id: str, others: str) -> None:
    if item.shape[1] != expected:
        raise CcgError(
            f"The descriptors of {item_id} have {item.shape[1]:,} features, and {others} "
            f"{expected:,}. Describe every item in the same way, one descriptor a row."
        )


def learn_codebook(items: Iterable[tuple[str, np.ndarray]], size: int, seed: int) -> Vocabulary:
    """Mini-batch k-means on a uniform sample of the descriptors of (id, array) items."""
    sample = _sample(items, max(_LEAST_SAMPLE, _SAMPLE_PER_WORD * size), seed)
    if (distinct := len({row.tobytes() for row in sample})) < size:
        raise CcgError(
            f"There are only {distinct:,} different descriptors for {size:,} visual words. "
            "Lower --quantize."
        )
    from sklearn.cluster import MiniBatchKMeans
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):  # The sums of several threads depend on their number.
        means = MiniBatchKMeans(size, batch_size=2048, random_state=seed, compute_labels=False)
        centres = means.fit(sample - (middle := sample.mean(axis=0))).cluster_centers_ + middle
    words = [f"v{index:0{len(str(size - 1))}d}" for index in range(size)]
    return Vocabulary(size, words, codebook=centres.astype(np.float32))


def _sample(items: Iterable[tuple[str, np.ndarray]], size: int, seed: int) -> np.ndarray:
    """Reservoir sampling: descriptor number n replaces a random one with probability size / n."""
    random, sample, seen = np.random.default_rng(seed), np.zeros((0, 0), np.float32), 0
    for item_id, item in items:
        if not len(item):
            continue
        if not seen:
            room = min(size, max(_MOST_SAMPLE_BYTES // item[0].nbytes, size // _SAMPLE_PER_WORD))
            require_memory(3 * room * item[0].nbytes, "Learning the codebook", "Lower --quantize.")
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
    rows = np.repeat(np.arange(len(items)), list(map(len, items)))
    counts = tabulate(rows, np.concatenate(nearest), len(items), vocabulary.size)
    return replace(batch, counts=counts, vocabulary=vocabulary)
