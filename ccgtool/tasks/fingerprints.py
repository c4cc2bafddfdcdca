"""Knowing a document again by its counts, whatever the order of the vocabulary."""

import zlib

import numpy as np

from ccgtool.data.rows import Rows
from ccgtool.data.vocabulary import Vocabulary
from ccgtool.grid.compiled import run_loop


def scrambled(bits: np.ndarray) -> np.ndarray:
    """Mixes 64-bit numbers, so that each bit of a result depends on all of the input."""
    for _ in range(2):
        bits = (bits ^ (bits >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15)
    return bits ^ (bits >> np.uint64(32))


def row_hashes(counts: Rows, vocabulary: Vocabulary) -> np.ndarray:
    """64 bits for each row. Saved models hold these, so the recipe is part of the file format."""
    keys = (key.encode(errors="replace") for key in vocabulary.keys)
    codes = scrambled(np.fromiter(map(zlib.crc32, keys), np.uint64)) | np.uint64(1)
    hashes = np.empty(len(counts), np.uint64)
    run_loop("hash_rows", counts, len(counts), counts.data.view(np.uint32), codes, hashes)
    return hashes
