"""Counts in the text formats of other tools: LDA-C, svmlight and UCI."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count, islice

import numpy as np

from ccgtool.data.corpus import Corpus
from ccgtool.data.gate import check_shape, checked_rows
from ccgtool.data.matrix_market import read_matrix_market
from ccgtool.data.rows import Rows, offsets
from ccgtool.data.streams import OpenFile
from ccgtool.data.vocabulary import Vocabulary
from ccgtool.errors import CcgError

_UCI_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?" + rb"\s*(\d{1,18})[ \t\r]*\n" * 3)
_PAIRS = re.compile(r"\S+(\s+\S+:[-+]?[\d.]+([eE][-+]?\d+)?)*+\s*(#.*)?")
_COMMENT = re.compile(r"(^|\s)#.*")
_COMMENT_AMONG_WORDS = re.compile(r"(^|\s)#(?!\S*:[\d.]+(\s|$)).*")  # To MALLET, #tag:1 is a word.
_WORD_KEY = re.compile(r"\s(?!qid:|\d+:)\S+:")
_NUMBER_KEY = re.compile(r"\s(\d{1,18}):")


def recognise(lines: list[str]) -> str | None:
    """Which of these formats the first lines of a file are in, if any."""
    lines = [line.strip() for line in lines if line.strip() and not line.startswith("#")][:100]
    cells = [line.split() for line in lines]
    widths = [len(row) if all(map(_is_number, row)) else 0 for row in cells]
    if len(widths) > 3 and widths == [1, 1, 1] + [3] * (len(widths) - 3):
        return "uci"
    has_pairs = [len(row) > 1 and ":" in row[1] for row in cells]
    if not any(has_pairs) or sum(bool(_PAIRS.fullmatch(line)) for line in lines) <= len(lines) / 2:
        return None
    counted = sum(row[0] == str(len(row) - 1) for row in cells)
    return "ldac" if counted > 0.9 * len(lines) or counted == len(lines) - 1 > 1 else "svmlight"


def _is_number(cell: str) -> bool:
    return cell.replace(".", "", 1).isdecimal()


def read_uci(opened: OpenFile) -> Corpus:
    """The numbers of documents, words and entries, then 'document word count' from 1."""
    content = opened.content()
    if not (header := _UCI_HEADER.match(content)):
        raise CcgError(
            f"{opened.name} does not start with the three lines of a UCI file: the numbers of "
            "documents, words and entries. Check `--format`."
        )
    # Three lines in place of three, so that an error's line number is the file's.
    start = b"%%MatrixMarket matrix coordinate real general\n%\n" + b" ".join(header.groups())
    counts = read_matrix_market(start + b"\n" + content[header.end() :], opened.name)
    return Corpus.of(counts, opened.name)


def _without_comments(opened: OpenFile) -> Iterator[str]:
    has_words = any(
        _WORD_KEY.search(_COMMENT.sub("", line)) for line in islice(opened.lines(), 1000)
    )
    comment = _COMMENT_AMONG_WORDS if has_words else _COMMENT
    return (comment.sub("", line) if "#" in line else line for line in opened.lines())


def shared_numbering(files: Iterable[OpenFile], is_ldac: bool) -> Vocabulary:
    """The width and first index of several files, of which any one may lack the outermost words."""
    keys: set[str] = set()
    for opened in files:
        for line in _without_comments(opened):
            keys.update(_NUMBER_KEY.findall(line))
    if not (numbers := set(map(int, keys))):
        return Vocabulary(0)
    first = 0 if is_ldac or 0 in numbers else 1
    return Vocabulary(max(numbers) + 1 - first, tokenizer={"first_index": first})


def read_pairs(opened: OpenFile, is_ldac: bool, like: Vocabulary | None) -> Corpus:
    """Lines of key:count pairs, after their number (LDA-C) or a label (svmlight).

    The files do not state their width, so `like` gives it, and whether svmlight counts from 0.
    """
    from scipy.sparse import csr_array

    heads, lengths, keys, key_of_entry, values = _parse_pairs(opened, is_ldac)
    vocabulary = Vocabulary(len(keys), sorted(keys))
    if all(key.isascii() and key.isdecimal() and len(key) < 19 for key in keys):
        numbers = np.array(list(map(int, keys)), np.int64)
        settled = like.tokenizer.get("first_index") if like else None
        first = 0 if is_ldac or 0 in numbers or settled == 0 else 1
        if not is_ldac and settled not in (None, first):
            raise CcgError(
                f"{opened.name} numbers its words from 0, and the counts that it goes with number "
                "them from 1. Vectorize all the files together."
            )
        columns = numbers - first
        width = max(int(columns.max(initial=-1)) + 1, like.size if like else 0)
        vocabulary = Vocabulary(width, tokenizer={} if is_ldac else {"first_index": first})
    elif is_ldac:
        raise CcgError(f"{opened.name} has words where LDA-C has their numbers. Check `--format`.")
    else:
        columns = np.array([vocabulary.column_of[key] for key in keys])
    check_shape(len(heads), vocabulary.size, opened.name)
    parts = (np.array(values), columns[np.array(key_of_entry)], offsets(np.array(lengths)))
    counts: Rows = checked_rows(csr_array(parts, (len(heads), vocabulary.size)), opened.name)
    corpus = Corpus.of(counts, opened.name)
    return replace(corpus, vocabulary=vocabulary, columns={} if is_ldac else {"label": heads})


def _parse_pairs(
    opened: OpenFile, is_ldac: bool
) -> tuple[list[str], array, list[str], array, array]:
    heads, lengths, key_of_entry, values = [], array("q"), array("i"), array("d")
    number_of: dict[str, int] = defaultdict(count().__next__)
    for line_number, line in enumerate(_without_comments(opened), start=1):
        if not (cells := line.split()):
            continue
        head, *pairs = (
            ["", *cells] if not is_ldac and line[0].isspace() and ":" in cells[0] else cells
        )
        if pairs and pairs[0].startswith("qid:"):
            del pairs[0]
        split = [pair.rpartition(":") for pair in pairs]
        try:
            if not all(key for key, _, _ in split) or (is_ldac and int(head) != len(pairs)):
                raise ValueError
            if re.fullmatch(r"\d+:[\d.]+", head):
                raise ValueError
            values.extend([float(value) for _, _, value in split])
        except ValueError:
            first = "the number of pairs" if is_ldac else "a label"
            raise CcgError(
                f"{opened.name}, line {line_number:,}, is not {first} followed by word:count "
                "pairs. Mend that line, or name another `--format`."
            ) from None
        key_of_entry.extend([number_of[key] for key, _, _ in split])
        heads.append(head)
        lengths.append(len(pairs))
    return heads, lengths, list(number_of), key_of_entry, values


def with_words(corpus: Corpus, words: list[str], vocab_name: str) -> Corpus:
    """Name the columns of counts. A word that is listed twice becomes one column."""
    if corpus.vocabulary.words is not None:
        raise CcgError(f"{corpus.name} has words of its own. Leave out `--vocab`.")
    if len(words) != corpus.counts.width:
        hint = " Its rows must be documents: transpose it." if len(words) == len(corpus) else ""
        raise CcgError(
            f"{vocab_name} has {len(words):,} words, and {corpus.name} has "
            f"{corpus.counts.width:,} columns.{hint or ' Give one word a line for each column.'}"
        )
    distinct = list(dict.fromkeys(words))
    vocabulary = Vocabulary(len(distinct), distinct, tokenizer=corpus.vocabulary.tokenizer)
    targets = np.array([vocabulary.column_of[word] for word in words], np.int32)
    return replace(
        corpus, counts=corpus.counts.move_columns(targets, len(distinct)), vocabulary=vocabulary
    )
