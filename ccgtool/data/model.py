"""A fitted model: one or more grids of word distributions over one vocabulary."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import IO

import numpy as np

from ccgtool.data.archive import Archive, Arrays, pack_rows, write_archive
from ccgtool.data.bundles import Bundles
from ccgtool.data.corpus import Corpus
from ccgtool.data.meaning import Meaning
from ccgtool.data.pairing import Pairing
from ccgtool.data.rows import Rows
from ccgtool.data.torus import Torus
from ccgtool.data.vocabulary import Vocabulary
from ccgtool.errors import CcgError
from ccgtool.keywords import KINDS, WEIGHTINGS


@dataclass(frozen=True, eq=False)
class Grid:
    """π as sparse rows over a background: π_k(w) = (counts[w, k] + background[w]) / totals[k]."""

    counts: Rows  # (words, cells): the expected counts that stand above the background
    background: np.ndarray  # (words,) float32, positive: what every cell has of each word
    totals: np.ndarray  # (cells,) float32: what makes each cell's π sum to 1
    alpha: np.ndarray  # (positions,) float32: pseudo-counts added to θ; α - 1 in Eq. 5

    @classmethod
    def of(
        cls, counts: Rows, background: np.ndarray, alpha: np.ndarray | None = None,
        cell_sums: np.ndarray | None = None,
    ) -> Grid:  # fmt: skip
        """`cell_sums` are those of `counts`, if they are at hand."""
        background = background.astype(np.float32)
        totals = (counts.column_sums() if cell_sums is None else cell_sums) + background.sum(
            dtype=np.float64
        )
        alpha = np.zeros(counts.width, np.float32) if alpha is None else alpha
        return cls(counts, background, totals.astype(np.float32), alpha)

    def pi_of(self, words: Sequence[int] | np.ndarray) -> np.ndarray:
        """(len(words), cells): π for some words, dense."""
        words = np.asarray(words, np.intp)
        return (self.counts.take(words).dense() + self.background[words, None]) / self.totals

    def pi_above_background(self) -> Rows:
        """(words, cells): the sparse part of π, which is where a cell can emit a word."""
        return self.counts.with_data(self.counts.data / self.totals[self.counts.indices])

    def fingerprint(self) -> str:
        digest = hashlib.sha256()
        for array in (self.counts.indptr, self.counts.indices, self.counts.data, self.background):
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()[:32]

    def of_words(self, words: np.ndarray | slice) -> Grid:
        """With only some words, over which each cell's π then sums to 1."""
        return Grid.of(self.counts.take(words), self.background[words], self.alpha)

    def pack(self, prefix: str) -> Arrays:
        arrays = {f"{prefix}background": self.background, f"{prefix}alpha": self.alpha}
        return pack_rows(self.counts, prefix) | arrays

    @classmethod
    def read(cls, archive: Archive, prefix: str, n_words: int, torus: Torus) -> Grid:
        counts = archive.rows(prefix)
        background = archive.amounts(f"{prefix}background", (n_words,))
        archive.check(counts.shape == (n_words, torus.size), "its grid has the wrong shape")
        archive.check(background.all(), "it has words with no probability")
        return cls.of(counts, background, archive.amounts(f"{prefix}alpha", (torus.size,)))


