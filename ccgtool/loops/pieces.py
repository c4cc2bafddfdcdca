"""Cutting UTF-8 texts into pieces, and putting the words of the pieces back in their places."""

from numba import uint64

from ccgtool.loops import (
    BRACKET,
    CAPITALISED,
    END,
    INNER,
    LETTER,
    LOWER,
    PAUSE,
    SPACE,
    TRIMMED,
    UPPER,
)
from ccgtool.loops.parts import Array, Record, loop

_DOT, _HYPHEN = b".-"
_ADDRESS_SIGNS = tuple(b"@/!:")
_PROBES = 4
ODD_MULTIPLIER = uint64(0x9E3779B97F4A7C15)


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
    for at in range(start, stop):
        is_inner_dot = content[at] == _DOT != content[at - 1] and kinds[content[at + 1]] >= INNER
        if is_inner_dot or content[at] in _ADDRESS_SIGNS:
            return True
    return False


@loop
def _ends_word(content: Array, kinds: Array, start: int, stop: int) -> bool:
    """Whether some letters are a word whatever follows, unless they are part of an address."""
    if content[stop] == _HYPHEN and stop - start > 2 and kinds[content[stop + 1]] == LETTER:
        return kinds[content[stop + 2]] == LETTER and kinds[content[stop + 3]] == LETTER
    if content[stop] in (_HYPHEN, _DOT):
        return content[stop + 1] == content[stop]
    return kinds[content[stop]] == TRIMMED and content[stop] != ord("'")


@loop
def _number(content: Array, start: int, stop: int, table: Record, count: int) -> int:
    """The number of a piece; `count` if it is new, or if newer ones have pushed it out."""
    code = uint64(0)
    for at in range(start, stop):
        code = (code + uint64(content[at])) * ODD_MULTIPLIER
    first = (code >> uint64(34)) & uint64(table.mask)
    for probe in range(_PROBES):
        slot = first + uint64(probe)
        piece = table.slots[slot]
        if piece == 0:
            break
        known = table.starts[piece]
        if table.starts[piece + 1] - known == stop - start + 1:
            same = 0
            while same < stop - start and table.spelled[known + same] == content[start + same]:
                same += 1
            if same == stop - start:
                return piece
    table.slots[slot] = count
    end = table.starts[count]
    for at in range(start, stop):
        table.spelled[end] = content[at]
        end += 1
    table.spelled[end] = 0
    table.starts[count + 1] = end + 1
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
    table.starts[count] = 0
    piece_end, is_address = 0, False
    while at < size:
        stop = at
        while kinds[content[stop]] == LETTER:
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
            piece = _number(content, at, stop, table, count)
            if piece == count:
                table.is_plain[piece] = stop == letters and stop > at + 1
                count += 1
            stream[length] = piece
            is_hyphen = content[stop] == _HYPHEN and kinds[content[stop + 1]] == LETTER
            at = stop + (is_hyphen or content[stop] == ord(" "))
        length += 1
    totals[0], totals[1] = length, count


@loop
def _judge_sentence(out: Record, cases: Array, start: int, stop: int) -> None:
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


@loop
def place_words(
    stream: Array, length: int, pieces: Record, cases: Array, out: Record, totals: Array
) -> None:
    """Each piece gives way to its items, which are gaps or, from END + 1 on, words."""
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
                _judge_sentence(out, cases, sentence, count)
                sentence = count
            text += item == END
    totals[0] = count
