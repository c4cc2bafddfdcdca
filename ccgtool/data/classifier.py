"""A saved classifier: weights for hashed terms and for meaning. It holds no document's text."""

from __future__ import annotations

from dataclasses import dataclass
from typing import IO, NamedTuple

import numpy as np

from ccgtool.data.archive import Archive, pack_json, write_archive
from ccgtool.data.vectors import Origin
from ccgtool.data.vocabulary import Vocabulary


class KnownTerms(NamedTuple):
    """The terms that a learner knows."""

    codes: np.ndarray  # uint64, sorted
    scales: np.ndarray  # float32: the weight of each, and then that of any unknown term
    usually_known: float  # The part of its squared length that nearly every document has in them.
    least_substance: float  # That of the slightest document that the learner has seen.


class Mistakes(NamedTuple):
    """What a learner said of labelled rows that it had not seen. Totals are corrected by it."""

    probabilities: np.ndarray  # (rows, classes)
    members: np.ndarray  # (rows, classes): true for each row's own


@dataclass(frozen=True, eq=False)
class StoredClassifier:
    classes: list[str]
    separator: str | None  # Between a document's labels, if it may have several.
    # For texts it has no words, only how to read them. For counts it names their columns.
    vocabulary: Vocabulary
    known_terms: KnownTerms | None
    origin: Origin | None
    centre: np.ndarray | None  # Of the vectors.
    strengths: list[float]  # Of the terms and of the vectors, for those that it has.
    weights: np.ndarray  # (terms, then an offset, then the vectors' features; classes) float16
    calibration: list[float]
    mistakes: Mistakes
    name: str = "the classifier"  # For messages; never saved.

    def write(self, stream: IO[bytes]) -> None:
        header = {"separator": self.separator or "", "n_words": self.vocabulary.size}
        arrays = self.vocabulary.pack() | {
            "classes": pack_json(self.classes),
            "strengths": np.array(self.strengths),
            "weights": self.weights,
            "calibration": np.array(self.calibration),
            "held_out": self.mistakes.probabilities.astype(np.float32),
            "held_out_classes": self.mistakes.members,
        }
        if known_terms := self.known_terms:
            arrays |= {"terms": known_terms.codes, "scales": known_terms.scales}
            header["usually_known"] = known_terms.usually_known
            header["least_substance"] = known_terms.least_substance
        if self.origin and self.centre is not None:
            arrays |= self.origin.pack() | {"centre": self.centre}
        write_archive(stream, "classifier", header, arrays)

    @classmethod
    def read(cls, archive: Archive) -> StoredClassifier:
        known_terms = origin = centre = None
        if "terms" in archive:
            codes = archive.array("terms", "u", (None,)).astype(np.uint64)
            archive.check((codes[1:] > codes[:-1]).all(), "its terms are out of order")
            scales = archive.amounts("scales", (len(codes) + 1,))
            usual = (archive.setting(name, float) for name in ("usually_known", "least_substance"))
            known_terms = KnownTerms(codes, scales, *usual)
        if "centre" in archive:
            origin = Origin.read(archive)
            centre = archive.numbers("centre", (origin.width,))
        height = (
            (len(known_terms.codes) if known_terms else 0) + 1 + (origin.width if origin else 0)
        )
        weights = archive.numbers("weights", (height, None))
        n_classes = weights.shape[1]
        archive.check(n_classes > 1 and (known_terms or origin), "it has nothing to go by")
        held_out = archive.amounts("held_out", (None, n_classes))
        return cls(
            archive.strings("classes", n_classes),
            archive.setting("separator", str) or None,
            Vocabulary.read(archive, archive.setting("n_words", int)),
            known_terms,
            origin,
            centre,
            archive.amounts("strengths", (bool(known_terms) + bool(origin),)).tolist(),
            weights,
            archive.numbers("calibration", (3,)).tolist(),
            Mistakes(held_out, archive.array("held_out_classes", "b", held_out.shape)),
            archive.name,
        )
