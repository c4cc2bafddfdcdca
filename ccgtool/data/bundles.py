"""What a model keeps in order to give topics: sums over bundles of a few like documents.

Any number of topics is made by grouping the bundles, so the topics never depend on the corpus
that they are applied to. No bundle is one document.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from xxhash import xxh3_64_intdigest

from ccgtool.data.archive import Archive, Arrays, pack_json, pack_rows
from ccgtool.data.meaning import Meaning
from ccgtool.data.rows import Rows

PHRASE_WORDS = 3


@dataclass(frozen=True, eq=False)
class Phrases:
    """Set phrases, and the words in them, as counted in the openings of the documents."""

    texts: list[str]
    words: np.ndarray  # (phrases, PHRASE_WORDS) int32: their columns in the vocabulary, or -1
    having: Rows  # (bundles, phrases): how many documents have each

    @cached_property
    def is_word(self) -> list[bool]:
        """True for those that are just one word."""
        return [
            " " not in text and own[1] < 0
            for text, own in zip(self.texts, self.words.tolist(), strict=True)
        ]


@dataclass(frozen=True, eq=False)
class Bundles:
    sizes: np.ndarray  # (bundles,) float32: how many documents each has
    places: np.ndarray  # (bundles, features) float16: of length 1, and near for like bundles
    words: Rows  # (bundles, words): the sum of the documents' TF-IDF
    having: np.ndarray  # For each entry of `words`, how many documents have the word.
    idf: np.ndarray  # (words,): stays as it is when the model goes on to learn new words
    phrases: Phrases
    meanings: np.ndarray | None = None  # (bundles, features) float16: the documents' mean meaning

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def identity(self) -> str:
        return f"{xxh3_64_intdigest(self.places.tobytes()) >> 32:08x}"

    def keeping(self, words: np.ndarray) -> Bundles:
        """With only the words of a mask."""
        words = words[: len(self.idf)]
        columns = np.append(np.where(words, np.cumsum(words) - 1, -1), -1).astype(np.int32)
        return replace(
            self,
            words=self.words.move_columns(columns[:-1], int(words.sum())),
            having=self.having[words[self.words.indices]],
            idf=self.idf[words],
            phrases=replace(self.phrases, words=columns[self.phrases.words]),
        )

    def pack(self) -> Arrays:
        arrays = {
            "sizes": self.sizes,
            "places": self.places,
            **pack_rows(self.words, "words_"),
            "having": self.having.astype(np.uint16),
            "idf": self.idf,
            "phrases": pack_json(self.phrases.texts),
            "phrase_words": self.phrases.words,
            **pack_rows(self.phrases.having, "phrases_"),
        }
        if self.meanings is not None:
            arrays["meanings"] = self.meanings
        return {f"bundle_{key}": array for key, array in arrays.items()}

    @classmethod
    def read(cls, archive: Archive, n_words: int, meaning: Meaning | None) -> Bundles:
        sizes = archive.amounts("bundle_sizes", (None,))
        words = archive.rows("bundle_words_")
        phrased = archive.rows("bundle_phrases_")
        parts = archive.array("bundle_phrase_words", "i", (phrased.width, PHRASE_WORDS))
        fits = len(sizes) and sizes.all() and len(words) == len(phrased) == len(sizes)
        archive.check(
            fits and words.width <= n_words and ((parts >= -1) & (parts < words.width)).all(),
            "its topics do not fit it",
        )
        return cls(
            sizes,
            archive.numbers("bundle_places", (len(sizes), None)),
            words,
            archive.amounts("bundle_having", (len(words.data),)),
            archive.amounts("bundle_idf", (words.width,)),
            Phrases(archive.strings("bundle_phrases", phrased.width), parts, phrased),
            archive.numbers("bundle_meanings", (len(sizes), len(meaning.basis)))
            if meaning
            else None,
        )
