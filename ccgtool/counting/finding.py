"""The words of many texts at once.

A compiled loop cuts the bytes into pieces, wherever no pattern could match across the cut, and
numbers them. Only the distinct pieces that are more than ASCII letters go through the patterns.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, compress, count
from string import ascii_letters

import numpy as np

from ccgtool import loops
from ccgtool.counting import patterns
from ccgtool.counting.codes import Words, WordTable
from ccgtool.counting.words import (
    ACRONYMS,
    SAME_WORDS,
    are_minor,
    fold_each,
    unescaped,
    words_and_gaps,
)
from ccgtool.loops import CAPITALISED, END, LOWER, ODD, OTHER_CASE, PAUSE, SPACE, STOP, UPPER
from ccgtool.loops.compiled import run_loop

_KINDS = np.full(256, loops.INNER, np.uint8)
_KINDS[[*range(ord(" ") + 1), ord(">"), 255]] = loops.BLANK
_KINDS[ord("<")] = loops.BRACKET
_KINDS[list(b"""()[]{}"'*,;:!?|~^-""")] = loops.TRIMMED
_KINDS[list(ascii_letters.encode())] = loops.LETTER
_GAPS = np.full(256, PAUSE, np.uint8)
_GAPS[list(b"\n.!?:")] = STOP
_GAPS[255] = END
_FIRST = END + 1  # Pieces and words are numbered after the gaps.
_table = cache(WordTable)
_MARGIN = bytes(4)  # The loop looks ahead.
_MOST_SLOTS, _SPARE_SLOTS = 1 << 20, 8


@dataclass(frozen=True, eq=False)
class Found:
    """The words of some texts, and their tokens in order."""

    spellings: Words  # The words as written. One may be listed more than once.
    folded: Words  # For each of those.
    is_minor: np.ndarray  # For each of those: whether it says too little for a map.
    word: np.ndarray  # For each token, an index into those three.
    text: np.ndarray  # The index of the token's text.
    gap: np.ndarray  # What follows the token: SPACE (or a hyphen), PAUSE, STOP or END.
    is_own_case: np.ndarray  # False if its sentence forces capitals on it.


@dataclass(frozen=True, eq=False)
class _Table:
    slots: np.ndarray
    mask: int
    spelled: np.ndarray  # Each piece, and then a zero.
    codes: np.ndarray
    uses: np.ndarray
    cases: np.ndarray  # Two or more ASCII letters are a word as they stand; the rest are ODD.


@dataclass(frozen=True, eq=False)
class _Items:
    """The words and gaps of each piece."""

    starts: np.ndarray
    stops: np.ndarray
    items: np.ndarray


@dataclass(frozen=True, eq=False)
class _Placed:
    word: np.ndarray
    text: np.ndarray
    gap: np.ndarray
    is_own_case: np.ndarray


def find_words(texts: Sequence[str], turkish: bool = False) -> Found:
    stream, pieces, cases, uses = _cut(texts)
    plain = pieces.take(cases != ODD)
    odd, items = _split(pieces.take(cases == ODD).strings, cases != ODD)
    spellings = plain + Words.of(odd)
    folded = _folded(plain, turkish) + Words.of(fold_each(odd, turkish))
    cases = np.append(cases[cases != ODD], cases_of(odd))
    is_minor = folded.codes == 0  # Nothing is left of a line of tatweels.
    is_minor[len(plain) :] |= np.array(are_minor(odd), bool)

    # IT is listed twice: for where it is shouted, as "it", and then as a name.
    acronyms = np.arange(len(spellings), dtype=np.int32)
    named, which = _table(tuple(ACRONYMS)).find(spellings)
    if len(named):
        acronyms[named] = len(spellings) + np.arange(len(named))
        spellings = spellings.replaced(named, folded.take(named)) + spellings.take(named)
        folded += Words.of(list(ACRONYMS.values())).take(which)
        cases, is_minor = np.append(cases, cases[named]), np.append(is_minor, is_minor[named])

    room = int(np.dot((items.stops - items.starts)[_FIRST:], uses.astype(np.int64)))
    out = _Placed(*(np.empty(room, kind) for kind in (np.int32, np.uint32, np.uint8, np.uint8)))
    totals = np.zeros(1, np.int64)
    run_loop("place_words", stream, len(stream), items, cases, acronyms, out, totals)
    word, text, gap, is_own_case = (array[: totals[0]] for array in vars(out).values())
    return Found(spellings, folded, is_minor, word, text, gap, is_own_case.view(bool))


