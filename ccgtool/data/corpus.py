"""A corpus: word counts, with the rows of the user's table that they came from."""

from __future__ import annotations

import operator
import reprlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, reduce
from typing import IO

import numpy as np
from xxhash import xxh3_64_intdigest

from ccgtool.data.archive import Archive, pack_json, pack_rows, write_archive
from ccgtool.data.cells import LazyColumns, PackedCells
from ccgtool.data.columns import find_column, plain_name
from ccgtool.data.documents import Documents, Selection, pick
from ccgtool.data.gate import check_shape
from ccgtool.data.rows import Rows, in_range, scrambled
from ccgtool.data.vectors import Vectors
from ccgtool.data.vocabulary import Vocabulary
from ccgtool.errors import CcgError
from ccgtool.reporting import note


def weigh(counts: Rows, weighting: str) -> Rows:
    """'log' damps a count to 1 + log(count), leaving those below 1; 'raw' leaves all."""
    counts = in_range(counts)
    if weighting == "raw":
        return counts
    damped = np.maximum(counts.data, 1)
    np.log(damped, out=damped)
    damped += 1
    return counts.with_data(np.minimum(damped, counts.data, out=damped))


def inverse_document_frequency(frequencies: np.ndarray, n_documents: int) -> np.ndarray:
    """IDF, smoothed as in scikit-learn: 1 + log((1 + documents) / (1 + frequency))."""
    return (1 + np.log((1 + n_documents) / (1 + frequencies))).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Corpus:
    counts: Rows  # (documents, words), raw
    vocabulary: Vocabulary
    documents: Documents
    # Every column of the user's table, in its order and as typed: text, id and label included.
    columns: Mapping[str, list[str]] = field(default_factory=dict)
    text_columns: tuple[str, ...] = ()
    text_hashes: np.ndarray | None = None  # uint64: knows a text again under another vocabulary.
    name: str = "the corpus"  # For messages; never saved.
    unknown_tokens: float = 0.0  # Those that matching to a vocabulary dropped; never saved.
    vectors: Vectors | None = None

    @classmethod
    def of(cls, counts: Rows, name: str = "the corpus") -> Corpus:
        """From a bare matrix."""
        return cls(counts, Vocabulary(counts.width), Documents.numbered(len(counts)), name=name)

    @classmethod
    def uncounted(
        cls, columns: Mapping[str, list[str]], texts: Sequence[str], documents: Documents, name: str
    ) -> Corpus:
        """Documents that have no words yet."""
        return cls(
            Rows.empty(len(documents), 0),
            Vocabulary(0, []),
            documents,
            columns,
            tuple(texts),
            name=name,
        )

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def n_tokens(self) -> float:
        return float(self.counts.data.sum(dtype=float))

    @property
    def placed(self) -> np.ndarray:
        """False for the documents that have neither a known word nor a vector."""
        return (self.counts.lengths > 0) | (self.vectors is not None and self.vectors.filled)

    @property
    def identified(self) -> Documents:
        """The documents with their fingerprints, whose basis is the text columns or the counts."""
        if self.documents.fingerprints is not None:
            return self.documents
        if self.text_hashes is not None:
            basis = "\n".join(["text", *map(plain_name, self.text_columns)])
            return replace(self.documents, fingerprints=self.text_hashes, basis=basis)
        basis = f"counts\n{self.counts.width}" if self.counts.width else "vectors"
        return replace(self.documents, fingerprints=self.fingerprints_on(basis), basis=basis)

    def fingerprints_on(self, basis: str) -> np.ndarray | None:
        """Those that the rows would have on a basis, such as another column, if they have it."""
        kind, *names = basis.split("\n")
        counts = self.counts
        if kind == "counts" and names == [str(counts.width)]:
            entries = counts.indices.astype(np.uint64) << np.uint64(32) | counts.data.view(
                np.uint32
            )
            return counts.sum_entries(scrambled(entries))
        if kind == "vectors" and self.vectors is not None:
            return np.fromiter(map(xxh3_64_intdigest, map(bytes, self.vectors.values)), np.uint64)
        heading_of = {plain_name(heading): heading for heading in self.columns}
        if kind != "text" or not names or not heading_of.keys() >= set(names):
            return None
        texts = replace(self, text_columns=tuple(heading_of[name] for name in names)).texts or []
        return np.array(
            [xxh3_64_intdigest(text.encode(errors="replace")) for text in texts], np.uint64
        )

    def heading(self, name: str) -> str:
        """A column's name as its table spells it. 'id' and 'label' always exist."""
        is_built_in = plain_name(name) in ("id", "label")
        return find_column(self.columns, name, self.name, not is_built_in) or plain_name(name)

    def column(self, name: str) -> list[str]:
        if (heading := self.heading(name)) in self.columns:
            return self.columns[heading]
        return self.documents.ids if heading == "id" else self.documents.labels

    def without_columns(self) -> Corpus:
        """Small enough to send to another machine."""
        return replace(self, documents=self.identified, columns={}, text_columns=())

    def __repr__(self) -> str:
        columns = f", with columns {reprlib.repr(list(self.columns))}" if self.columns else ""
        return f"<Corpus of {len(self):,} documents and {self.vocabulary.size:,} words{columns}>"

    @property
    def texts(self) -> list[str] | None:
        """Each document's text columns joined, or None if the corpus came as counts."""
        parts = [self.columns[name] for name in self.text_columns]
        if len(parts) > 1:
            return ["\n".join(filter(None, cells)) for cells in zip(*parts, strict=True)]
        return parts[0] if parts else None

    def take(self, rows: Selection) -> Corpus:
        return replace(
            self,
            counts=self.counts.take(rows),
            documents=self.documents.take(rows),
            columns=LazyColumns.taken(self.columns, rows, len(self)),
            text_hashes=None if self.text_hashes is None else self.text_hashes[rows],
            vectors=self.vectors and self.vectors.take(rows),
        )

    def matched_to(self, vocabulary: Vocabulary, owner: str = "the model") -> Corpus:
        """The same documents in the columns of `vocabulary`; unknown words are dropped."""
        own = self.vocabulary
        if own is vocabulary:
            return self
        same_making = (own.stems is None) == (vocabulary.stems is None) and np.array_equal(
            np.asarray(own.codebook), np.asarray(vocabulary.codebook)
        )
        remedy = f"Vectorize it again with `--like` and the file of {owner}."
        if own.words is None or vocabulary.words is None:
            if own.size != vocabulary.size:
                raise CcgError(
                    f"{self.name} has {own.size:,} columns and {owner} has {vocabulary.size:,}, "
                    "with no words to match them by. Vectorize both with `--vocab`."
                )
        elif not same_making:
            raise CcgError(f"{self.name} was stemmed or quantized unlike {owner}. {remedy}")
        elif own.keys != vocabulary.keys:
            counts = self.counts.move_columns(own.columns_in(vocabulary), vocabulary.size)
            lost = self.n_tokens - float(counts.data.sum(dtype=float))
            return replace(
                self,
                counts=counts,
                vocabulary=vocabulary,
                documents=self.identified,
                unknown_tokens=lost,
            )
        return replace(self, vocabulary=vocabulary)

    @classmethod
    def stack(cls, parts: Sequence[Corpus]) -> Corpus:
        """The documents of all parts, over the union of their words and of their columns."""
        if len(parts) == 1:
            return parts[0]
        vocabulary = reduce(Vocabulary.extended, (part.vocabulary for part in parts))
        hashes = [part.text_hashes for part in parts if part.text_hashes is not None]

        @cache
        def cells(name: str) -> list[str]:
            return [cell for part in parts for cell in part.columns.get(name, [""] * len(part))]

        return cls(
            Rows.stack([part.matched_to(vocabulary, parts[0].name).counts for part in parts]),
            vocabulary,
            Documents.stack([part.documents for part in parts]),
            LazyColumns(
                (name for part in parts for name in part.columns),
                lambda name, rows: cells(name) if rows is None else pick(cells(name), rows),
            ),
            tuple(dict.fromkeys(name for part in parts for name in part.text_columns)),
            np.concatenate(hashes) if len(hashes) == len(parts) else None,
            parts[0].name,
            vectors=Vectors.stack([part.vectors for part in parts], [part.name for part in parts]),
        )

    def write(self, stream: IO[bytes]) -> None:
        plain = replace(self.documents, fingerprints=None)  # They follow from the texts or counts.
        arrays = {**pack_rows(self.counts), **self.vocabulary.pack(), **plain.pack()}
        if self.text_hashes is not None:
            arrays["text_hashes"] = self.text_hashes
        arrays |= self.vectors.pack() if self.vectors else {}
        for index, cells in enumerate(self.columns.values()):
            arrays[f"column_{index}"] = pack_json(cells)
        header = {"columns": list(self.columns), "text_columns": self.text_columns}
        write_archive(stream, "corpus", header, arrays)

    @classmethod
    def read(cls, archive: Archive) -> Corpus:
        counts = archive.rows()
        check_shape(*counts.shape, archive.name)
        names, text_names = archive.setting("columns", list), archive.setting("text_columns", list)
        named = all(isinstance(name, str) for name in names + text_names)
        archive.check(named and set(text_names) <= set(names), "its columns are inconsistent")
        has_hashes = "text_hashes" in archive
        packed = {
            name: PackedCells(
                archive.array(f"column_{index}", "u", (None,)), len(counts), archive.name
            )
            for index, name in enumerate(names)
        }
        return cls(
            counts,
            Vocabulary.read(archive, counts.width),
            Documents.read(archive, len(counts)),
            LazyColumns(names, lambda name, rows: packed[name](rows)),
            tuple(text_names),
            archive.array("text_hashes", "u", (len(counts),)) if has_hashes else None,
            archive.name,
            vectors=Vectors.read(archive, len(counts)),
        )


@dataclass(frozen=True)
class Coverage:
    """How much of some documents a vocabulary knows."""

    documents: int = 0
    unplaced: int = 0
    known_tokens: float = 0.0
    unknown_tokens: float = 0.0

    @classmethod
    def of(cls, matched: Corpus) -> Coverage:
        return cls(
            len(matched), int((~matched.placed).sum()), matched.n_tokens, matched.unknown_tokens
        )

    def __add__(self, other: Coverage) -> Coverage:
        return Coverage(*map(operator.add, vars(self).values(), vars(other).values()))

    @property
    def known_share(self) -> float:
        return 1 - self.unknown_tokens / (self.known_tokens + self.unknown_tokens or 1)

    def require_known_words(self, name: str, owner: str) -> None:
        if self.unplaced == self.documents:
            raise CcgError(
                f"{name} has no word that {owner} knows. Check that they belong together."
            )

    def note(self) -> None:
        if self.known_share < 0.9995:
            note(f"The model knows {self.known_share:.1%} of the tokens.")
        if self.unplaced:
            note(f"{self.unplaced:,} unplaced, with no known word.")
