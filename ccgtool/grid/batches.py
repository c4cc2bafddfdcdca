"""What every step does to its batch of documents: cutting, gathering, counting, transposing."""

import zlib

import numpy as np

from ccgtool.data.rows import Rows, offsets, scrambled
from ccgtool.data.vocabulary import Vocabulary
from ccgtool.grid.strips import blank_rows, equal_spans
from ccgtool.loops.compiled import run_loop

CHUNK_ENTRIES, CHUNK_DOCUMENTS = 4_000_000, 100_000


def wanted_rows(rows: Rows, chosen: np.ndarray, wanted: np.ndarray) -> Rows:
    """The chosen rows, with only the columns that the mask `wanted` keeps."""
    out = blank_rows(len(chosen), (rows.indptr[chosen + 1] - rows.indptr[chosen]).sum(), rows.width)
    run_loop("gather_rows", rows, chosen, len(chosen), wanted.view(np.uint8), out)
    return out.take(slice(None))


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


def row_hashes(counts: Rows, vocabulary: Vocabulary) -> np.ndarray:
    """64 bits for each row. Saved models hold these, so the recipe is part of the file format."""
    keys = (key.encode(errors="replace") for key in vocabulary.keys)
    codes = scrambled(np.fromiter(map(zlib.crc32, keys), np.uint64)) | np.uint64(1)
    hashes = np.empty(len(counts), np.uint64)
    run_loop("hash_rows", counts, len(counts), counts.data.view(np.uint32), codes, hashes)
    return hashes
