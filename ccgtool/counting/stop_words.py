"""Stop words by language or from a file.

They come from stopwordsiso, less the nouns, verbs and adjectives in function_words/content.txt.
A language with a list of its own in that folder uses only that.
"""

import re
from collections.abc import Collection
from functools import cache
from pathlib import Path

import numpy as np

from ccgtool.counting.finding import Found
from ccgtool.counting.words import fold_apart, split_words
from ccgtool.data.streams import read_lines
from ccgtool.errors import UsageError
from ccgtool.loops import STOP

_FOLDER = Path(__file__).with_name("function_words")

# fmt: off
LANGUAGES = {
    "en": "English", "de": "German", "es": "Spanish", "fr": "French", "af": "Afrikaans",
    "ar": "Arabic", "bg": "Bulgarian", "bn": "Bengali", "br": "Breton", "ca": "Catalan",
    "cs": "Czech", "da": "Danish", "el": "Greek", "eo": "Esperanto", "et": "Estonian",
    "eu": "Basque", "fa": "Persian", "fi": "Finnish", "ga": "Irish", "gl": "Galician",
    "gu": "Gujarati", "ha": "Hausa", "he": "Hebrew", "hi": "Hindi", "hr": "Croatian",
    "hu": "Hungarian", "hy": "Armenian", "id": "Indonesian", "it": "Italian", "ja": "Japanese",
    "ko": "Korean", "ku": "Kurdish", "la": "Latin", "lt": "Lithuanian", "lv": "Latvian",
    "mr": "Marathi", "ms": "Malay", "nl": "Dutch", "no": "Norwegian", "pl": "Polish",
    "pt": "Portuguese", "ro": "Romanian", "ru": "Russian", "sk": "Slovak", "sl": "Slovenian",
    "so": "Somali", "st": "Sesotho", "sv": "Swedish", "sw": "Swahili", "th": "Thai",
    "tl": "Tagalog", "tr": "Turkish", "uk": "Ukrainian", "ur": "Urdu", "vi": "Vietnamese",
    "yo": "Yoruba", "zh": "Chinese", "zu": "Zulu",
}
# fmt: on


def language_code(name: str) -> str | None:
    """'de' for 'de', 'DE' or 'German'."""
    codes = (code for code, full in LANGUAGES.items() if name.lower() in (code, full.lower()))
    return next(codes, None)


@cache
def _content_words() -> dict[str, list[str]]:
    _, *entries = re.split(r"(?m)^(\w+):", (_FOLDER / "content.txt").read_text("utf-8"))
    return dict(zip(entries[::2], map(str.split, entries[1::2]), strict=True))


@cache
def of_language(code: str, turkish: bool = False) -> frozenset[str]:
    import stopwordsiso

    own = _FOLDER / f"{code}.txt"
    listed = own.read_text("utf-8").split() if own.exists() else stopwordsiso.stopwords(code)
    words = frozenset(fold_apart([word for word in listed if " " not in word], turkish))
    return words.difference(fold_apart(_content_words().get(code, []), turkish), [""])


def named(choice: str) -> tuple[list[str], list[list[str]]]:
    """The languages of 'none', a language, a file, or several of these joined by commas.

    Also the files' entries, each as its words. Lines, commas, semicolons and tabs part them.
    """
    codes, entries = [], []
    for name in [choice] if Path(choice).is_file() else map(str.strip, choice.split(",")):
        if code := language_code(name):
            codes.append(code)
        elif name.lower() == "none":
            continue
        elif name and Path(name).exists():
            entries += re.split("[\n\t,;，、]", "\n".join(read_lines(name)))
        else:
            raise UsageError(
                f"`--stop-words` cannot be {name!r}, which is neither a file nor a language. "
                f"Give a file, none, or one of: {', '.join(sorted(LANGUAGES))}."
            )
    return list(dict.fromkeys(codes)), list(filter(None, map(split_words, entries)))


def in_stop_phrases(found: Found, stop_words: Collection[str]) -> np.ndarray:
    """The tokens that spell one of the stop words that are phrases, within a sentence."""
    phrases = [phrase.split(" ") for phrase in stop_words if " " in phrase]
    spelled = [np.zeros(0, np.intp)]
    if phrases:
        number = {word: at for at, word in enumerate({word for each in phrases for word in each})}
        tokens = np.array([number.get(word.lower(), -1) for word in found.folded], int)[found.word]
        candidates = np.flatnonzero(tokens >= 0)
        firsts = tokens[candidates]
        for first, *rest in phrases:
            ends = candidates[firsts == number[first]]
            for word in rest:
                ends = ends[found.gap[ends] < STOP] + 1
                ends = ends[tokens[ends] == number[word]]
            spelled += [ends - back for back in range(len(rest) + 1)]
    return np.concatenate(spelled)
