"""From what someone types to the columns of a vocabulary."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ccgtool.counting.tokenizer import Tokenizer
from ccgtool.counting.words import fold, fold_apart, fold_each, split_words, tidy, unescaped
from ccgtool.data.model import Model
from ccgtool.data.vocabulary import Vocabulary
from ccgtool.errors import CcgError

SUGGESTIONS = 5
LEAST_LIKENESS = 0.45


@dataclass(frozen=True)
class Query:
    text: str
    columns: list[int]  # Distinct and in order.
    ignored: list[str]  # What the tokenizer drops, such as stop words.
    unknown: list[str]  # Words that the model lacks, which only the texts can match.

    def fit_of(self, text: str) -> int:
        """2 if a text has the words as a phrase, 1 if it has the unknown ones anywhere, else 0."""
        needed = _folded_words(" ".join(self.unknown))
        folded = fold(tidy(unescaped(text)))
        if not all(word in folded for word in needed):  # Much quicker than splitting.
            return 0
        line = f" {' '.join(_folded_words(text))} "
        if f" {' '.join(_folded_words(self.text))} " in line:
            return 2
        return all(f" {word} " in line for word in needed)


def _folded_words(text: str) -> list[str]:
    return fold_each(split_words(text))


def parse_query(model: Model, text: str) -> Query:
    """Tokenize as the model's documents were. With no known word, it is an error."""
    vocabulary, text = model.vocabulary, " ".join(text.split())
    tokenizer, known = Tokenizer.of(vocabulary), vocabulary.column_of
    phrases = [key for key in tokenizer.keys(text) if " " in key and key in known]
    columns, ignored, unknown = {known[key] for key in phrases}, [], []
    in_phrases = {part for phrase in phrases for part in phrase.split(" ")}
    if text in known and not vocabulary.stems:  # Other tools' words can hold anything.
        return Query(text, [known[text]], [], [])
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
    if not columns:
        raise unknown_word(model, unknown[0] if unknown else text)
    return Query(text, sorted(columns), ignored, unknown)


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