def _folded(plain: Words, turkish: bool) -> Words:
    """As `fold_each`, for ASCII letters."""
    if turkish:
        return Words.of(fold_each(plain.strings, turkish))
    lower = Words.packed(plain.to_bytes().lower(), len(plain))
    hasty, which = _table(tuple(SAME_WORDS)).find(lower)
    proper = list(SAME_WORDS.values())
    return lower.replaced(hasty, Words.of(proper).take(which)) if len(hasty) else lower


def _cut(texts: Sequence[str]) -> tuple[np.ndarray, Words, np.ndarray, np.ndarray]:
    """The gaps and the pieces' numbers in order; the pieces, their cases, and their uses."""
    encoded = [unescaped(text).encode(errors="replace") for text in texts]
    content = np.frombuffer(b"\xff".join([*encoded, _MARGIN]), np.uint8)
    size = len(content) - len(_MARGIN)
    n_slots = min(1 << (size // 64 + 64).bit_length(), _MOST_SLOTS)
    # These allow for a new piece every two bytes, but memory that is never touched costs nothing.
    most = size // 2 + _FIRST + 1
    table = _Table(
        np.zeros(n_slots + _SPARE_SLOTS, np.int32),
        n_slots - 1,
        np.empty(2 * size, np.uint8),
        *(np.empty(most, kind) for kind in (np.uint64, np.uint32, np.uint8)),
    )
    stream, totals = np.empty(size, np.int32), np.zeros(3, np.int64)
    run_loop("cut_pieces", content, size, _KINDS, _GAPS, table, stream, totals)
    length, end, n_spelled = totals.tolist()
    pieces = Words.packed(table.spelled[:n_spelled].tobytes(), end - _FIRST)
    return stream[:length], pieces, table.cases[_FIRST:end], table.uses[_FIRST:end]


def _split(odd: list[str], is_plain: np.ndarray) -> tuple[list[str], _Items]:
    """The words of the odd pieces, which are numbered after the plain ones, and all the items."""
    n_fixed = _FIRST + int(is_plain.sum())
    gaps = {"": PAUSE, "\0": SPACE} | dict.fromkeys(patterns.SENTENCE_ENDS, STOP)
    number = defaultdict(count(n_fixed).__next__, gaps)
    is_ascii = np.fromiter(map(str.isascii, odd), bool, len(odd))  # Those need fewer steps.
    groups = [list(compress(odd, mask.tolist())) for mask in (is_ascii, ~is_ascii)]
    split = list(chain(*(words_and_gaps("\0".join(group) + "\0") for group in groups if group)))
    items = np.fromiter(map(number.__getitem__, split), np.int32, len(split))
    edges = n_fixed + np.append(0, np.flatnonzero(items == SPACE) + 1)
    is_fixed = np.append(np.ones(_FIRST, bool), is_plain)
    starts, stops = np.empty((2, len(is_fixed)), np.int32)
    starts[is_fixed], stops[is_fixed] = np.arange(n_fixed), np.arange(n_fixed) + 1
    order = np.flatnonzero(~is_fixed)[np.argsort(~is_ascii, kind="stable")]
    starts[order], stops[order] = edges[:-1], edges[1:] - 1
    items = np.append(np.arange(n_fixed, dtype=np.int32), items)
    return list(number)[len(gaps) :], _Items(starts, stops, items)


def cases_of(words: list[str]) -> np.ndarray:
    """How each word is written, judged by its start. A word with no case counts as lower."""
    is_other = ~np.fromiter(map(str.islower, words), bool, len(words))
    letters = np.array(list(compress(words, is_other.tolist())), "U8").reshape(-1, 1).view("U1")
    is_upper = np.strings.isupper(letters)
    n_upper, has_lower = is_upper.sum(axis=1), np.strings.islower(letters).any(axis=1)
    is_capitalised = is_upper[:, 0] & (n_upper == 1) & has_lower
    choices = [n_upper == 0, is_capitalised, (n_upper > 1) & ~has_lower]
    cases = np.full(len(words), LOWER, np.uint8)
    cases[is_other] = np.select(choices, [LOWER, CAPITALISED, UPPER], OTHER_CASE)
    return cases
