"""The words of many texts at once.

A compiled loop cuts the bytes into pieces, wherever no pattern could match across the cut, and
numbers them. Only the distinct pieces become Python strings, and only those that are more than
ASCII letters go through the patterns.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress, count
from string import ascii_letters

import numpy as np

from ccgtool import loops
from ccgtool.counting import patterns
from ccgtool.counting.words import ACRONYMS, compiled, fold_each, without_entities, words_and_gaps
from ccgtool.loops import CAPITALISED, END, LOWER, OTHER_CASE, PAUSE, SPACE, STOP, UPPER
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
_MARGIN = bytes(4)  # The loop looks ahead.
_MOST_SLOTS = 1 << 20


@dataclass(frozen=True, eq=False)
class Found:
    """The words of some texts, and their tokens in order."""

    spellings: list[str]  # The words as written. One may be listed more than once.
    folded: list[str]  # For each of those.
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
    starts: np.ndarray
    is_plain: np.ndarray  # Two or more ASCII letters are a word as they stand.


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
    stream, pieces, is_plain = _cut(texts)
    plain = list(compress(pieces, is_plain.tolist()))
    odd, items = _split(list(compress(pieces, (~is_plain).tolist())), is_plain)
    spellings = plain + odd
    cases = cases_of(spellings)
    room = int((items.stops - items.starts).take(stream).sum())
    out = _Placed(*(np.empty(room, kind) for kind in (np.int32, np.uint32, np.uint8, np.uint8)))
    totals = np.zeros(1, np.int64)
    run_loop("place_words", stream, len(stream), items, cases, out, totals)
    word, text, gap, is_own_case = (array[: totals[0]] for array in vars(out).values())

    is_minor = np.zeros(len(spellings), bool)
    is_minor[len(plain) :] = list(map(bool, map(compiled(patterns.MINOR).fullmatch, odd)))
    folded = fold_each(plain, turkish) + fold_each(odd, turkish)
    found = Found(spellings, folded, is_minor, word, text, gap, is_own_case.view(bool))
    return _with_acronyms(found, cases)


def _cut(texts: Sequence[str]) -> tuple[np.ndarray, list[str], np.ndarray]:
    """The gaps and the pieces' numbers in order, the pieces, and which of those are plain."""
    encoded = [without_entities(text).encode(errors="replace") for text in texts]
    content = np.frombuffer(b"\xff".join([*encoded, _MARGIN]), np.uint8)
    size = len(content) - len(_MARGIN)
    n_slots = min(1 << (size // 24 + 64).bit_length(), _MOST_SLOTS)
    # These allow for the worst, but memory that is never touched costs nothing.
    table = _Table(
        np.zeros(2 * n_slots, np.int32),
        n_slots - 1,
        np.empty(2 * size, np.uint8),
        np.empty(size + _FIRST + 1, np.uint32),
        np.empty(size + _FIRST, np.uint8),
    )
    stream, totals = np.empty(size, np.int32), np.zeros(2, np.int64)
    run_loop("cut_pieces", content, size, _KINDS, _GAPS, table, stream, totals)
    length, n_pieces = totals.tolist()
    pieces = table.spelled[: table.starts[n_pieces]].tobytes().decode().split("\0")[:-1]
    return stream[:length], pieces, table.is_plain[_FIRST:n_pieces].view(bool)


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
    letters = np.array(words, "U12").reshape(-1, 1).view("U1")
    is_upper = np.strings.isupper(letters)
    n_upper, has_lower = is_upper.sum(axis=1), np.strings.islower(letters).any(axis=1)
    is_capitalised = is_upper[:, 0] & (n_upper == 1) & has_lower
    choices = [n_upper == 0, is_capitalised, (n_upper > 1) & ~has_lower]
    return np.select(choices, [LOWER, CAPITALISED, UPPER], OTHER_CASE).astype(np.uint8)


def _with_acronyms(found: Found, cases: np.ndarray) -> Found:
    """IT is a name, unless a word beside it is in capitals too."""
    named = [
        at for at in np.flatnonzero(cases == UPPER).tolist() if found.spellings[at] in ACRONYMS
    ]
    if not named:
        return found
    renumbered = np.zeros(len(cases), np.int32)
    renumbered[named] = len(cases) + np.arange(len(named))
    tokens = np.flatnonzero(renumbered.take(found.word))
    before, after = tokens - 1, (tokens + 1) % len(found.word)
    is_shouted = (cases[found.word[before]] == UPPER) & (found.gap[before] == SPACE)
    is_shouted |= (cases[found.word[after]] == UPPER) & (found.gap[tokens] == SPACE)
    found.word[tokens[~is_shouted]] = renumbered[found.word[tokens[~is_shouted]]]
    spellings = [found.spellings[at] for at in named]
    for at in named:  # A spelling has only one key.
        found.spellings[at] = found.spellings[at].lower()
    return replace(
        found,
        spellings=found.spellings + spellings,
        folded=found.folded + [ACRONYMS[spelling] for spelling in spellings],
        is_minor=np.append(found.is_minor, np.zeros(len(named), bool)),
    )
