"""From what someone types to the columns of a vocabulary."""

from dataclasses import dataclass
from difflib import get_close_matches

from ccgtool.data.model import Model
from ccgtool.data.vocabulary import Vocabulary
from ccgtool.errors import CcgError
from ccgtool.text.tokens import Tokenizer


@dataclass(frozen=True)
class Query:
    columns: list[int]  # Distinct and in order.
    ignored: list[str]  # What the tokenizer drops, such as stop words.


def parse_query(model: Model, text: str) -> Query:
    """Tokenize as the model's documents were. An unknown word is an error with suggestions."""
    vocabulary = model.vocabulary
    tokenizer, known = Tokenizer.of(vocabulary), vocabulary.column_of
    phrases = [key for key in tokenizer.keys(text) if " " in key and key in known]
    columns, ignored = {known[key] for key in phrases}, []
    in_phrases = {part for phrase in phrases for part in phrase.split(" ")}
    if text.strip() in known and not vocabulary.stems:  # Other tools' words can hold anything.
        return Query([known[text.strip()]], [])
    for typed in text.split():
        keys = tokenizer.keys(typed)
        # One known part will do: in unspaced scripts, some pairs only straddle two words.
        if keys and not any(key in known or key in in_phrases for key in keys):
            raise _unknown(model, typed)
        columns |= {known[key] for key in keys if key in known and key not in in_phrases}
        ignored += [] if keys else [typed]
    if not columns:
        raise _unknown(model, text.strip())
    return Query(sorted(columns), ignored)


def _unknown(model: Model, word: str) -> CcgError:
    if model.vocabulary.words is None:
        return CcgError(
            f"{model.name} has no words, only columns 0 to {model.vocabulary.size - 1}. "
            "Search for a column's number, or vectorize with --vocab and fit again."
        )
    nearest = _nearest_spellings(model.vocabulary, word)
    remedy = (
        f"Nearest: {', '.join(nearest)}." if nearest else "List its words with 'ccg info --words'."
    )
    return CcgError(
        f"{model.name} does not know {word!r}; very rare and very common words are left out. "
        + remedy
    )


def _nearest_spellings(vocabulary: Vocabulary, word: str) -> list[str]:
    return get_close_matches(
        word.casefold()[:100], vocabulary.names, n=5, cutoff=0.5 if len(word) < 3 else 0.65
    )
