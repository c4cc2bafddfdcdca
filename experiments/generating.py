"""Generated corpora of any size: documents that mix a few of many themes, with Zipf's word law."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import orjson
from scipy.sparse import coo_array

from ccgtool.data.corpus import Corpus
from ccgtool.data.rows import Rows

THEMES = 200
BLOCK = 20_000


def _blocks(n_documents: int, n_words: int, length: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each document's main theme, and its tokens. A theme is Zipf's law from a word of its own."""
    rng = np.random.default_rng(0)
    for start in range(0, n_documents, BLOCK):
        size = min(BLOCK, n_documents - start)
        themes = rng.integers(THEMES, size=(size, 4))
        themes[:, 3] = THEMES  # Shared by all documents, as common words are.
        chosen = np.take_along_axis(
            themes, rng.choice(4, (size, length), p=[0.4, 0.2, 0.1, 0.3]), 1
        )
        ranks = (n_words ** rng.random((size, length))).astype(np.int64)
        yield themes[:, 0], (ranks + chosen * (n_words // (THEMES + 1))) % n_words


def zipf_corpus(n_documents: int, n_words: int, length: int) -> Corpus:
    tokens = np.concatenate([block for _, block in _blocks(n_documents, n_words, length)])
    entries = np.ones(tokens.size), (np.arange(n_documents).repeat(length), tokens.ravel())
    return Corpus.of(Rows.of(coo_array(entries, shape=(n_documents, n_words))))


def write_json_lines(path: Path, n_documents: int, n_words: int, length: int) -> None:
    letters = str.maketrans("0123456789", "bcdfghjklm")
    words = np.array([f"q{word}".translate(letters) for word in range(n_words)], object)
    with path.open("wb") as lines:
        for themes, tokens in _blocks(n_documents, n_words, length):
            for theme, text in zip(themes.tolist(), words[tokens].tolist(), strict=True):
                lines.write(orjson.dumps({"label": f"t{theme}", "text": " ".join(text)}) + b"\n")
