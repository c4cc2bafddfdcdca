"""Cutting UTF-8 texts into pieces, and putting the words of the pieces back in their places."""

from typing import Any

from numba import int64, uint64

from ccgtool.loops import (
    BLANK,
    BRACKET,
    CAPITALISED,
    END,
    INNER,
    LETTER,
    LOWER,
    ODD,
    OTHER_CASE,
    PAUSE,
    SPACE,
    TRIMMED,
    UPPER,
)
from ccgtool.loops.parts import Array, Record, loop

_DOT, _HYPHEN, _APOSTROPHE, _SLASH, _COMMA = b".-'/,"
# Of what can follow a dot, only these are also taken when capitalised: Com, Net, Js and the like.
_ENDINGS = tuple(256 * ord(a) + ord(b) for a, b in ("Co", "Or", "Ne", "Ed", "Go", "Mi", "Js"))
_PROBES = 4


@loop
def mixed(code: Any, more: Any) -> Any:
    """One step of a hash. Saved files hold its results, so it is part of the file format."""
    product = (code + uint64(more)) * uint64(0x9E3779B97F4A7C15)
    return product ^ (product >> uint64(32))


@loop
def _end_of_brackets(content: Array, start: int) -> int:
    """Where <...> ends, or `start` if it never closes."""
    at = start + 1
    while content[at] != ord("<") and content[at] != ord(">") and 0 < content[at] < 255:
        at += 1
    return at + 1 if content[at] == ord(">") else start


@loop
def _end_of_piece(content: Array, kinds: Array, start: int) -> int:
    stop = start
    while kinds[content[stop]] >= TRIMMED:
        stop += 1
    while stop > start + 1 and (kinds[content[stop - 1]] == TRIMMED or content[stop - 1] == _DOT):
        stop -= 1
    # The dot of an initial is part of it.
    is_word = stop > start + 1 and kinds[content[stop - 1]] == kinds[content[stop - 2]] == LETTER
    return stop + (content[stop] == _DOT and not is_word)


@loop
def _may_hold_address(content: Array, kinds: Array, start: int, stop: int) -> bool:
    bangs = 0
    for at in range(start, stop):
        byte, first, second = content[at], content[at + 1], content[at + 2]
        bangs += byte == ord("!") and first != ord("!")
        if byte == ord("@") or byte == ord(":") or bangs > 1:
            return True
        if byte != _DOT or _DOT in (content[at - 1], first):
            continue
        if ord("A") <= first <= ord("Z") and not ord("A") <= second <= ord("Z"):
            if 256 * first + second in _ENDINGS:  # Else a sentence begins: "the end.Then".
                return True
        elif kinds[first] >= INNER or first == _HYPHEN:
            return True
    return False


@loop
def _ends_word(content: Array, kinds: Array, start: int, stop: int) -> bool:
    """Whether some letters are a word whatever follows, unless they are part of an address."""
    if content[stop] == _HYPHEN and stop - start > 2 and kinds[content[stop + 1]] == LETTER:
        return kinds[content[stop + 2]] == LETTER and kinds[content[stop + 3]] == LETTER
    if content[stop] == _HYPHEN:
        return content[stop + 1] == _HYPHEN
    if content[stop] == _SLASH:
        return kinds[content[stop + 1]] == kinds[content[stop + 2]] == LETTER
    if content[stop] == _APOSTROPHE:
        return content[stop + 1] == ord("s") and (
            kinds[content[stop + 2]] == BLANK or content[stop + 2] in (_DOT, _COMMA)
        )
    return kinds[content[stop]] == TRIMMED or content[stop] == _DOT


@loop
def _case(content: Array, start: int, stop: int) -> int:
    """As `cases_of`, for ASCII letters."""
    capitals, size = 0, min(stop - start, 8)
    for at in range(start, start + size):
        capitals += content[at] < ord("a")
    if capitals == 1 and content[start] < ord("a"):
        return CAPITALISED
    return LOWER if capitals == 0 else UPPER if capitals == size else OTHER_CASE


@loop
def _number(code: Any, table: Record, count: int) -> int:
    """The number of a piece; `count` if it is new, or if newer ones have pushed it out."""
    first = int64(code & uint64(table.mask))
    for slot in range(first, first + _PROBES):
        piece = table.slots[slot]
        if piece == 0:
            break
        if table.codes[piece] == code:
            return piece
    table.slots[slot], table.codes[count], table.uses[count] = count, code, 0
    return count


