"""An embedding: where each document lies on a model's grids."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import IO

import numpy as np

from ccgtool.data.archive import Archive, pack_rows, write_archive
from ccgtool.data.documents import Documents, Selection
from ccgtool.data.pairing import Pairing
from ccgtool.data.rows import Rows
from ccgtool.data.torus import Torus
from ccgtool.data.vectors import Vectors
from ccgtool.errors import CcgError
from ccgtool.keywords import KINDS


@dataclass(frozen=True, eq=False)
class Embedding:
    # (documents, grids × positions). Each grid's block sums to 1; an unplaced row is empty.
    theta: Rows
    torus: Torus
    identity: str  # That of the model.
    documents: Documents
    kind: str = "ccg"  # For "cg", theta is the posterior over positions.
    name: str = "the embedding"  # For messages; never saved.
    vectors: Vectors | None = None  # Those of the corpus, if the model has meaning.
    lead: float = 0.0  # That of the model's meaning.
    pairing: Pairing | None = None  # That of the model.

    def __len__(self) -> int:
        return len(self.theta)

    def __repr__(self) -> str:
        grids = f"{self.n_grids} grids" if self.n_grids > 1 else "grid"
        return f"<Embedding of {len(self):,} documents on {grids} {self.torus}>"

    @property
    def n_grids(self) -> int:
        return self.theta.width // self.torus.size

    @property
    def placed(self) -> np.ndarray:
        """False for the documents that have no known word."""
        return self.theta.lengths > 0

    @property
    def identified(self) -> Documents:
        return self.documents

    def theta_of(self, grid: int) -> Rows:
        """(documents, positions): θ on one grid."""
        return self.theta.columns(grid * self.torus.size, (grid + 1) * self.torus.size)

    def take(self, rows: Selection) -> Embedding:
        return replace(
            self,
            theta=self.theta.take(rows),
            documents=self.documents.take(rows),
            vectors=self.vectors and self.vectors.take(rows),
        )

    def require_same_grid(self, other: Embedding) -> None:
        if (self.identity, self.torus, self.n_grids) != (
            other.identity,
            other.torus,
            other.n_grids,
        ):
            raise CcgError(
                f"{self.name} and {other.name} lie on unrelated grids and cannot be compared. "
                "Embed both with one model, or fit the second model with `--onto`."
            )

    @classmethod
    def stack(cls, parts: Sequence[Embedding]) -> Embedding:
        for part in parts:
            parts[0].require_same_grid(part)
        return replace(
            parts[0],
            theta=Rows.stack([part.theta for part in parts]),
            documents=Documents.stack([part.documents for part in parts]),
            vectors=Vectors.stack([part.vectors for part in parts], [part.name for part in parts]),
        )

    def write(self, stream: IO[bytes]) -> None:
        header = {
            "grid": self.torus.grid,
            "window": self.torus.window,
            "identity": self.identity,
            "model_kind": self.kind,
            "lead": self.lead,
        }
        arrays = {**pack_rows(self.theta), **self.documents.pack()}
        arrays |= self.vectors.pack() if self.vectors else {}
        arrays |= self.pairing.pack() if self.pairing else {}
        write_archive(stream, "embedding", header, arrays)

    @classmethod
    def read(cls, archive: Archive) -> Embedding:
        theta, torus, kind = archive.rows(), archive.torus(), archive.setting("model_kind", str)
        archive.check(theta.width and theta.width % torus.size == 0, "θ does not fit its grid")
        archive.check(kind in KINDS, "its settings are unknown")
        documents = Documents.read(archive, len(theta))
        identity = archive.setting("identity", str)
        vectors = Vectors.read(archive, len(theta))
        lead = archive.setting("lead", float) if vectors else 0.0
        pairing = Pairing.read(archive, theta.width)
        return cls(theta, torus, identity, documents, kind, archive.name, vectors, lead, pairing)
