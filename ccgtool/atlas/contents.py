"""Everything that goes into the page, and so everything that its readers can see."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np

from ccgtool.atlas.blocks import rows_as_blocks
from ccgtool.atlas.palette import CATEGORIES, GREY, group_colours
from ccgtool.atlas.spelling import spelling
from ccgtool.atlas.survey import name_places
from ccgtool.data.corpus import Corpus
from ccgtool.data.files import Shards, as_shards
from ccgtool.data.model import Model
from ccgtool.data.rows import offsets
from ccgtool.errors import CcgError
from ccgtool.tasks.groups import Groups, group
from ccgtool.tasks.islands import RULES, word_levels
from ccgtool.tasks.topics import Topics, find_topics, group_densities
from ccgtool.tasks.windows import Progress, theta_of

MOST_DOCUMENTS = 250_000
MOST_ENTRIES = 40_000_000  # Different words, summed over the documents.
MOST_CHARACTERS = 150_000_000
_CHUNK = 200_000  # Characters of text that the page unpacks at a time.


@dataclass
class Contents:
    n_documents: int
    n_topics: int
    about: dict[str, Any]  # web/atlas.js describes it.
    grid: dict[str, object]  # Blocks that the first picture needs.
    documents: dict[str, object] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def gather(
    model: Model,
    shards: Shards[Corpus],
    color: str | None,
    columns: Sequence[str],
    text: bool,
    count: int | None,
    progress: Progress,
) -> Contents:
    whole = _stacked(shards) if text else None
    parts = as_shards(whole) if whole is not None else shards
    first = parts[0]
    asked = [_heading(first, name) for name in ([color] if color else []) + _split(first, columns)]
    cells = {name: [cell for part in parts for cell in part.column(name)] for name in asked}
    if whole is not None and any(labels := whole.documents.labels):
        cells = {_heading_of(whole, labels, "label"): labels} | cells
    groups = {name: group(values) for name, values in cells.items()}

    topics = find_topics(model, parts, count, progress=progress)
    levels, units = word_levels(model, slice(None))
    contents = Contents(
        len(topics.main),
        len(topics.regions),
        _about(model, topics, groups) | {"color": list(groups).index(asked[0]) if color else -1},
        {
            **rows_as_blocks("pi", levels),
            "units": units,
            "idf": model.idf,
            "density": topics.regions.density.astype(np.float32),
            "topic-of-cell": topics.regions.of_cell.astype(np.uint16),
            "spelling": spelling(model.vocabulary, whole.texts if whole is not None else None),
        },
    )
    if whole is None:
        theta = theta_of(topics.windows)
        for index, column in enumerate(groups.values()):
            contents.grid[f"shading-{index}"] = group_densities(theta, column, model).astype("f")
        contents.notes.append("The page holds no documents.")
    else:
        _add_documents(contents, whole.matched_to(model.vocabulary, model.name), topics, cells)
        for index, column in enumerate(groups.values()):
            contents.documents[f"groups-{index}"] = column.of_document.astype(np.uint8)
        _add_texts(contents, whole.texts)
    contents.notes += topics.notes + [note for column in groups.values() for note in column.notes]
    return contents


def _stacked(shards: Shards[Corpus]) -> Corpus:
    parts, n_documents, n_entries = [], 0, 0
    for shard in shards:
        parts.append(shard)
        n_documents, n_entries = n_documents + len(shard), n_entries + len(shard.counts.data)
        if n_documents > MOST_DOCUMENTS or n_entries > MOST_ENTRIES:
            raise CcgError(
                f"{shards.name} is too large for one page, which holds up to {MOST_DOCUMENTS:,} "
                f"documents and {MOST_ENTRIES:,} word counts. Use --no-text for the words and "
                "shading alone, or map one shard or a subset from 'ccg vectorize --where'."
            )
    return replace(Corpus.stack(parts), name=shards.name)


def _split(corpus: Corpus, columns: Sequence[str]) -> list[str]:
    """Names are separated by commas, unless a column's own name has them."""
    pieces = ([name] if name in corpus.columns else name.split(",") for name in columns)
    return [name for names in pieces for name in names if name.strip()]


def _heading(corpus: Corpus, name: str) -> str:
    """A column's name as its table spells it."""
    cells = corpus.column(name)
    same = (own for own in corpus.columns if own.strip().casefold() == name.strip().casefold())
    return name if name in corpus.columns else next(same, None) or _heading_of(corpus, cells, name)


def _heading_of(corpus: Corpus, cells: list[str], otherwise: str) -> str:
    """The name of the column that gave the ids or the labels."""
    return next((name for name in corpus.columns if corpus.columns[name] == cells), otherwise)


def _about(model: Model, topics: Topics, groups: dict[str, Groups]) -> dict[str, Any]:
    regions = topics.regions
    places, colours = name_places(regions)
    described = zip(regions.words, regions.shares.tolist(), places.tolist(), colours, strict=True)
    return {
        "grid": model.torus.grid,
        "window": model.torus.window,
        "words": model.vocabulary.names,
        "rules": RULES,
        "palette": CATEGORIES,
        "grey": GREY,
        "count": len(topics.main),
        "documents": None,
        "topics": [
            {"words": words, "share": share, "y": y, "x": x, "colour": colour}
            for words, share, (y, x), colour in described
        ],
        "columns": [
            {
                "name": name,
                "kind": column.kind,
                "groups": column.names,
                "sizes": column.sizes.tolist(),
                "colours": group_colours(column.kind, column.n_proper, len(column.names)),
            }
            for name, column in groups.items()
        ],
    }


def _add_documents(
    contents: Contents, corpus: Corpus, topics: Topics, cells: dict[str, list[str]]
) -> None:
    contents.documents |= {
        "cells": [corpus.documents.ids, *cells.values()],
        "topic-of-document": topics.main.astype(np.int16),
        **rows_as_blocks("windows", topics.windows),
        **rows_as_blocks("counts", corpus.counts),
    }
    names = corpus.text_columns
    contents.about["documents"] = about = {
        "idName": _heading_of(corpus, corpus.documents.ids, "id"),
        "textName": names[0] if len(names) == 1 else "text",
        "chunks": [],
        "shortenedTo": 0,
    }
    held = dict.fromkeys([about["idName"], *names, *cells])
    contents.notes.append(f"The page holds these columns: {', '.join(map(str, held))}.")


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
        contents.notes.append(
            f"To keep it usable, {(lengths > limit).sum():,} texts are shortened to {limit:,} "
            "characters, in downloads too; search still covers all their words."
        )
        lengths = lengths.clip(max=limit)
    starts = np.unique(offsets(lengths)[:-1] // _CHUNK, return_index=True)[1].tolist()
    about["chunks"] = starts
    for index, (start, stop) in enumerate(pairwise([*starts, len(texts)])):
        contents.documents[f"texts-{index}"] = texts[start:stop]
