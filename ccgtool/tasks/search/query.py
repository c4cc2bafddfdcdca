"""From what someone types to what it asks of a document. atlas/web/query.js mirrors this file."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from ccgtool.counting.tokenizer import Tokenizer
from ccgtool.counting.words import fold, fold_apart, split_words, tidy
from ccgtool.data.model import Model
from ccgtool.data.vocabulary import Vocabulary
from ccgtool.errors import CcgError

SUGGESTIONS = 5
LEAST_LIKENESS = 0.45
_TERM = re.compile(r'(-?)(?:["“„]([^"“”]*)["”“]?|(\S+))')
_SPACED = "[0-9a-z\u00c0-\u0dff]"
_ACCENTS = re.compile("[\u0300-\u036f]")


@dataclass(frozen=True)
class Term:
    """A word or a quoted phrase. It is looked up in the counts, or else in the texts."""

    text: str
    is_unwanted: bool
    columns: list[int]
    needs_text: bool

    @cached_property
    def _words(self) -> list[str]:
        return re.split(r"[\s-]+", plain_text(self.text))

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        plain = plain_text(self.text)
        before = f"(?<!{_SPACED})" if re.match(_SPACED, plain) else ""
        after = f"(?!{_SPACED})" if re.match(_SPACED, plain[-1:]) else ""
        return re.compile(before + r"[\s-]+".join(map(re.escape, self._words)) + after)

    def is_in(self, plain: str) -> bool:
        """As whole words, in scripts that have spaces. The first test only saves time."""
        return all(word in plain for word in self._words) and bool(self._pattern.search(plain))


@dataclass(frozen=True)
class Query:
    text: str
    columns: list[int]  # The words that light the grid: distinct and in order.
    needed: list[int]  # Those that a match must have in its counts.
    unwanted: list[Term]  # To look up in the counts.
    in_texts: list[Term]
    ignored: list[str]  # What cannot be checked, as there are no texts.
    unknown: list[str]  # Words that the model lacks.

    def fits(self, text: str) -> bool:
        plain = plain_text(text)
        return all(term.is_in(plain) != term.is_unwanted for term in self.in_texts)


def plain_text(text: str) -> str:
    lower = text.lower()
    if lower.isascii():
        return lower
    bare = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", lower)))
    return bare.replace("\u2019", "'").replace("ß", "ss").replace("ς", "\u03c3")


def parse_query(model: Model, text: str, has_texts: bool = True) -> Query:
    """Every word and "quoted phrase" must be there, and none that follows a minus."""
    text = " ".join(text.split())
    is_one_word = text in model.vocabulary.names
    terms = []
    for minus, phrase, word in [("", "", text)] if is_one_word else _TERM.findall(text):
        typed = phrase.strip() or re.sub(r"(?<=.)[,;!?.]+$", "", word)
        if typed in ("", "-"):
            continue
        columns, ignored, unknown = _known_words(model, typed)
        is_counted = bool(columns) and not (ignored or unknown or phrase)
        is_exact = is_counted and (not has_texts or _is_spaced_word(typed))
        terms.append(Term(typed, bool(minus), columns, not is_exact))
    wanted = [term for term in terms if not term.is_unwanted]
    lit = text if is_one_word else " ".join(term.text for term in wanted)
    columns, _, unknown = _known_words(model, lit)
    if not terms or (not has_texts and (unknown or not columns)):
        raise unknown_word(model, unknown[0] if unknown else text)
    in_texts = [term for term in terms if term.needs_text and has_texts]
    needed = columns
    if any(not term.is_unwanted for term in in_texts):
        needed = [column for term in wanted if not term.needs_text for column in term.columns]
    unwanted = [term for term in terms if term.is_unwanted and not term.needs_text]
    ignored = ["-" * t.is_unwanted + t.text for t in terms if t.needs_text and not has_texts]
    return Query(text, columns, needed, unwanted, in_texts, ignored, unknown)


def _is_spaced_word(typed: str) -> bool:
    """The counts hold such a word whole. Of `9/11` or 海豚 they may hold only a part."""
    return all(
        unicodedata.category(letter)[0] in "LM" and not "\u0e00" <= letter <= "\uffff"
        for letter in typed
    )


def _known_words(model: Model, text: str) -> tuple[list[int], list[str], list[str]]:
    """Tokenized as the model's documents were: the columns, what is dropped, what is unknown."""
    vocabulary, text = model.vocabulary, " ".join(text.split())
    tokenizer, known = Tokenizer.of(vocabulary), vocabulary.column_of
    phrases = [key for key in tokenizer.keys(text) if " " in key and key in known]
    columns, ignored, unknown = {known[key] for key in phrases}, [], []
    in_phrases = {part for phrase in phrases for part in phrase.split(" ")}
    if text in known and not vocabulary.stems:  # Other tools' words can hold anything.
        return [known[text]], [], []
    for typed in _pieces(text, tokenizer):
        keys = tokenizer.keys(typed)
        # One known part will do: in unspaced scripts, some pairs only straddle two words.
        if keys and not any(key in known or key in in_phrases for key in keys):
            unknown.append(typed)
        keys_known = [key for key in keys if key in known]
        # A Chinese character adds nothing to a known pair that holds it.
        in_pairs = {
            letter for key in keys_known if len(key) > 1 and not key.isascii() for letter in key
        }
        columns |= {known[key] for key in set(keys_known) - in_phrases - in_pairs}
        ignored += [] if keys else [typed]
    return sorted(columns), ignored, unknown


def _pieces(text: str, tokenizer: Tokenizer) -> list[str]:
    """Split at spaces, and at hyphens unless another tool's words may hold them."""
    if not tokenizer.rules:
        return text.split()
    return [part for piece in text.split() for part in _parts(piece)]


def _parts(piece: str) -> list[str]:
    """Both halves of stir-fry must be known, while Wi-Fi is one word."""
    words = split_words(piece)
    return words if "-" in piece and "-".join(words) == piece else [piece]


def unknown_word(model: Model, word: str) -> CcgError:
    """The error for it, with the nearest known spellings."""
    if model.vocabulary.words is None:
        return CcgError(
            f"{model.name} has no words, only columns 0 to {model.vocabulary.size - 1}. "
            "Search for a column's number, or vectorize with `--vocab` and fit again."
        )
    nearest = _nearest_spellings(model.vocabulary, word)
    remedy = (
        f"Nearest: {', '.join(nearest)}." if nearest else "List its words with `ccg info --words`."
    )
    return CcgError(
        f"{model.name} does not know {word!r}; very rare and very common words are left out. "
        + remedy
    )


def _nearest_spellings(vocabulary: Vocabulary, word: str) -> list[str]:
    """The words that share the most pairs of letters with it. The page does the same."""

    def pairs(text: str) -> set[tuple[str, str]]:
        return set(pairwise(f" {text} "))

    wanted = pairs(fold(tidy(word))[:100])
    likeness = [
        2 * len(wanted & own) / (len(wanted) + len(own))
        for own in map(pairs, fold_apart(vocabulary.names))
    ]
    best = np.argsort(-np.array(likeness), kind="stable")[:SUGGESTIONS]
    return [vocabulary[column] for column in best if likeness[column] > LEAST_LIKENESS]
