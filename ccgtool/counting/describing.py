"""Giving each document its vector: from an encoder, or from an array that the user has."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import Any

import numpy as np
from xxhash import xxh3_128_intdigest

from ccgtool.counting.encoder import SentenceEncoder, encoder_named, encoder_of
from ccgtool.counting.tokenizer import Tokenizer
from ccgtool.data.archive import READ_FAULTS
from ccgtool.data.corpus import Corpus
from ccgtool.data.vectors import MOST_FEATURES, Origin, Vectors, directions
from ccgtool.errors import CcgError, UsageError
from ccgtool.machine import Runner, in_stream
from ccgtool.reporting import counted, note, progress

_TEXTS_A_TASK = 128
_REMEMBERED_BYTES = 100_000_000  # Of vectors, so that a text of an earlier batch is not redone.
_ROWS_AT_A_TIME = 8192
_LEFT_BLANK = re.compile(r"[\s\-–—_./?*]*|#?n/a", re.IGNORECASE)  # An encoder finds sense in these.


class FromEncoder:
    """Ours, or any object whose `encode` turns a list of texts into an array."""

    def __init__(self, encoder: Any, run: Runner = in_stream, is_tried: bool = True) -> None:
        self._is_tried = is_tried or not isinstance(encoder, SentenceEncoder)
        self._encoder = encoder
        self._run = run
        self._known: dict[int, np.ndarray] = {}
        if isinstance(encoder, SentenceEncoder):
            self.origin = encoder.origin
        else:
            self.origin = Origin(_checked(encoder.encode(["A short sentence."]), "encode").shape[1])

    def __call__(self, corpus: Corpus, tokenizer: Tokenizer) -> Corpus:
        if corpus.texts is None:
            raise CcgError(f"{corpus.name} holds no texts for {self.origin}. Give it texts.")
        stripped = map(tokenizer.stripped, corpus.texts)
        texts = ["" if _LEFT_BLANK.fullmatch(text.strip()) else text for text in stripped]
        if not self._is_tried:
            self._encoder.require_language_of(texts[:: len(texts) // 100 + 1], corpus.name)
            self._is_tried = True
        keys = [xxh3_128_intdigest(text.encode(errors="replace")) for text in texts]
        known = self._known
        if 2 * len(known) * self.origin.width > _REMEMBERED_BYTES:
            known.clear()
        new = {key: text for key, text in zip(keys, texts, strict=True) if key not in known}
        known.update(zip(new, self._encoded(list(new.values())), strict=True))
        values = np.array([known[key] for key in keys], np.float16).reshape(-1, self.origin.width)
        return replace(corpus, vectors=Vectors(values, self.origin))

    def _encoded(self, texts: list[str]) -> np.ndarray:
        if not isinstance(self._encoder, SentenceEncoder) and texts:
            found = _checked(self._encoder.encode(texts), "encode")
            if found.shape != (len(texts), self.origin.width):
                raise CcgError(f"encode gave {len(found):,} vectors for {len(texts):,} texts.")
            has_text = np.array([bool(text.strip()) for text in texts])
            return _at_length_one(found, "encode", 0) * has_text[:, None]
        tasks = [texts[at : at + _TEXTS_A_TASK] for at in range(0, len(texts), _TEXTS_A_TASK)]
        parts = [np.zeros((0, self.origin.width), np.float16)]
        for part in self._run(partial(_vectors_of, self._encoder), tasks):
            progress(len(parts) / len(tasks), "encoding")
            parts.append(part)
        return np.vstack(parts)

    def conclude(self, n_documents: int) -> None:
        note(f"Meaning comes from {self.origin}.")


def _vectors_of(encoder: SentenceEncoder, texts: Sequence[str]) -> np.ndarray:
    return directions(np.array(list(map(encoder.vector, texts)))).astype(np.float16)


class FromArray:
    """Hands out its rows in order."""

    def __init__(self, given: Any) -> None:
        self._name = str(given) if isinstance(given, str | PathLike) else "`--vectors`"
        if isinstance(given, str | PathLike):
            try:
                given = np.lib.format.open_memmap(given, mode="r")
            except READ_FAULTS as fault:
                cause = getattr(fault, "strerror", None) or "It is not a whole .npy file of numbers"
                raise CcgError(
                    f"Cannot read {self._name}. {cause}. Give `--vectors` a file from numpy.save."
                ) from fault
        self._values = _checked(given, self._name)
        self.origin = Origin(self._values.shape[1])
        self._n_used = self._n_zero = 0

    def __len__(self) -> int:
        return len(self._values)

    def __call__(self, corpus: Corpus, tokenizer: Tokenizer) -> Corpus:
        start = self._n_used
        self._n_used += len(corpus)
        if self._n_used > len(self):
            raise self._mismatch(f"at least {self._n_used:,}")
        values = _at_length_one(self._values[start : self._n_used], self._name, start)
        vectors = Vectors(values, self.origin)
        self._n_zero += int((~vectors.filled).sum())
        return replace(corpus, vectors=vectors)

    def conclude(self, n_documents: int) -> None:
        if n_documents != len(self):
            raise self._mismatch(f"{n_documents:,}")
        if self._n_zero == len(self):
            raise CcgError(f"{self._name} holds only zeros. Check the program that wrote it.")
        if self._n_zero:
            note(
                f"{counted(self._n_zero, 'row')} of zeros in {self._name}: only words place those."
            )

    def _mismatch(self, documents: str) -> CcgError:
        return CcgError(
            f"{self._name} has {counted(len(self), 'row')}, and there are {documents} documents. "
            "Give one row for each document that is kept, in their order."
        )


def _checked(given: Any, name: str) -> np.ndarray:
    try:
        values = np.asarray(given)
    except (ValueError, TypeError):
        values = np.zeros(0)
    if (
        values.ndim != 2
        or values.dtype.kind not in "fiu"
        or not 1 < values.shape[1] <= MOST_FEATURES
    ):
        raise CcgError(
            f"{name} must give one row of 2 to {MOST_FEATURES:,} numbers for each document, "
            f"not {values.dtype} of shape {values.shape}."
        )
    return values


def _at_length_one(values: np.ndarray, name: str, first_row: int) -> np.ndarray:
    result = np.empty(values.shape, np.float16)
    for start in range(0, len(values), _ROWS_AT_A_TIME):
        rows = values[start : start + _ROWS_AT_A_TIME].astype(np.float64)
        largest = np.abs(rows).max(axis=1, keepdims=True)
        if len(bad := np.flatnonzero(~np.isfinite(largest))):
            raise CcgError(
                f"Row {first_row + start + bad[0] + 1:,} of {name} holds NaN or infinity. "
                "Give a document that has no vector a row of zeros."
            )
        # Adding zero turns -0 into 0, so that a row of zeros has no bit set.
        result[start : start + len(rows)] = directions(rows / np.where(largest, largest, 1)) + 0
    return result


Describer = FromEncoder | FromArray


def is_encoder(given: Any) -> bool:
    return hasattr(given, "encode") and not isinstance(given, str)


def describer_for(
    meaning: Any, vectors: Any, like: Origin | None, owner: str, run: Runner = in_stream
) -> Describer | None:
    """What the options ask for. With none, it is what `owner` was made with."""
    if meaning is not None and vectors is not None:
        raise UsageError("Give either `--meaning` or `--vectors`, not both.")
    given = vectors if meaning is None else meaning
    if given is None:
        if like and not like.name:
            like.require(None, "the input", owner)
        return FromEncoder(encoder_of(like, owner), run) if like else None
    describer: Describer
    if is_encoder(given):
        describer = FromEncoder(given)
    elif meaning is None:
        describer = FromArray(given)
    elif isinstance(meaning, str | PathLike):
        describer = FromEncoder(encoder_named(str(meaning)), run, is_tried=like is not None)
    else:
        raise UsageError("`--meaning` must be a name, a folder, or an object that has `encode`.")
    if like:
        like.require(describer.origin, "the input", owner)
    return describer


def with_vectors_of(origin: Origin | None, owner: str, corpus: Corpus) -> Corpus:
    """A corpus with the vectors that `owner` takes, if any. Its texts are encoded if need be."""
    if origin is None:
        return corpus if corpus.vectors is None else replace(corpus, vectors=None)
    if corpus.vectors is None and corpus.text_columns and origin.name:
        return FromEncoder(encoder_of(origin, owner))(corpus, Tokenizer.of(corpus.vocabulary))
    origin.require(corpus.vectors.origin if corpus.vectors else None, corpus.name, owner)
    return corpus