@loop
def cut_pieces(
    content: Array,
    size: int,
    kinds: Array,
    gaps: Array,
    table: Record,
    stream: Array,
    totals: Array,
) -> None:
    """Fill `stream` with the gaps and the numbers of the pieces. Byte 255 ends each text."""
    at, length, count = 0, 0, END + 1
    n_spelled, piece_end, is_address = 0, 0, False
    while at < size:
        stop, code = at, uint64(0)
        while kinds[content[stop]] == LETTER:
            code = mixed(code, content[stop])
            stop += 1
        letters, kind = stop, kinds[content[at]]
        if kind == BRACKET and kinds[content[at + 1]] >= TRIMMED:
            stop = _end_of_brackets(content, at)
        elif content[at] == _DOT and content[at + 1] | 32 != ord("n"):  # As in .NET.
            stop = at
        elif kind >= INNER and kinds[content[stop]] >= TRIMMED:
            if at >= piece_end:
                piece_end = _end_of_piece(content, kinds, at)
                is_address = _may_hold_address(content, kinds, max(stop, at + 1), piece_end)
            if is_address or stop < at + 2 or not _ends_word(content, kinds, at, stop):
                stop = piece_end
        if stop == at:
            stream[length] = gaps[content[at]]
            at += 1
        else:
            for place in range(letters, stop):
                code = mixed(code, content[place])
            stream[length] = piece = _number(code, table, count)
            table.uses[piece] += 1
            if piece == count:
                is_plain = stop == letters and stop > at + 1
                table.cases[piece] = _case(content, at, stop) if is_plain else ODD
                for place in range(at, stop):
                    table.spelled[n_spelled + place - at] = content[place]
                n_spelled += stop - at + 1
                table.spelled[n_spelled - 1] = 0
                count += 1
            at = stop + (content[stop] == ord(" "))
            if stop == letters and content[stop] == _HYPHEN and stop < piece_end:
                at += kinds[content[stop + 1]] == LETTER
            elif stop == letters and content[stop] in (_APOSTROPHE, _SLASH) and stop < piece_end:
                length += 1
                stream[length], at = PAUSE, stop + 1 + (content[stop] == _APOSTROPHE)
        length += 1
    totals[0], totals[1], totals[2] = length, count, n_spelled


@loop
def _is_shouted(out: Record, cases: Array, token: int, start: int, stop: int) -> bool:
    if token > start and out.gap[token - 1] == SPACE and cases[out.word[token - 1]] == UPPER:
        return True
    return token + 1 < stop and out.gap[token] == SPACE and cases[out.word[token + 1]] == UPPER


@loop
def _judge_sentence(out: Record, cases: Array, acronyms: Array, start: int, stop: int) -> None:
    """A capital says nothing of its word at the start of a sentence, in a title or in shouting."""
    lower = capitalised = upper = 0
    for token in range(start, stop):
        case = cases[out.word[token]]
        lower += case == LOWER
        upper += case == UPPER
        capitalised += case == CAPITALISED and token > start
    for token in range(start, stop):
        case = cases[out.word[token]]
        is_forced = case == CAPITALISED and (token == start or capitalised >= lower)
        out.is_own_case[token] = not (is_forced or (case == UPPER and upper > lower + 1))
        if case == UPPER and not _is_shouted(out, cases, token, start, stop):
            out.word[token] = acronyms[out.word[token]]


@loop
def place_words(
    stream: Array,
    length: int,
    pieces: Record,
    cases: Array,
    acronyms: Array,
    out: Record,
    totals: Array,
) -> None:
    """Each piece gives way to its items, which are gaps or, from END + 1 on, words.

    `acronyms` holds what each word becomes when it alone is in capitals.
    """
    count = sentence = text = 0
    for at in range(length):
        for place in range(pieces.starts[stream[at]], pieces.stops[stream[at]]):
            item = pieces.items[place]
            if item > END:
                out.word[count], out.text[count], out.gap[count] = item - END - 1, text, SPACE
                count += 1
                continue
            if count:
                out.gap[count - 1] = max(out.gap[count - 1], item)
            if item > PAUSE:
                _judge_sentence(out, cases, acronyms, sentence, count)
                sentence = count
            text += item == END
    totals[0] = count
