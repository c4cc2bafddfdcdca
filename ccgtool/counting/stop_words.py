"""Stop words by language or from a file, and the languages that a corpus is written in.

The lists in function_words/ hold grammar only. Those of stopwordsiso, which serves the other
languages, also hold words such as "computer" and "Mann" for these four.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import stopwordsiso

from ccgtool.counting.words import fold, split_words
from ccgtool.data.streams import read_lines
from ccgtool.errors import UsageError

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

# In prose, a language's stop words make up a third to a half of the tokens. Another language's
# list matches a few words by accident, and a list of keywords matches next to none.
_FIRST_LANGUAGE_SHARE, _FURTHER_LANGUAGE_SHARE = 0.08, 0.015
_FIRST_LANGUAGE_WORDS, _FURTHER_LANGUAGE_WORDS = 3, 15


def language_code(name: str) -> str | None:
    """'de' for 'de', 'DE' or 'German'."""
    codes = (code for code, full in LANGUAGES.items() if name.lower() in (code, full.lower()))
    return next(codes, None)


@cache
def of_language(code: str) -> frozenset[str]:
    own = Path(__file__).with_name("function_words") / f"{code}.txt"
    text = own.read_text("utf-8") if own.exists() else " ".join(stopwordsiso.stopwords(code))
    return frozenset(fold(text).split())


def named(choice: str) -> frozenset[str]:
    """The words of 'none', a language, a file, or several of these joined by commas."""
    words: set[str] = set()
    for name in [choice] if Path(choice).is_file() else map(str.strip, choice.split(",")):
        if code := language_code(name):
            words |= of_language(code)
        elif name.lower() == "none":
            continue
        elif name and Path(name).exists():
            words.update(split_words(" ".join(read_lines(name))))
        else:
            raise UsageError(
                f"`--stop-words` cannot be {name!r}, which is neither a file nor a language. "
                f"Give a file, none, or one of: {', '.join(sorted(LANGUAGES))}."
            )
    return frozenset(words)


def detect_languages(common: Mapping[str, float], n_tokens: float) -> list[str]:
    """The languages whose stop words fill a text with these counts of its commonest words."""
    found: list[str] = []
    left = dict(common)
    while True:
        least_share = _FURTHER_LANGUAGE_SHARE if found else _FIRST_LANGUAGE_SHARE
        least_words = _FURTHER_LANGUAGE_WORDS if found else _FIRST_LANGUAGE_WORDS
        matches = {code: of_language(code) & left.keys() for code in LANGUAGES}
        tokens = {
            code: sum(left[word] for word in words) if len(words) >= least_words else 0
            for code, words in matches.items()
        }
        best = max(tokens, key=tokens.__getitem__)
        if tokens[best] <= least_share * n_tokens:
            return found or ["en"]
        found.append(best)
        left = {word: count for word, count in left.items() if word not in matches[best]}
