"""What web/tokens.js needs to read queries and texts as the model's tokenizer does."""

from collections.abc import Sequence
from typing import Any

from ccgtool.data.vocabulary import Vocabulary
from ccgtool.text.tokens import Tokenizer
from ccgtool.text.words import find_words

_BATCH = 2000


def spelling(vocabulary: Vocabulary, texts: Sequence[str] | None) -> dict[str, Any]:
    """The page cannot stem, so it gets the key of each word of the texts and of the vocabulary."""
    tokenizer, forms = Tokenizer.of(vocabulary), {}
    if tokenizer.stem:
        words = {word for name in vocabulary.names for word in name.split(" ")}
        for start in range(0, len(texts or []), _BATCH):
            batch = (texts or [])[start : start + _BATCH]
            words.update(find_words([text.encode(errors="replace") for text in batch]).words)
        wanted, ordered = (
            {part for key in vocabulary.keys for part in key.split(" ")},
            sorted(words),
        )
        stems = zip(ordered, tokenizer.key_of_each(ordered), strict=True)
        forms = {word: stem for word, stem in stems if stem in wanted}
    return {
        "keys": vocabulary.stems,
        "forms": [pair for pair in (forms or tokenizer.spellings).items() if pair[0] != pair[1]],
        "stopWords": sorted(tokenizer.stop_words),
        "hasPhrases": tokenizer.phrases,
        "isForeign": bool(tokenizer.spellings),
    }
