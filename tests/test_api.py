import ast
import csv
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pytest

import ccgtool
from ccgtool.cli.app import COMMANDS

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="module")
def made(sample):
    return [ccgtool.load(sample / f"{kind}.npz") for kind in ("corpus", "model", "embedding")]


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    (tmp_path / "sample_data").symlink_to(ROOT / "sample_data")
    monkeypatch.chdir(tmp_path)
    manual, names = (ROOT / "docs" / "python.md").read_text("utf-8"), {}
    for block in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        exec(block, names)
    assert names["answer"].label == "moroccan"
    assert names["page"]._repr_html_().startswith("<iframe")


def test_each_command_is_a_function_and_type_checkers_see_every_name():
    public = set(dir(ccgtool)) - {"__version__"}
    assert public >= {name for names in COMMANDS.values() for name in names}
    assert all(callable(getattr(ccgtool, name)) for name in public)
    tree = ast.parse(Path(ccgtool.__file__).read_text("utf-8"))
    assert public == {node.asname for node in ast.walk(tree) if getattr(node, "asname", None)}


def test_functions_write_the_bytes_that_commands_write(sample, sample_csv, tmp_path):
    corpus = ccgtool.vectorize(sample_csv, label="cuisine")
    model = ccgtool.fit(corpus)
    results = {"corpus": corpus, "model": model, "embedding": ccgtool.embed(model, corpus)}
    for kind, result in results.items():
        ccgtool.save(result, path := tmp_path / f"{kind}.npz")
        assert path.read_bytes() == (sample / path.name).read_bytes()
        assert ccgtool.info(result) == ccgtool.info(path)
        assert ccgtool.info(path)["kind"] == kind


def test_columns_and_texts_in_memory_count_as_their_file_does(sample_csv, made):
    with sample_csv.open(encoding="utf-8") as stream:
        columns = {name: cells for name, *cells in zip(*csv.reader(stream), strict=True)}
    table, texts = ccgtool.vectorize(columns, label="cuisine"), ccgtool.vectorize(columns["text"])
    assert table.documents == made[0].documents
    for corpus in table, texts:
        assert list(corpus.vocabulary) == list(made[0].vocabulary)
        assert np.array_equal(corpus.counts.dense(), made[0].counts.dense())


def test_missing_values_are_empty(made):
    table = {"body": ["garlic", None, np.nan], "label": [np.nan, 2, None]}
    corpus = ccgtool.vectorize(table, text="body", like=made[1])
    assert corpus.counts.lengths.tolist() == [1, 0, 0]
    assert corpus.documents.labels == ["", "2", ""]


def test_fitting_onto_an_embedding_pairs_two_modalities(sample_csv, made):
    titles = ccgtool.vectorize(sample_csv, text="title")
    placed = ccgtool.embed(ccgtool.fit(titles, onto=made[2]), titles)
    assert ccgtool.rank_pairs(placed, made[2]).auc < 40  # Chance is 50.
    assert ccgtool.kernel(placed.take(slice(0, 5)), against=made[2]).matrix.shape == (5, 330)


def test_sizes_can_be_strings_tuples_or_numbers(made):
    trials = ccgtool.tune(made[0], ["6x6", (8, 8), 30], ["2x2", 3], effort="quick")
    assert {str(trial.torus) for trial in trials} == {"6x6/2x2", "8x8/2x2", "30/3"}


def test_a_vocabulary_is_a_sequence_of_words(made):
    vocabulary = made[1].vocabulary
    words = list(vocabulary)
    assert isinstance(vocabulary, Sequence)
    assert made[1].pi.shape == (*made[1].torus.grid, len(vocabulary))
    assert words == vocabulary.words == np.array(vocabulary).tolist()
    assert "garlic" in vocabulary
    assert "carburettor" not in vocabulary
    assert vocabulary[np.int64(vocabulary.index("garlic"))] == "garlic"
    assert vocabulary[1:3] == vocabulary[np.array([1, 2])] == words[1:3]


def test_reprs_are_one_short_line_without_texts(made):
    corpus, model, embedding = made
    for shown in *made, ccgtool.kernel(embedding), model.vocabulary, corpus.documents:
        assert re.fullmatch(rf"<{type(shown).__name__}.{{10,220}}>", repr(shown))
    assert repr(corpus).startswith("<Corpus of 330 documents")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ccgtool.fit([[1, -1]]), "negative"),
        (lambda: ccgtool.fit([[1, np.nan]]), "NaN"),
        (lambda: ccgtool.fit(["a text"]), "vectorize"),
        (lambda: ccgtool.fit("corpus.npz"), "load"),
        (lambda: ccgtool.from_counts([1, 2]), "matrix"),
        (lambda: ccgtool.from_counts([[1, 2]], words=["one"]), "needs 2 words"),
        (lambda: ccgtool.from_counts([[1, 2]], words=["one", "one"]), "same word"),
        (lambda: ccgtool.vectorize([["some", "tokens"]]), "one string"),
        (lambda: ccgtool.vectorize({"text": ["a"], "label": []}), "one length"),
        (lambda: ccgtool.vectorize(["a text"], sheet="2"), "sheet"),
        (lambda: ccgtool.vectorize([]), "no "),
    ],
)
def test_bad_input_is_explained(call, cause):
    with pytest.raises(ccgtool.CcgError, match=cause):
        call()
