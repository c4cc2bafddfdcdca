"""A vector for each document that stands for its meaning, from an encoder or from the user."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property

import numpy as np

from ccgtool.data.archive import Archive, Arrays, pack_json
from ccgtool.data.documents import Selection
from ccgtool.errors import CcgError

MOST_FEATURES = 16_384
_LATTICE = 2048  # Products of multiples of its inverse add up exactly in float32, as far as 4.


@dataclass(frozen=True)
class Origin:
    """What made some vectors. Only those of one origin can be compared."""

    width: int
    name: str = ""  # Of the encoder on the hub, or of its folder. The user's own vectors have none.
    weights: str = ""  # A hash of the encoder's files.

    def __str__(self) -> str:
        if not self.name:
            return f"your own vectors of {self.width:,} numbers"
        return f"the encoder {self.name} (weights {self.weights[:8]})"

    def suits(self, other: Origin) -> bool:
        """One encoder may go by two names."""
        return (self.width, self.weights) == (other.width, other.weights)

    def require(self, other: Origin | None, name: str, owner: str) -> None:
        """Refuse `name`, whose vectors are of the `other` origin, beside `owner`'s."""
        if other is None or not self.suits(other):
            flags = "`--like`" if self.name else "`--like` and `--vectors`"
            raise CcgError(
                f"{owner} was made with {self}, and {name} with {other or 'words alone'}. "
                f"Vectorize it again with {flags}."
            )

    def pack(self) -> Arrays:
        return {"encoder": pack_json(asdict(self))}

    @classmethod
    def read(cls, archive: Archive) -> Origin:
        match archive.json("encoder", dict):
            case {"width": int(width), "name": str(name), "weights": str(weights)} if width > 0:
                return cls(width, name, weights)
        raise archive.damaged("its encoder is not valid")


@dataclass(frozen=True, eq=False)
class Vectors:
    values: np.ndarray  # (documents, features) float16: of length 1, or zero if there is none
    origin: Origin

    @property
    def filled(self) -> np.ndarray:
        return np.asarray(self.values.view(np.uint16).any(axis=1))

    @cached_property
    def centre(self) -> np.ndarray:
        return centre_of(self.values.sum(axis=0, dtype=np.float32), int(self.filled.sum()))

    def take(self, rows: Selection) -> Vectors:
        return replace(self, values=self.values[rows])

    def around(self, centre: np.ndarray) -> np.ndarray:
        """Their directions from a centre. What all of an encoder's vectors share says nothing."""
        return directions((self.values - centre) * self.filled[:, None])

    @classmethod
    def stack(cls, parts: Sequence[Vectors | None], names: Sequence[str]) -> Vectors | None:
        known = [part for part in parts if part is not None]
        if not known:
            return None
        owner = names[parts.index(known[0])]
        for part, name in zip(parts, names, strict=True):
            known[0].origin.require(part.origin if part else None, name, owner)
        return cls(np.vstack([part.values for part in known]), known[0].origin)

    def pack(self) -> Arrays:
        return {"vectors": self.values, **self.origin.pack()}

    @classmethod
    def read(cls, archive: Archive, count: int) -> Vectors | None:
        if "vectors" not in archive:
            return None
        origin = Origin.read(archive)
        values = archive.array("vectors", "f", (count, origin.width))
        archive.check(values.dtype == np.float16, "its vectors have the wrong type")
        sizes = values.view(np.uint16) & 0x7FFF  # Arithmetic on float16 itself is slow.
        archive.check(sizes.max(initial=0) <= 0x3C00, "its vectors are not of length 1")
        return cls(np.ascontiguousarray(values), origin)


def directions(rows: np.ndarray) -> np.ndarray:
    """Each row at length 1, as float32. A row of zeros stays."""
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    return (rows / np.where(lengths > 0, lengths, 1)[:, None]).astype(np.float32, copy=False)


def cosines(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The dot products of rows of length 1 or less, the same to the bit in any batch."""
    left, right = (
        np.round(rows.astype(np.float32) * _LATTICE) / _LATTICE for rows in (left, right)
    )
    return left @ right.T


def centre_of(total: np.ndarray, count: int) -> np.ndarray:
    """From a sum of vectors. One more, of zeros, keeps a few from being their own centre."""
    return (total / (count + 1)).astype(np.float32)