@dataclass(frozen=True, eq=False)
class Model:
    torus: Torus
    grids: tuple[Grid, ...]  # Best first.
    identity: str  # A hash of the fitted π. Only embeddings that share it can be compared.
    vocabulary: Vocabulary
    idf: np.ndarray  # (words,) float32
    row_hashes: np.ndarray  # uint64, sorted: the training rows, so none is scored as held out
    n_documents: int
    kind: str = "ccg"
    weighting: str = "log"
    name: str = "the model"  # For messages; never saved.
    bundles: Bundles | None = None  # What its topics are made of. Version 1 had none.
    meaning: Meaning | None = None
    meaning_grids: tuple[Grid, ...] = ()  # Apart from `grids`, so that they never show as words.
    pairing: Pairing | None = None  # If it was fitted onto another modality.

    def __repr__(self) -> str:
        grids = f"{len(self.grids)} grids" if len(self.grids) > 1 else "grid"
        sizes = f"{self.vocabulary.size:,} words and {self.n_documents:,} documents"
        return f"<Model ({self.kind}) with {grids} {self.torus}, of {sizes}>"

    @cached_property
    def pi(self) -> np.ndarray:
        """(*grid, words): the first grid's word distributions, dense."""
        by_word = self.grids[0].pi_of(np.arange(self.vocabulary.size))
        return by_word.T.reshape(*self.torus.grid, -1)

    @property
    def frequencies(self) -> np.ndarray:
        """(words,): how many of its documents have each word, by solving the IDF's formula."""
        return np.round((1 + self.n_documents) * np.exp(1.0 - self.idf.astype(float)) - 1).clip(0)

    def keeping(self, words: np.ndarray) -> Model:
        """With only the words of a mask."""
        return replace(
            self,
            grids=tuple(grid.of_words(words) for grid in self.grids),
            vocabulary=self.vocabulary.keeping(words),
            idf=self.idf[words],
            bundles=self.bundles and self.bundles.keeping(words),
        )

    @cached_property
    def whole_grids(self) -> tuple[Grid, ...]:
        """The grids as they were fitted: with any meaning words, and then the real ones."""
        if self.meaning is None:
            return self.grids
        return tuple(
            Grid.of(
                Rows.stack([a.counts, b.counts]), np.append(a.background, b.background), b.alpha
            )
            for a, b in zip(self.meaning_grids, self.grids, strict=True)
        )

    def observed(self, corpus: Corpus) -> Rows:
        """A corpus's counts, in the columns of `whole_grids`."""
        counts = corpus.matched_to(self.vocabulary, self.name).counts
        return counts if self.meaning is None else self.meaning.beside(counts, corpus.vectors)

    def without_meaning(self, job: str) -> Model:
        """For a `job` that is about real words alone."""
        if not self.vocabulary.size:
            raise CcgError(f"{self.name} was fitted to vectors alone, and {job} needs words.")
        return replace(self, meaning=None, meaning_grids=())

    def write(self, stream: IO[bytes]) -> None:
        header = {
            "grid": self.torus.grid,
            "window": self.torus.window,
            "grids": len(self.grids),
            "identity": self.identity,
            "n_documents": self.n_documents,
            "model_kind": self.kind,
            "weighting": self.weighting,
        }
        arrays = {**self.vocabulary.pack(), "idf": self.idf, "row_hashes": self.row_hashes}
        for index, grid in enumerate(self.grids):
            arrays |= grid.pack(f"grid_{index}_")
        for index, grid in enumerate(self.meaning_grids):
            arrays |= grid.pack(f"meaning_{index}_")
        arrays |= self.meaning.pack() if self.meaning else {}
        arrays |= self.bundles.pack() if self.bundles else {}
        arrays |= self.pairing.pack() if self.pairing else {}
        write_archive(stream, "model", header, arrays)

    @classmethod
    def read(cls, archive: Archive) -> Model:
        torus, idf = archive.torus(), archive.amounts("idf", (None,))
        kind, weighting = archive.setting("model_kind", str), archive.setting("weighting", str)
        archive.check(kind in KINDS and weighting in WEIGHTINGS, "its settings are unknown")
        meaning = Meaning.read(archive) if "meaning_codebook" in archive else None
        numbers = range(archive.setting("grids", int))
        archive.check(numbers and (len(idf) or meaning), "it holds no grid")
        return cls(
            torus,
            tuple(Grid.read(archive, f"grid_{each}_", len(idf), torus) for each in numbers),
            archive.setting("identity", str),
            Vocabulary.read(archive, len(idf)),
            idf,
            archive.array("row_hashes", "u", (None,)),
            archive.setting("n_documents", int),
            kind,
            weighting,
            archive.name,
            Bundles.read(archive, len(idf), meaning) if "bundle_sizes" in archive else None,
            meaning,
            tuple(Grid.read(archive, f"meaning_{each}_", len(meaning), torus) for each in numbers)
            if meaning
            else (),
            Pairing.read(archive, len(numbers) * torus.size),
        )
