"""Splitting a text into words, in any script, and folding their spellings.

This is the definition, with patterns.py. finding.py gives the same words for many texts quickly.
"""

import re
from collections.abc import Sequence
from functools import cache, partial
from html import unescape
from html.entities import html5
from itertools import chain, zip_longest
from typing import Any
from unicodedata import normalize

from ccgtool.counting import patterns

# Contractions as they are typed in haste, but for those that spell a common word: ill, well, shed.
_CONTRACTIONS = (
    "ain't aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't mustn't needn't "
    "shouldn't wasn't weren't won't wouldn't i'm i've you're you've you'll you'd they're they've "
    "they'll they'd we've it'll could've should've would've"
)
SAME_WORDS = {word.replace("'", ""): word for word in _CONTRACTIONS.split()} | {
    f"{word}s": word for word in ("that", "there", "what", "he", "she")
}
# Names that would fold into English grammar. They are the only folded words with capitals.
ACRONYMS = {"IT": "IT", "WHO": "WHO", "US": "US", "U.S": "US", "U.S.": "US"}


@cache
def compiled(pattern: str) -> Any:
    import regex

    return regex.compile(pattern, regex.V1)


def unescaped(text: str) -> str:
    """With é for &eacute;, also if it was escaped twice, and won't for won\\'t."""

    def character(entity: re.Match[str]) -> str:
        is_known = entity[1][0] == "#" or f"{entity[1]};" in html5
        return unescape(f"&{entity[1]};") if is_known else entity[0].replace("amp;", "")

    if "`" in text or "\\" in text:
        text = compiled(patterns.APOSTROPHE).sub("'", text, concurrent=False)
    return re.sub(patterns.ENTITY, character, text) if "&" in text else text


def _replaced(text: str, rules: Sequence[tuple[str, str]]) -> str:
    for pattern, replacement in rules:
        text = compiled(pattern).sub(replacement, text, concurrent=False)
    return text


def tidy(text: str) -> str:
    """One form for what Unicode can write in several."""
    return text if text.isascii() else normalize("NFKC", _replaced(text, patterns.TIDYING))


def words_and_gaps(text: str) -> list[str]:
    """The words as spelled. Between them stand the ends of sentences, and "" for other marks."""
    text = tidy(text)
    matches = compiled(patterns.ALL_TOKENS).finditer(text)
    items = list(chain.from_iterable(match.captures(1) for match in matches))
    if text.isascii() or not compiled(patterns.UNSPACED).search(text):
        return items
    is_run = partial(compiled(patterns.UNSPACED).match, concurrent=False)
    parts = (_pairs(item) if not item.isascii() and is_run(item) else [item] for item in items)
    return list(chain.from_iterable(parts))


def _pairs(run: str) -> list[str]:
    """Pairs of neighbouring characters, and each Chinese character, which means something alone."""
    characters = (
        run if run.isalpha() else compiled(patterns.CHARACTER).findall(run, concurrent=False)
    )
    items = [""]
    for character, following in zip_longest(characters, characters[1:]):
        if "\u3400" <= character <= "\u9fff" or len(characters) == 1:
            items += character, ""
        if following:
            items += character + following, ""
    return items


def split_words(text: str) -> list[str]:
    """Every word of a text as it is spelled, with numbers and single letters."""
    items = words_and_gaps(unescaped(text).replace("\0", "\t"))
    return [item for item in items if item not in patterns.SENTENCE_ENDS]


def fold(text: str, turkish: bool = False) -> str:
    """One spelling for words that differ only in case, optional marks or a hyphen; one a line.

    Turkish has two letters, I or ı and İ or i. Elsewhere all four are one, to suit either habit.
    """
    text = _replaced(text, patterns.TURKISH) if turkish else text.replace("ı", "i")
    text = text.lower()
    if any(sign in text for sign in "-#."):
        text = _replaced(text, patterns.SIGNS)
    if text.isascii():
        return text
    text = _replaced(normalize("NFD", text), patterns.MARKS)
    for letter, replacement in patterns.LETTERS.items():
        text = text.replace(letter, replacement)
    return compiled(patterns.ENDINGS).sub("", normalize("NFC", text), concurrent=False)


def fold_each(words: Sequence[str], turkish: bool = False) -> list[str]:
    """As `fold`, with dont as don't."""
    folded = fold("\n".join(words), turkish).split("\n") if words else []
    return list(map(SAME_WORDS.get, folded, folded))


def fold_apart(words: Sequence[str], turkish: bool = False) -> list[str]:
    """As `fold_each`, for words that did not come from `split_words` and may hold anything."""
    lines = tidy("\n".join(word.replace("\n", " ") for word in words))
    return fold_each(lines.split("\n"), turkish) if words else []


def are_minor(words: Sequence[str]) -> list[bool]:
    """Whether each says too little for a map."""
    matches = compiled(patterns.MINOR).fullmatch
    return [
        word.isdecimal()
        if len(word) > 1 and word.isalnum()
        else bool(matches(word, concurrent=False))
        for word in words
    ]


def is_turkish(texts: Sequence[str]) -> bool:
    """Whether ı is about as common as in Turkish and Azerbaijani, which have 6 for every 10 i."""
    sample = "".join(text[:1000] for text in texts[:1000])
    return sample.count("ı") > 0.4 * sample.count("i")
