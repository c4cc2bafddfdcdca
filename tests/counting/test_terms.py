from collections import Counter

import numpy as np

from ccgtool.counting import terms
from ccgtool.counting.codes import moved_columns
from ccgtool.counting.terms import terms_of, token_stream
from ccgtool.counting.tokenizer import Tokenizer
from ccgtool.data.rows import Rows
from ccgtool.machine import limit_threads

ENGLISH = Tokenizer(frozenset({"not", "the", "why", "is"}))


def bags(texts, tokenizer=ENGLISH):
    counts, codes = terms_of(texts, tokenizer)
    rows = map(counts.row, range(len(texts)))
    return [Counter(dict(zip(codes[at].tolist(), values, strict=True))) for at, values in rows]


def test_terms_are_all_words_and_the_pairs_within_a_sentence():
    whole, *parts = bags(
        ["Why not, why NOT 2? x", "why not", "not why", "not 2", "why", "x", "not"]
    )
    why_not, not_why, not_2, why, x, lone_not = parts
    assert why_not != not_why
    assert whole == why_not + why_not + not_why + not_2 + x - why - lone_not - lone_not
    assert whole.total() == 6 + 4


def test_codes_never_change():
    assert terms_of(["not good"], ENGLISH).codes.tolist() == [
        1047607031987872241,
        5725594311922664942,
        11651065070481318659,
    ]


def test_terms_follow_strip_and_stems():
    tokenizer = Tokenizer(stem="english", strip=("html",))
    first, second = bags(["<style>p</style>fried berries", "frying berry"], tokenizer)
    assert first == second


def test_batches_and_threads_change_nothing(monkeypatch):
    texts = [f"word{n % 7} is not word{n % 5}" * (n % 3) for n in range(60)]
    whole = terms_of(texts, ENGLISH)
    monkeypatch.setattr(terms, "_BATCH_CHARACTERS", 50)
    with limit_threads(3):
        parted = terms_of(texts, ENGLISH)
    assert np.array_equal(parted.codes, np.unique(whole.codes))
    assert np.array_equal(parted.counts.dense(), whole.counts.dense())


def test_terms_move_to_other_codes():
    known = terms_of(["not good", "fine"], ENGLISH)
    moved = terms_of(["not good", "unheard", "good grief"], ENGLISH).matched_to(known.codes)
    assert np.array_equal(moved.dense()[0], known.counts.dense()[0])
    assert moved.row_sums().tolist() == [3, 0, 1]


def test_a_stream_gives_keys_spellings_and_what_is_counted():
    stream = token_stream(["The iPhone is 2", "Why IPHONE, an iPhone"], ENGLISH)
    assert [stream.shown[key] for key in stream.key[:4]] == ["the", "iPhone", "is", "2"]
    assert [stream.keys[key] for key in stream.key[stream.is_counted]].count("iphone") == 3
    assert stream.is_counted[:4].tolist() == [False, True, False, False]
    assert stream.text.tolist() == [0] * 4 + [1] * 4


def test_columns_move_as_rows_move_them(guarded_loops):
    counts = Rows.of(np.random.default_rng(0).poisson(0.7, (9, 5)))
    for targets in np.array([[0, 1, 2, 3, 4], [-1, 0, -1, 5, -1], [3, 3, 0, -1, 1], [-1] * 5]):
        expected = counts.move_columns(targets, 6).dense()
        assert np.array_equal(moved_columns(counts, targets, 6).dense(), expected)
