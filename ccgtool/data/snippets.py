"""Short excerpts of documents, and fetching the few documents that a report shows."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ccgtool.data.corpus import Corpus
from ccgtool.data.files import Shards, as_shards
from ccgtool.data.rows import offsets

SNIPPET_LENGTH = 160


def snippet(text: str, words: Sequence[str] = ()) -> str:
    """One line of the text, from a little before the first of the words to be found in it."""
    start = 0
    if words:
        wanted = "|".join(map(re.escape, words))
        # Whole words are best; a stem, or a word of an unspaced script, has no clean edges.
        for pattern in (rf"\b({wanted})\b", rf"\b({wanted})", wanted):
            if found := re.search(pattern, text, re.IGNORECASE):
                start = max(0, found.start() - SNIPPET_LENGTH // 3)
                gap = re.search(r"\s", text[start : found.start()])
                start += gap.end() if start and gap else 0
                break
    line = " ".join(text[start : start + 20 * SNIPPET_LENGTH].split())
    if len(line) > SNIPPET_LENGTH:
        cut = line.rfind(" ", SNIPPET_LENGTH - 20, SNIPPET_LENGTH)
        line = line[: cut if cut > 0 else SNIPPET_LENGTH] + "…"
    return "…" + line if start else line


def snippets(corpus: Corpus, words: Sequence[str] = ()) -> list[str]:
    """One for each document. A corpus that came as counts shows its commonest words."""
    if (texts := corpus.texts) is not None:
        return [snippet(text, words) for text in texts]
    names, rows = corpus.vocabulary.names, map(corpus.counts.row, range(len(corpus)))
    commonest = (columns[np.argsort(-counts, kind="stable")[:30]] for columns, counts in rows)
    return [snippet(" ".join(names[column] for column in columns)) for columns in commonest]


def fetch(corpus: Corpus | Shards[Corpus], rows: np.ndarray) -> Corpus:
    """Some documents in the order given, holding on to no other part of any shard."""
    wanted, order = np.unique(rows, return_inverse=True)
    parts, start = [], 0
    for shard in as_shards(corpus):
        part = shard.take(wanted[(wanted >= start) & (wanted < start + len(shard))] - start)
        parts.append(replace(part, columns=dict(part.columns)))
        start += len(shard)
    return Corpus.stack(parts).take(order)


class Example(NamedTuple):
    id: str
    snippet: str


def examples_of(
    corpus: Shards[Corpus], rows: Sequence[np.ndarray], words: Sequence[Sequence[str]]
) -> list[list[Example]]:
    """For each of several sets of rows, their snippets around that set's words."""
    fetched = fetch(corpus, np.concatenate(rows))
    spans = pairwise(offsets(np.array(list(map(len, rows)))).tolist())
    parts = (fetched.take(slice(*span)) for span in spans)
    return [
        list(map(Example, part.documents.ids, snippets(part, own)))
        for part, own in zip(parts, words, strict=True)
    ]
