import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ccgtool.counting.tokenizer import Tokenizer
from ccgtool.errors import CcgError
from ccgtool.tasks.vectorize import vectorize

COUNTS = [[2, 0, 1], [0, 0, 0], [0, 3, 1]]
FILES = {
    "ldac": "2 0:2 2:1\n0\n2 2:1.0 1:3\n",
    "svmlight": "# made by hand\n+1 qid:3 1:2 3:1 # first\n-1\n+1 2:3 3:1\n",
    "svmlight from zero": "a 0:2 2:1\nb\na 1:3 2:1\n",
    "svmlight with words": "a aa:2 c:c:1\nb\na\tbb:3 c:c:1\n",
    "uci": "3\n3\n4\n1 1 2\n1 3 1\n3 2 3\n3 3 1\n",
    "mtx": "%%MatrixMarket matrix coordinate integer general\n%\n3 3 4\n1 1 2\n3 2 3\n1 3 1\n3 3 1",
}


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("counts")

    def write(content, name="counts"):
        (folder / name).write_bytes(content.encode())
        return folder / name

    return write


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("kind", FILES)
def test_each_format_is_recognised_and_read(kind, end, file):
    corpus = vectorize(file(FILES[kind].replace("\n", end)))
    assert corpus.counts.dense().tolist() == COUNTS


def test_words_labels_and_a_split(file):
    vocab, labels = (
        file("New_York \nCluster1\nthe\nunused\n\n", "v"),
        file("train\ntest\ntrain\n", "l"),
    )
    reading = {"where": ["label=train"], "vocab": vocab, "labels": labels}
    corpus = vectorize(file(FILES["ldac"]), **reading)
    assert corpus.vocabulary.words == ["New_York", "Cluster1", "the", "unused"]
    assert corpus.documents.ids == ["1", "3"]
    assert corpus.counts.dense().tolist() == [[2, 0, 1, 0], [0, 3, 1, 0]]
    assert Tokenizer.of(corpus.vocabulary).keys("new_york CLUSTER1,") == ["New_York", "Cluster1"]
    assert vectorize(["cluster1"], like=corpus.vocabulary).counts.indices.tolist() == [1]


def test_labels_may_be_a_table(file):
    labels = file("id;group\na;x\nb;y\nc;x\n", "rows.csv")
    corpus = vectorize(file(FILES["uci"]), where=["group=x"], labels=labels)
    assert corpus.documents.ids == ["a", "c"]


def test_like_knows_that_svmlight_counted_from_zero(file):
    train = vectorize(file(FILES["svmlight from zero"]))
    test = vectorize(file("a 1:5\n"), like=train.vocabulary)
    assert test.counts.dense().tolist() == [[0, 5, 0]]


def test_a_pruned_bare_matrix_remembers_its_columns(file):
    pruned = vectorize(file(FILES["mtx"]), min_df=2)
    again = vectorize(file(FILES["uci"]), like=pruned.vocabulary)
    assert pruned.vocabulary.words == ["2"]
    assert again.counts.dense().tolist() == pruned.counts.dense().tolist() == [[1], [0], [1]]


@pytest.mark.parametrize(
    ("content", "reading", "cause"),
    [
        ("2 0:1\n", {"format": "lda-c"}, "line 1, is not the number of pairs"),
        ("1 0:-1\n", {}, "negative"),
        ("a 1:nan\n", {"format": "svmlight"}, "NaN"),
        ("1 99999999999:1\n", {}, "limits are"),
        (FILES["uci"][:-6], {}, "damaged"),
        (FILES["mtx"], {"vocab": "aa\nbb\n"}, "2 words.*3 columns"),
        (FILES["ldac"], {"vocab": "aa\nbb\n"}, "2 words.*3 columns"),
        (FILES["mtx"], {"labels": "a\nb\n"}, "2 labels.*3 documents"),
    ],
)
def test_bad_counts_are_named(content, reading, cause, file):
    reading = {
        key: value if key == "format" else file(value, key) for key, value in reading.items()
    }
    with pytest.raises(CcgError, match=cause):
        vectorize(file(content), **reading)


@settings(max_examples=300)
@given(
    st.sampled_from(list(FILES)),
    st.lists(
        st.tuples(
            st.integers(0, 80),
            st.integers(0, 3),
            st.sampled_from([*"0 9:-.e\n\r\0#é²", "", "1e99", "9" * 25, "nan"]),
        ),
        max_size=3,
    ),
    st.booleans(),
)
def test_damaged_counts_give_an_error_or_a_sound_corpus(file, kind, edits, is_named):
    content = FILES[kind]
    for place, length, text in edits:
        place %= len(content)
        content = content[:place] + text + content[place + length :]
    with contextlib.suppress(CcgError):
        reading = {"format": kind.split()[0] if is_named else None}
        counts = vectorize(file(content), **reading).counts
        counts.csr().check_format(full_check=True)
        assert np.isfinite(counts.data).all() and (counts.data > 0).all()


def test_one_corpus_in_gensims_formats(public_data):
    folder = public_data / "formats" / "gensim"
    endings = ("mm", "blei", "svmlight", "uci", "mallet", "low")
    corpora = [vectorize(folder / f"testcorpus.{ending}") for ending in endings]
    for corpus in corpora:  # The files number the words differently.
        columns = sorted(corpus.counts.dense().T.tolist())
        assert columns == sorted(corpora[0].counts.dense().T.tolist())


@pytest.mark.parametrize(
    ("name", "vocab", "shape"),
    [
        ("ldac/ap.dat", "ldac/ap.vocab.txt", (300, 10473)),
        ("ldac/reuters.ldac", "ldac/reuters.tokens", (250, 4258)),
        ("uci/docword.kos.txt", None, (200, 6906)),
        ("gensim/dtm_test.mm", None, (10, 546)),
    ],
)
def test_other_tools_counts(public_data, name, vocab, shape):
    folder = public_data / "formats"
    corpus = vectorize(folder / name, vocab=vocab and folder / vocab)
    assert corpus.counts.shape == shape


@pytest.mark.parametrize("part", ["training", "testing"])
def test_mallets_two_formats_have_the_same_labels(public_data, part):
    paths = [public_data / "formats" / "mallet" / f"{part}.{end}" for end in ("tsv", "svmlight")]
    lines, pairs = (vectorize(path) for path in paths)
    assert len(lines) == 200
    assert lines.documents.labels == pairs.documents.labels
