"""Everything that goes into the page, and so everything that its readers can see."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np

from ccgtool.atlas.columns import Column
from ccgtool.atlas.layout import cell_density, group_densities, windows_of
from ccgtool.atlas.palette import GREY
from ccgtool.atlas.parts import parts_of
from ccgtool.counting import patterns
from ccgtool.counting.tokenizer import Tokenizer
from ccgtool.counting.words import ACRONYMS, SAME_WORDS
from ccgtool.data.archive import pack_json
from ccgtool.data.corpus import Corpus
from ccgtool.data.files import Shards, as_shards
from ccgtool.data.model import Model
from ccgtool.data.rows import Rows, offsets
from ccgtool.data.svg import CATEGORIES
from ccgtool.data.vocabulary import WORDS_SHOWN, Vocabulary
from ccgtool.errors import CcgError
from ccgtool.grid.placing import LEVELS, MOST_EXPLAINED, SAME_THEME, theta_of
from ccgtool.grid.windows import cell_usage
from ccgtool.reporting import note
from ccgtool.tasks.search.islands import ISLAND_RULES, word_levels
from ccgtool.tasks.search.query import LEAST_LIKENESS, SUGGESTIONS
from ccgtool.tasks.topics import Topics, find_topics

MOST_DOCUMENTS = 250_000
MOST_ENTRIES = 40_000_000  # Different words, summed over the documents.
MOST_CHARACTERS = 150_000_000
_CHUNK = 200_000  # Characters of text that the page unpacks at a time.
_BATCH = 2000
# Every number that the page must share with Python.
PAGE_RULES = ISLAND_RULES | {
    "levels": LEVELS,
    "same_theme": SAME_THEME,
    "most_explained": MOST_EXPLAINED,
    "words_shown": WORDS_SHOWN,
    "suggestions": SUGGESTIONS,
    "least_likeness": LEAST_LIKENESS,
}
PAGE_WORDS = {
    name: rule
    for name, rule in vars(patterns).items()
    if name[0].isupper() and name != "ALL_TOKENS"
} | {
    "ACRONYMS": ACRONYMS,
    "SAME_WORDS": SAME_WORDS,
}
_CENTRE_SAMPLE = 2000  # Documents whose mean stands for that of all.


@dataclass
class Contents:
    n_documents: int
    n_topics: int
    about: dict[str, Any]  # web/atlas.js describes it.
    grid: dict[str, object]  # Blocks that the first picture needs.
    documents: dict[str, object] = field(default_factory=dict)


def contents_of(
    model: Model,
    shards: Shards[Corpus],
    color: str | None,
    columns: Sequence[str],
    text: bool,
    count: int | None,
    names: Any,
    multi: str | None,
) -> Contents:
    whole = _stacked(shards) if text else None
    parts = as_shards(whole) if whole is not None else shards
    first = parts[0]
    asked = [first.heading(name) for name in ([color] if color else []) + _split(first, columns)]
    cells = {name: [cell for part in parts for cell in part.column(name)] for name in asked}
    if whole is not None and any(labels := whole.documents.labels):
        cells = {_source_column(whole, labels, "label"): labels} | cells
    groups = {name: Column.of(first, name, values, multi, text) for name, values in cells.items()}

    topics = find_topics(model, parts, count, names=names)
    windows = windows_of(model, parts)
    density = cell_density(model.torus, theta_of(windows))
    leaves, part_of_cell, part_of_document = parts_of(topics, density)
    findings = [
        each for name in dict.fromkeys(asked) for each in groups[name].findings(topics, multi)
    ]
    levels, units = word_levels(model, slice(None))
    contents = Contents(
        len(topics.main),
        len(topics.regions),
        _about(model, topics, leaves, groups)
        | {
            "color": list(groups).index(asked[0]) if color else -1,
            "findings": findings,
            "separator": multi or ";",
        },
        {
            **rows_as_blocks("pi", levels),
            "units": units,
            "idf": model.idf,
            "density": density.astype(np.float32),
            "centre": _centre(model, windows),
            "part-of-cell": part_of_cell,
            "spelling": spelling(model.vocabulary, whole.texts if whole is not None else None),
        },
    )
    if whole is None:
        theta = theta_of(windows)
        for index, column in enumerate(groups.values()):
            contents.grid[f"shading-{index}"] = group_densities(
                theta, column.members, model
            ).astype("f")
        note("The page holds no documents.")
    else:
        _add_documents(contents, whole, part_of_document, windows, cells)
        for index, column in enumerate(groups.values()):
            contents.documents |= rows_as_blocks(f"groups-{index}", column.members)
        _add_texts(contents, whole.texts)
    return contents


def _centre(model: Model, windows: Rows) -> np.ndarray:
    """(cells,): the documents' mean √Λ, for finding similar ones."""
    placed = np.flatnonzero(windows.lengths)
    sample = theta_of(windows.take(placed[:: len(placed) // _CENTRE_SAMPLE + 1]))
    return np.sqrt(cell_usage(sample, model.torus)).mean(axis=0)


def _stacked(shards: Shards[Corpus]) -> Corpus:
    parts, n_documents, n_entries = [], 0, 0
    for shard in shards:
        parts.append(shard)
        n_documents, n_entries = n_documents + len(shard), n_entries + len(shard.counts.data)
        if n_documents > MOST_DOCUMENTS or n_entries > MOST_ENTRIES:
            raise CcgError(
                f"{shards.name} is too large for one page, which holds up to {MOST_DOCUMENTS:,} "
                f"documents and {MOST_ENTRIES:,} word counts. Use `--no-text` for the words and "
                "shading alone, or map one shard or a subset from `ccg vectorize --where`."
            )
    return replace(Corpus.stack(parts), name=shards.name)


def _split(corpus: Corpus, columns: Sequence[str]) -> list[str]:
    """Names are separated by commas, unless a column's own name has them."""
    pieces = ([name] if name in corpus.columns else name.split(",") for name in columns)
    return [name for names in pieces for name in names if name.strip()]


def _source_column(corpus: Corpus, cells: list[str], otherwise: str) -> str:
    """The name of the column that gave the ids or the labels."""
    return next((name for name in corpus.columns if corpus.columns[name] == cells), otherwise)


def _about(
    model: Model, topics: Topics, leaves: list[dict[str, Any]], groups: dict[str, Column]
) -> dict[str, Any]:
    outline = topics.regions.outline
    return {
        "grid": model.torus.grid,
        "window": model.torus.window,
        "words": model.vocabulary.names,
        "rules": PAGE_RULES,
        "palette": CATEGORIES,
        "grey": GREY,
        "count": len(topics.main),
        "documents": None,
        "leaves": leaves,
        "madeFor": outline.made_for,
        "identity": _digest([outline.made_for, outline.leaves, outline.given_names]),
        "columns": [column.described() for column in groups.values()],
    }


def _digest(value: object) -> str:
    return hashlib.sha256(pack_json(value).tobytes()).hexdigest()[:16]


def _add_documents(
    contents: Contents,
    corpus: Corpus,
    parts: np.ndarray,
    windows: Rows,
    cells: dict[str, list[str]],
) -> None:
    contents.documents |= {
        "cells": [corpus.documents.ids, *cells.values()],
        "part-of-document": parts,
        **rows_as_blocks("windows", windows),
        **rows_as_blocks("counts", corpus.counts),
    }
    contents.about["identity"] += _digest([corpus.documents.ids, corpus.counts.lengths.tolist()])
    names = corpus.text_columns
    contents.about["documents"] = about = {
        "idName": _source_column(corpus, corpus.documents.ids, "id"),
        "textName": names[0] if len(names) == 1 else "text",
        "chunks": [],
        "shortenedTo": 0,
    }
    held = dict.fromkeys([about["idName"], *names, *cells])
    note(f"The page holds these columns: {', '.join(map(str, held))}.")


def _add_texts(contents: Contents, texts: list[str] | None) -> None:
    if texts is None:
        return
    about, lengths = contents.about["documents"], np.array(list(map(len, texts)))
    if lengths.sum() > MOST_CHARACTERS:
        # The longest limit that fits: short texts stay whole, and the long share what is left.
        rising = np.sort(lengths)
        spare = (MOST_CHARACTERS - offsets(rising)[:-1]) // np.arange(len(rising), 0, -1)
        about["shortenedTo"] = limit = int(spare[np.argmax(spare < rising)])
        texts = [text if len(text) <= limit else text[:limit] + "…" for text in texts]
        note(
            f"To keep it usable, {(lengths > limit).sum():,} texts are shortened to {limit:,} "
            "characters, in downloads too; search still covers all their words."
        )
        lengths = lengths.clip(max=limit)
    starts = np.unique(offsets(lengths)[:-1] // _CHUNK, return_index=True)[1].tolist()
    about["chunks"] = starts
    for index, (start, stop) in enumerate(pairwise([*starts, len(texts)])):
        contents.documents[f"texts-{index}"] = texts[start:stop]


def spelling(vocabulary: Vocabulary, texts: Sequence[str] | None) -> dict[str, Any]:
    """The rules for words. The page cannot stem, so it gets the key of each word that it holds."""
    tokenizer = Tokenizer.of(vocabulary)
    forms = dict(tokenizer.aliases)
    if tokenizer.stem:
        wanted = {part for key in vocabulary.keys for part in key.split(" ")}
        sources = [*vocabulary.names, *(texts or [])]
        for start in range(0, len(sources), _BATCH):
            found = tokenizer.found_in(sources[start : start + _BATCH])
            keys = zip(found.folded, tokenizer.key_of_each(found), strict=True)
            forms.update(pair for pair in keys if pair[1] in wanted)
    return {
        "rules": PAGE_WORDS,
        "keys": vocabulary.stems or vocabulary.folded,
        "isStemmed": bool(tokenizer.stem),
        "forms": sorted(pair for pair in forms.items() if pair[0] != pair[1]),
        "stopWords": sorted(tokenizer.stop_words),
        "hasPhrases": tokenizer.phrases,
        "isTurkish": tokenizer.turkish,
        "version": tokenizer.rules,
    }


def rows_as_blocks(name: str, rows: Rows) -> dict[str, object]:
    """Rows of whole numbers up to 255. The steps between columns compress better than they do."""
    columns = rows.indices.astype(np.uint16 if rows.width <= 1 << 16 else np.uint32)
    return {
        f"{name}-starts": rows.indptr.astype(np.uint32),
        f"{name}-steps": np.diff(columns, prepend=columns.dtype.type(0)),
        f"{name}-values": np.ceil(rows.data).clip(0, 255).astype(np.uint8),
    }
