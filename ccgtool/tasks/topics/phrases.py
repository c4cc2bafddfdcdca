"""Finding the set phrases of a sample, such as "exchange rate", for topics' names."""

import re
from dataclasses import replace
from itertools import chain

import numpy as np

from ccgtool.counting.terms import TokenStream, token_stream
from ccgtool.counting.tokenizer import Tokenizer, tabulate
from ccgtool.data.bundles import PHRASE_WORDS, Phrases
from ccgtool.data.corpus import Corpus
from ccgtool.data.rows import Rows
from ccgtool.grid.batches import tally
from ccgtool.similarity.algebra import sums_by_group

FEWEST_DOCUMENTS = 3
LEAST_COVER = 0.1  # A phrase has at least this share of the uses of its rarest word.
MOST_PHRASES = 5000
OPENING_BYTES = 800_000  # Of all texts together.
OPENING = 400  # The most characters of one text.
UNSPACED_COST = 4  # A byte of Chinese takes about so many times as long to cut into words.
_TEXTS_AT_A_TIME = 1000
FIXED = 0.7  # Two things that go together in this share of their uses belong together.


def with_openings(sample: Corpus, n_shards: int, random: np.random.Generator) -> Corpus:
    """The same documents, with only the start of their texts, and only of some if they are many."""
    if not (sample.text_columns and len(sample)):
        return sample.without_columns()
    openings = [""] * len(sample)
    room = OPENING_BYTES // n_shards
    order = random.permutation(len(sample))
    runs = np.array_split(order, len(order) // _TEXTS_AT_A_TIME + 1)
    texts = chain.from_iterable(sample.take(rows).texts or [] for rows in runs)
    for row, text in zip(order.tolist(), texts, strict=True):
        end = text.rfind(" ", OPENING // 2, OPENING) if len(text) > OPENING else -1
        openings[row] = opening = text[: OPENING if end < 0 else end]
        room -= len(opening.encode(errors="replace")) * (
            UNSPACED_COST if is_unspaced_script(opening) else 1
        )
        if room < 0:
            break
    return replace(
        sample, documents=sample.identified, columns={"text": openings}, text_columns=("text",)
    )


def tokens_of(sample: Corpus) -> TokenStream | None:
    """None if it came as counts."""
    if not sample.texts or "rules" not in sample.vocabulary.tokenizer:
        return None
    return token_stream(sample.texts, Tokenizer.of(sample.vocabulary))


def phrases_of(sample: Corpus, stream: TokenStream | None) -> Phrases:
    """With each document as a bundle of its own."""
    if stream is None:
        return Phrases([], np.zeros((0, PHRASE_WORDS), np.int32), Rows.empty(len(sample), 0))
    vocabulary = sample.vocabulary
    key, text, joined, is_unspaced = _in_line(stream)
    column = np.array([vocabulary.column_of.get(each, -1) for each in stream.keys], np.int32)
    keys, starts, term = _runs(key, joined, column >= 0)
    present = tabulate(
        text[starts], term.astype(np.int32), np.arange(len(keys), dtype=np.int32), len(sample)
    )
    frequencies = tally(present)[0] * (keys[:, 1] >= 0)
    count = min(MOST_PHRASES, np.count_nonzero(frequencies >= FEWEST_DOCUMENTS))
    chosen = np.argsort(-frequencies, kind="stable")[:count]
    uses = np.bincount(keys[chosen].ravel() + 1, minlength=len(column) + 1)[1:]
    chosen = np.sort(np.concatenate([np.flatnonzero((uses > 0) & (column >= 0)), chosen]))
    targets = np.full(len(keys), -1)
    targets[chosen] = np.arange(len(chosen))
    present = present.move_columns(targets, len(chosen))
    texts = [
        _spelled([stream.shown[each] for each in own if each >= 0], is_unspaced[own[0]])
        for own in keys[chosen].tolist()
    ]
    return Phrases(texts, np.append(column, np.int32(-1))[keys[chosen]], present)


def in_bundles(phrases: Phrases, bundle: np.ndarray, n_bundles: int) -> Phrases:
    sums, having = sums_by_group(phrases.having, bundle, n_bundles)
    return replace(phrases, having=sums.with_data(having))


def _runs(
    key: np.ndarray, joined: np.ndarray, is_word: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The runs of tokens that are words or set phrases.

    Returns each run's keys, padded with -1; and for each use in order, its first token and its run.
    Runs of one token have the numbers of their keys.
    """
    uses = np.bincount(key, minlength=len(is_word))
    keys = [
        np.pad(np.arange(len(uses))[:, None], ((0, 0), (0, PHRASE_WORDS - 1)), constant_values=-1)
    ]
    starts = np.flatnonzero(is_word[key])
    run = key[starts]
    found = [(starts, run)]
    for last in range(1, PHRASE_WORDS):
        goes_on = joined[starts + last - 1]
        starts = starts[goes_on]
        codes = run[goes_on].astype(np.int64) * len(uses) + key[starts + last]
        _, firsts, run, counts = np.unique(
            codes, return_index=True, return_inverse=True, return_counts=True
        )
        own = key[starts[firsts, None] + np.arange(last + 1)]
        is_set = (counts >= FEWEST_DOCUMENTS) & (counts >= LEAST_COVER * uses[own].min(axis=1))
        # It ends in a stop word only if each of the two is often with the other, as in "top up".
        is_whole = is_word[own[:, -1]] | (
            (last == 1) & (counts > FIXED / 2 * uses[own].max(axis=1))
        )
        starts, run = starts[is_set[run]], run[is_set[run]]
        if last == PHRASE_WORDS - 1:
            for beside, link in (
                (starts - 1, starts - 1),
                (np.minimum(starts + last + 1, len(key) - 1), starts + last),
            ):
                is_whole &= (
                    _commonest(run[joined[link]], key[beside][joined[link]], len(own))
                    < FIXED * counts
                )
        found.append((starts[is_whole[run]], sum(map(len, keys)) + run[is_whole[run]]))
        keys.append(np.pad(own, ((0, 0), (0, PHRASE_WORDS - 1 - last)), constant_values=-1))
    starts, run = map(np.concatenate, zip(*found, strict=True))
    order = np.argsort(starts, kind="stable")
    return np.concatenate(keys), starts[order], run[order]


def _commonest(runs: np.ndarray, neighbours: np.ndarray, n_runs: int) -> np.ndarray:
    """How often each run has its commonest neighbour. One that mostly has it is a fragment."""
    pairs, counts = np.unique(runs.astype(np.int64) << 32 | neighbours, return_counts=True)
    most = np.zeros(n_runs, np.int64)
    np.maximum.at(most, pairs >> 32, counts)
    return most


def is_unspaced_script(text: str) -> bool:
    """Whether it starts in a script that has no spaces between its words."""
    return bool(_UNSPACED.match(text))


_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u309f\u3400-\u9fff]")


def _in_line(stream: TokenStream) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each token's key and text, whether the next one follows on, and which keys are unspaced.

    In unspaced scripts only the pairs count, and one follows on from another by overlapping it.
    """
    is_unspaced = np.fromiter(map(is_unspaced_script, stream.keys), bool, len(stream.keys))
    if not is_unspaced.any():
        return stream.key, stream.text, stream.joined, is_unspaced
    is_single = is_unspaced & (np.array(list(map(len, stream.keys))) == 1)
    kept = ~is_single[stream.key]
    key, text = stream.key[kept], stream.text[kept]
    first, last = (np.array([each[end] for each in stream.keys], "U1") for end in (0, -1))
    following = np.roll(key, -1)
    overlaps = (last[key] == first[following]) & (np.diff(text, append=-1) == 0)
    joined = np.where(is_unspaced[key], overlaps, stream.joined[kept]) & (
        is_unspaced[key] == is_unspaced[following]
    )
    joined[-1:] = False
    return key, text, joined, is_unspaced


def _spelled(words: list[str], is_unspaced: bool) -> str:
    return words[0] + "".join(word[1:] for word in words[1:]) if is_unspaced else " ".join(words)
