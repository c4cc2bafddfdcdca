"""What a model of a second modality, and its embeddings, keep of the training pairs."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ccgtool.data.archive import Archive, Arrays


@dataclass(frozen=True, eq=False)
class Pairing:
    """Groups of like pairs, as the queries that either modality typically puts to the other."""

    # (2, groups, grids × cells): mean centred features of this modality, and then of the first.
    means: np.ndarray
    sizes: np.ndarray  # (groups,)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pairing) and np.array_equal(self.means, other.means)

    def pack(self) -> Arrays:
        return {"pairing_means": self.means, "pairing_sizes": self.sizes}

    @classmethod
    def read(cls, archive: Archive, width: int) -> Pairing | None:
        if "pairing_sizes" not in archive:
            return None
        sizes = archive.amounts("pairing_sizes", (None,))
        means = archive.numbers("pairing_means", (2, len(sizes), width))
        archive.check(sizes.any() and np.abs(means).max() <= 1, "its pairing is not valid")
        return cls(means, sizes)
