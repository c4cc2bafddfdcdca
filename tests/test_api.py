import ast
import csv
import inspect
import pickle
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_info
from typer.main import get_command

import ccgtool
from ccgtool.cli.app import COMMANDS, build_app


@pytest.fixture(scope="module")
def made(sample):
    return [ccgtool.load(sample / f"{kind}.npz") for kind in ("corpus", "model", "embedding")]


def test_each_command_is_a_function_and_type_checkers_see_every_name():
    public = set(dir(ccgtool)) - {"__version__"}
    assert public >= {name for names in COMMANDS.values() for name in names}
    assert all(callable(getattr(ccgtool, name)) for name in public)
    tree = ast.parse(Path(ccgtool.__file__).read_text("utf-8"))
    (block,) = (node for node in tree.body if isinstance(node, ast.If))
    assert public == {name.asname or name.name for line in block.body for name in line.names}


def test_every_option_is_a_keyword_with_the_same_default():
    of_the_shell = {"as_json", "output", "quiet", "threads", "seed"}
    for name, command in get_command(build_app()).commands.items():
        keywords = inspect.signature(getattr(ccgtool, name)).parameters
        for option in command.params:
            if option.param_type_name == "option" and option.name not in of_the_shell:
                assert option.opts[0] == f"--{option.name.replace('_', '-')}"
                default = keywords[option.name].default
                assert str(option.default or "") in (str(default or ""), str(default)[:-2]), option


def test_siblings_take_objects_paths_and_matrices(sample, made):
    corpus, model, _ = made
    for function in ccgtool.score, ccgtool.topics:
        expected = list(function(model, corpus).sheet().rows)[-1][-4:]
        for given in sample / "corpus.npz", str(sample / "corpus.npz"), corpus.counts.csr():
            assert list(function(sample / "model.npz", given).sheet().rows)[-1][-4:] == expected
    assert "title" in ccgtool.map(model, corpus, columns="title").html


def test_rows_go_into_a_data_frame_in_one_call(made):
    import pandas as pd

    corpus, model, embedding = made
    topics = pd.DataFrame(ccgtool.topics(model, corpus, count=4))
    assert (topics["topic"].tolist(), topics["share"].sum()) == ([1, 2, 3, 4], pytest.approx(1))
    assert pd.DataFrame(ccgtool.retrieve(embedding, top=2))["rank"].tolist() == [1, 2] * 330
    assert pd.DataFrame(ccgtool.search(model, corpus, "fry"))["share"].is_monotonic_decreasing
    (answers,) = ccgtool.classify(corpus, predict=corpus)
    assert pd.DataFrame(answers)["id"].tolist() == corpus.documents.ids
    assert pd.DataFrame(ccgtool.classify(corpus, folds=2))["tested"].sum() == 330


def test_an_error_reads_rightly_from_both_sides(ccg, sample, made):
    with pytest.raises(ccgtool.UsageError, match=r"^effort= cannot be 'fast'\. .* quick"):
        ccgtool.fit(made[0], effort="fast")
    with pytest.raises(
        ccgtool.UsageError, match=r"exact= fits raw counts. Leave out weighting='log'"
    ) as raised:
        ccgtool.fit(made[0], exact=True, weighting="log")
    said = "--exact fits raw counts. Leave out --weighting log."
    assert pickle.loads(pickle.dumps(raised.value)).message.for_shell == said
    assert (
        ccg("fit", sample / "corpus.npz", "--exact", "--weighting", "log", code=2).err
        == f"ccg: {said}\n"
    )


def test_the_library_marks_every_flag_that_it_names():
    for path in Path(ccgtool.__file__).parent.rglob("*.py"):
        tree = ast.parse(path.read_text("utf-8"))
        for node in ast.walk(tree) if "cli" not in path.parts else ():
            if isinstance(node, ast.Call) and getattr(node.func, "id", "").endswith(
                ("Error", "note")
            ):
                assert not re.search(r"--[a-z]|'ccg ", re.sub("`.*?`", "", ast.unparse(node))), path


def test_limit_threads_pins_blas():
    with ccgtool.limit_threads(2):
        assert {pool["num_threads"] for pool in threadpool_info()} == {1}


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
        (lambda: ccgtool.fit(np.array([["a text"]])), "vectorize"),
        (lambda: ccgtool.kernel(), "no input"),
        (lambda: ccgtool.vectorize([__file__]), "texts or files"),
        (lambda: ccgtool.from_counts([1, 2]), "rows and columns"),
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
