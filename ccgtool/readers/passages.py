"""Cutting long documents into passages, at paragraphs and sentences where it can."""

from array import array
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate, pairwise
from math import ceil
from typing import Any

from ccgtool.data.columns import matching_columns
from ccgtool.data.corpus import Corpus
from ccgtool.data.documents import Documents
from ccgtool.readers.markup import STRIPPERS

# Scripts without spaces have words of about two characters, or about four letters.
_DENSE = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
_RUNNING = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_WORD = (
    rf"[^\s{_DENSE}{_RUNNING}]+"
    rf"|(?:[{_DENSE}]{{1,2}}|(?:[{_RUNNING}]\p{{M}}*){{1,4}})[^\s\w\p{{Ps}}\p{{Pi}}]*"
)
_STOP = r"[\p{Sentence_Terminal}…][\p{Pe}\p{Pf}\"']*"
_NO_TITLE = r"(?<!\b(?:\p{Lu}|Mrs?|Ms|Dr|Prof|St|No|Fig|vs|al))"
# Places to cut, best first, each with the least share of a full passage that must come before it.
_BREAKS = (
    (r"\n\s*\n", 0.5),
    (rf"{_STOP}[ \t\r]*\n", 0.5),
    (rf"{_NO_TITLE}{_STOP}\s+(?!\p{{Ll}})|[。！？][\p{{Pe}}\p{{Pf}}]*|\n\s*\n", 0.1),
    (rf"{_STOP}\s|\n", 0.1),
    (rf"[,;:]\s|[，、；：،]|(?<=[{_RUNNING}])\s", 0.5),
)
_JOINT = "\n\n"


@cache
def _compiled(pattern: str) -> Any:
    import regex

    return regex.compile(pattern)


def _cuts(text: str, most_words: int) -> Iterator[int]:
    """Where the second and later passages start. They come out about equally long."""
    if len(text) <= most_words or (text.isascii() and len(text.split()) <= most_words):
        return
    starts = array("q", (word.start() for word in _compiled(_WORD).finditer(text)))
    first = 0
    while (left := len(starts) - first) > most_words:
        aim = first + left // ceil(left / most_words)
        first = _best_break(text, starts, first, aim, most_words)
        yield starts[first]


def _best_break(text: str, starts: Sequence[int], first: int, aim: int, most_words: int) -> int:
    """The word nearest to `aim` among those that follow the best kind of break."""
    for pattern, least_share in _BREAKS:
        least = ceil(least_share * most_words)
        allowed = range(first + least, min(first + most_words, len(starts) - least) + 1)
        breaks = _compiled(pattern).finditer(text, starts[first], starts[first + most_words] + 1)
        words = (bisect_left(starts, each.end()) for each in breaks)
        if found := [word for word in words if word in allowed]:
            return min(found, key=lambda word: abs(word - aim))
    return aim


def _passages(cells: Sequence[str], most_words: int) -> Iterator[list[str]]:
    """Each passage of a document, as its part of each of the document's text columns."""
    text = _JOINT.join(cells)
    offsets = list(accumulate((len(cell) + len(_JOINT) for cell in cells), initial=0))
    for start, stop in pairwise([0, *_cuts(text, most_words), len(text)]):
        yield [
            cell[max(start - offset, 0) : max(stop - offset, 0)].strip()
            for cell, offset in zip(cells, offsets, strict=False)
        ]


def cut_into_passages(corpus: Corpus, most_words: int, strip: Collection[str]) -> Corpus:
    """For texts not yet counted. Markup goes first, as half of it would not be recognised."""
    whole = corpus.documents
    rows, ids, passages = [], [], []
    texts = [corpus.columns[name] for name in corpus.text_columns]
    for stripper in (STRIPPERS[name] for name in STRIPPERS if name in strip):
        texts = [list(map(stripper, cells)) for cells in texts]
    for row, cells in enumerate(zip(*texts, strict=True)):
        for number, passage in enumerate(_passages(cells, most_words), start=1):
            rows.append(row)
            ids.append(f"{whole.ids[row]}#{number}")
            passages.append(passage)
    columns = {name: [cells[row] for row in rows] for name, cells in corpus.columns.items()}
    for name in matching_columns(columns, "id") if whole.own_ids else ():
        if all(
            cell.strip() in ("", id)
            for cell, id in zip(corpus.columns[name], whole.ids, strict=True)
        ):
            columns[name] = ids  # Wherever rows are saved, this column stands for their ids.
    for index, name in enumerate(corpus.text_columns):
        columns[name] = [passage[index] for passage in passages]
    renamed = {name: f"original {name}" for name in matching_columns(columns, "document")}
    columns = {renamed.get(name, name): cells for name, cells in columns.items()}
    columns["document"] = [whole.ids[row] for row in rows]
    documents = Documents(ids, [whole.labels[row] for row in rows], whole.own_ids, True)
    names = [renamed.get(name, name) for name in corpus.text_columns]
    return replace(
        Corpus.uncounted(columns, names, documents, corpus.name), vocabulary=corpus.vocabulary
    )
