"""What every step does to its batch of documents: cutting, gathering, counting, transposing."""

import zlib

import numpy as np

from ccgtool.data.rows import Rows, offsets
from ccgtool.data.vocabulary import Vocabulary
from ccgtool.grid.strips import blank_rows, equal_spans, filled
from ccgtool.loops.compiled import run_loop

CHUNK_ENTRIES, CHUNK_DOCUMENTS = 4_000_000, 100_000


def wanted_rows(rows: Rows, chosen: np.ndarray, wanted: np.ndarray) -> Rows:
    """The chosen rows, with only the columns that the mask `wanted` keeps."""
    out = blank_rows(len(chosen), (rows.indptr[chosen + 1] - rows.indptr[chosen]).sum(), rows.width)
    run_loop("gather_rows", rows, chosen, len(chosen), wanted.view(np.uint8), out)
    return filled(out)


def tally(rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """Each column's number of entries, and its sum."""
    lengths, sums = np.zeros(rows.width, np.int64), np.zeros(rows.width)
    run_loop("tally_columns", rows, len(rows), lengths, sums)
    return lengths, sums


def transpose(rows: Rows, column_lengths: np.ndarray) -> Rows:
    out = Rows(
        offsets(column_lengths), np.empty_like(rows.indices), np.empty_like(rows.data), len(rows)
    )
    run_loop("transpose_rows", rows, len(rows), out.indptr.copy(), out)
    return out


def chunks(rows: Rows) -> list[slice]:
    """Runs of rows of about equal size, small enough to bound the memory of one step."""
    load = rows.indptr / CHUNK_ENTRIES + np.arange(len(rows) + 1) / CHUNK_DOCUMENTS
    return [slice(*span) for span in equal_spans(load, int(np.ceil(load[-1])))]


def in_range(counts: Rows) -> Rows:
    """Counts within the range in which float32 arithmetic on them stays finite."""
    if counts.data.min(initial=1) >= 1e-9 and counts.data.max(initial=1) <= 1e9:
        return counts
    return counts.with_data(np.clip(counts.data, 1e-9, 1e9))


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
