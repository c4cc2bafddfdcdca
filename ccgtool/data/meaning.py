"""How a model turns vectors into meaning words, as the paper turns patches into visual words."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from xxhash import xxh3_64_hexdigest

from ccgtool.data.archive import Archive, Arrays
from ccgtool.data.rows import Rows
from ccgtool.data.vectors import Origin, Vectors, cosines, directions
from ccgtool.machine import in_parallel

NEAREST = 16  # Meaning words in a document.
_AT_A_TIME = 2048


@dataclass(frozen=True, eq=False)
class Meaning:
    origin: Origin
    centre: np.ndarray  # (features,)
    basis: np.ndarray  # (rank, features): the main directions
    codebook: np.ndarray  # (meaning words, rank): each of length 1
    lead: float  # How far meaning leads words, from 0 to 2; see similarity/balance.py.
    weight: float  # How many tokens a document's meaning words count as, together.

    def __len__(self) -> int:
        return len(self.codebook)

    @cached_property
    def identity(self) -> str:
        return xxh3_64_hexdigest(self.codebook.tobytes())

    def shortened(self, vectors: Vectors) -> np.ndarray:
        """(documents, rank): each of length 1, or zero."""
        return directions(cosines(vectors.around(self.centre), self.basis))

    def words_near(self, points: np.ndarray) -> Rows:
        """(points, meaning words): counts that grow with a word's nearness to a shortened point."""
        nearness = cosines(points, self.codebook)
        count = min(NEAREST, len(self) // 4 + 1)
        # One more word, as far as can be, gives a tiny codebook its floor.
        padded = np.pad(nearness, ((0, 0), (0, 1)), constant_values=-2)
        floors = np.partition(padded, -count - 1, axis=1)[:, -count - 1, None]
        words = Rows.of_dense((nearness - floors) * np.any(points, axis=1, keepdims=True))
        return words.scaled(self.weight / words.row_sums().clip(min=1e-9))

    def beside(self, counts: Rows, vectors: Vectors | None) -> Rows:
        """What the grids see: a column for each meaning word, and then those of `counts`."""
        if vectors is None:
            return Rows.side_by_side([Rows.empty(len(counts), len(self)), counts])

        def words_from(start: int) -> Rows:
            return self.words_near(self.shortened(vectors.take(slice(start, start + _AT_A_TIME))))

        words = Rows.stack(in_parallel(words_from, range(0, len(counts) or 1, _AT_A_TIME)))
        return Rows.side_by_side([words, counts])

    def pack(self) -> Arrays:
        return self.origin.pack() | {
            "meaning_centre": self.centre,
            "meaning_basis": self.basis,
            "meaning_codebook": self.codebook,
            "meaning_balance": np.array([self.lead, self.weight]),
        }

    @classmethod
    def read(cls, archive: Archive) -> Meaning:
        origin = Origin.read(archive)
        centre = archive.numbers("meaning_centre", (origin.width,))
        basis = archive.numbers("meaning_basis", (None, origin.width))
        codebook = archive.numbers("meaning_codebook", (None, len(basis)))
        lead, weight = archive.numbers("meaning_balance", (2,)).tolist()
        arrays = centre, basis, codebook
        in_range = all(each.size and np.abs(each).max() < 1.01 for each in arrays)
        archive.check(in_range and 0 <= lead <= 2 and 0 < weight < 1e9, "its meaning is not valid")
        return cls(origin, centre, basis, codebook, lead, weight)
