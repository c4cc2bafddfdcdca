"""No silently wrong answer, lost file, leak or crash."""

import csv
import io
import json
import multiprocessing
import os
import pickle
import shutil
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import ccgtool
from ccgtool import CcgError, ComponentialCountingGrid
from ccgtool.cli.app import run
from ccgtool.data.archive import MADE_BY
from ccgtool.data.files import read_stream
from ccgtool.data.matching import same_rows
from ccgtool.data.shard_folders import shard_name
from ccgtool.data.sheets import Tabular
from ccgtool.machine import as_worker, memory_bytes, thread_count

VERSION_1 = Path(__file__).parent / "data" / "version_1"


@pytest.fixture(scope="module")
def table(sample_csv):
    with sample_csv.open(encoding="utf-8", newline="") as lines:
        return {
            name: np.array(cells, object) for name, *cells in zip(*csv.reader(lines), strict=True)
        }


@pytest.fixture(scope="module")
def model(sample):
    return ccgtool.load(sample / "model.npz")


@pytest.fixture
def here(sample, sample_csv, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(sample, tmp_path / "here"))
    shutil.copy(sample_csv, "my.csv")


def sheet(table, rows=slice(None), **columns):
    """A corpus without ids, labelled by course."""
    columns = {"text": table["text"], "title": table["title"], "label": table["course"]} | columns
    return ccgtool.vectorize(
        {name: np.asarray(cells, object)[rows] for name, cells in columns.items()}
    )


ORDER = np.random.default_rng(0).permutation(330)
HALF = np.arange(330) % 2 == 0


def test_a_sorted_sheet_joins_its_old_embedding(table, model):
    partial_labels = np.where(HALF, table["course"], "")
    embedding = ccgtool.embed(model, sheet(table, label=partial_labels))
    before = list(ccgtool.classify(embedding, fill=True))
    again = sheet(table, ORDER, label=partial_labels)
    filled = ccgtool.classify(embedding, fill=True, corpus=again)
    assert [answer.status for answer in filled] == [before[row].status for row in ORDER]
    assert (
        np.mean(
            [answer.label == before[row].label for answer, row in zip(filled, ORDER, strict=True)]
        )
        > 0.9
    )
    assert [row[1] for row in filled.sheet().rows] == table["text"][ORDER].tolist()
    match = next(ccgtool.retrieve(embedding, query=table["text"][7], model=model, corpus=again))
    assert again.texts[int(match.target) - 1] == table["text"][7]
    assert match.snippet[:30] == table["text"][7][:30]


@pytest.mark.parametrize("ids", [{}, {"id": np.tile(np.arange(165), 2)}])
def test_other_documents_are_refused_whatever_their_ids(table, model, ids):
    first, second = (sheet(table, rows, **ids) for rows in (slice(165), slice(165, None)))
    embedding = ccgtool.embed(model, first)
    for call in (
        lambda: ccgtool.classify(embedding, second),
        lambda: ccgtool.classify(ccgtool.kernel(embedding), corpus=second),
        lambda: ccgtool.kernel(embedding, second),
        lambda: ccgtool.retrieve(embedding, corpus=second),
        lambda: ccgtool.kernel(
            ccgtool.embed(model, first.matched_to(model.vocabulary).counts.csr()),
            ccgtool.from_counts(second.matched_to(model.vocabulary).counts.csr()),
        ),
    ):
        with pytest.raises(CcgError, match="different documents"):
            call()


def test_another_column_of_a_sorted_sheet_finds_its_rows(table, model):
    embedding = ccgtool.embed(model, sheet(table))
    titles = ccgtool.vectorize(dict(sheet(table, ORDER).columns), text="title")
    assert same_rows(titles, embedding, as_pairs=True).tolist() == ORDER.tolist()
    unrelated = ccgtool.vectorize({"title": table["title"]})
    with pytest.raises(CcgError, match="no ids"):
        ccgtool.kernel(embedding, unrelated)


def test_the_sheets_labels_are_the_truth(table, model):
    embedding = ccgtool.embed(model, sheet(table))
    labels = np.where(HALF, table["course"], "")
    labels[0] = "corrected"
    answers = list(ccgtool.classify(embedding, sheet(table, label=labels), fill=True))
    assert answers[0].label == "corrected"
    assert [answer.status == "given" for answer in answers] == HALF.tolist()


def test_files_of_version_1_still_join_by_id():
    embedding, corpus = (
        ccgtool.load(VERSION_1 / f"{kind}.npz") for kind in ("embedding", "corpus")
    )
    assert (
        same_rows(embedding, corpus.take(slice(None, None, -1))).tolist() == list(range(12))[::-1]
    )


@pytest.mark.parametrize("lost", [0, 1, 3])
def test_a_folder_that_lacks_a_shard_is_refused(ccg, here, lost):
    ccg("vectorize", "my.csv", "--shard-size", 100, "-o", "shards")
    Path("shards", shard_name(lost)).unlink()
    for command in ["info"], ["fit", "-o", "m.npz"], ["vectorize", "-o", "c.npz"]:
        assert f"lacks the {shard_name(lost)}" in ccg(*command, "shards", code=1).err


def test_a_shard_of_another_run_is_noticed(ccg, here):
    for folder, column in ("a", "text"), ("b", "title"):
        ccg("vectorize", "my.csv", "--text", column, "--shard-size", 100, "-o", folder)
    shutil.copy(Path("b", shard_name(1)), "a")
    assert "not whole" in ccg("info", "a", code=1).err


@pytest.mark.parametrize("making", [{}, {"stem": "english", "phrases": True}])
def test_new_texts_are_read_as_the_models_were(table, making, tmp_path):
    model = ccgtool.fit(ccgtool.vectorize(table["text"][:250].tolist(), **making))
    texts = table["text"][250:].tolist()
    (tmp_path / "new.jsonl").write_text("\n".join(json.dumps({"text": each}) for each in texts))
    like = ccgtool.vectorize(texts, like=model)
    for new in ccgtool.vectorize(texts), texts, {"text": texts}, tmp_path / "new.jsonl":
        assert np.array_equal(
            ccgtool.embed(model, new).theta.dense(), ccgtool.embed(model, like).theta.dense()
        )
        assert (
            ccgtool.score(model, new).held_out.perplexity
            == ccgtool.score(model, like).held_out.perplexity
        )


def test_every_command_with_a_model_takes_a_table(ccg, shell, here):
    for command, *rest in ["topics"], ["search", "fry"], ["score"]:
        assert (
            ccg(command, "model.npz", "my.csv", *rest).out
            == ccg(command, "model.npz", "corpus.npz", *rest).out
        )
    assert (
        shell("ccg score model.npz - < my.csv", ".").out == ccg("score", "model.npz", "my.csv").out
    )
    ccg("map", "model.npz", "my.csv")


def test_continuing_counts_each_document_once_and_keeps_alpha(table):
    texts = table["text"].tolist()
    model = ccgtool.fit(ccgtool.vectorize(texts[:250]), alpha="learn")
    assert ccgtool.fit({"text": texts[:250]}, init=model).n_documents == 250
    for more in ccgtool.vectorize(texts), {"text": texts}:
        continued = ccgtool.fit(more, init=model)
        assert continued.n_documents == 330
        assert continued.vocabulary.size > model.vocabulary.size
        assert model.grids[0].alpha.any()
        assert np.array_equal(continued.grids[0].alpha, model.grids[0].alpha)


@pytest.mark.parametrize(
    "line",
    [
        "fit corpus.npz -o my.csv",
        "fit corpus.npz -o new.csv",
        "fit corpus.npz -o embedding.npz",
        "vectorize my.csv -o notes.txt",
        "vectorize my.csv -o model.npz",
        "kernel embedding.npz -o mine",
        "tune corpus.npz -o x.json",
        "topics model.npz corpus.npz -o my.csv",
        "topics model.npz corpus.npz -o embedding.npz",
        "retrieve embedding.npz -o my.csv",
        "map model.npz corpus.npz -o index.html",
        "search model.npz corpus.npz fry -o logo.svg",
        "info corpus.npz -o counts.mtx",
        "info corpus.npz -o theirs.mtx",
        "embed model.npz a -o b",
    ],
)
def test_nothing_of_the_users_is_replaced(ccg, here, line):
    for name in "notes.txt", "mine", "index.html", "logo.svg", "counts.vocab.txt", "theirs.mtx":
        Path(name).write_text("mine\n")
    for folder in "ab" if " a " in line else "":
        ccg("vectorize", "my.csv", "--shard-size", 200, "-o", folder)

    def contents():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    before = contents()
    assert run(line.split()) in (1, 2)
    assert contents() == before


@pytest.mark.parametrize(
    "line",
    [
        *(f"topics model.npz corpus.npz -o out{end}" for end in (".csv", ".tsv", ".jsonl", ".npz")),
        "fit corpus.npz -o 24x24.model",
        "classify embedding.npz --folds 2 -o out.csv",
        "classify embedding.npz --per-class 2 --repeats 1 -o out.csv",
        "classify corpus.npz --explain -o out.csv",
        "classify corpus.npz --predict corpus.npz --corpus corpus.npz -o out.csv",
        "retrieve embedding.npz -o out.csv",
        "retrieve embedding.npz embedding.npz --paired -o out.csv",
        "search model.npz corpus.npz fry -o out.csv",
        "score model.npz corpus.npz -o out.csv",
        "tune corpus.npz --grid 8x8 -o out.csv",
        "map model.npz corpus.npz -o out.html",
        "map model.npz corpus.npz -o out.svg",
        *(f"info corpus.npz {asked} -o out.csv" for asked in ("", "--words", "--documents")),
        "info corpus.npz -o out.mtx.gz",
    ],
)
def test_a_command_replaces_its_own_output(ccg, here, line):
    ccg(*line.split())
    first = Path(line.split()[-1]).read_bytes()
    ccg(*line.split())
    assert Path(line.split()[-1]).read_bytes() == first


def test_our_words_are_replaced_with_their_matrix(ccg, here):
    ccg("info", "corpus.npz", "-o", "counts.mtx")
    ccg("vectorize", "my.csv", "--max-words", 5, "-o", "small.npz")
    ccg("info", "small.npz", "-o", "counts.mtx")
    assert len(Path("counts.vocab.txt").read_text("utf-8").split()) == 5


def test_our_sheet_is_the_users_once_a_corpus_comes_from_it(ccg, here):
    ccg("topics", "model.npz", "corpus.npz", "-o", "sheet.csv")
    assert Path("sheet.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    ccg("vectorize", "sheet.csv", "--where", "course=main", "-o", "mains.npz")
    assert "came from" in ccg("topics", "model.npz", "mains.npz", "-o", "sheet.csv", code=2).err
    with pytest.raises(CcgError, match="came from"):
        ccgtool.topics("model.npz", "mains.npz").save("sheet.csv")
    with pytest.raises(CcgError, match="npz archive"):
        ccgtool.save(ccgtool.load("model.npz"), "my.csv")


@pytest.mark.parametrize("column", ["text", "title", "id"])
@pytest.mark.parametrize("ending", ["html", "svg"])
def test_free_text_never_names_a_group_without_text(ccg, here, column, ending):
    line = "map", "model.npz", "corpus.npz", "--no-text", "-o", f"map.{ending}", "--color"
    assert "free text" in ccg(*line, column, code=1).err
    ccg(*line, "course")


def test_a_model_holds_no_word_of_one_document(table):
    secret = "Zebulon owes Xanthippe money"
    texts = [*table["text"][:40], secret, secret, secret]
    corpus = ccgtool.vectorize(texts)
    distinct = corpus.take(slice(41)).counts.column_lengths()
    model = ccgtool.fit(corpus)
    assert list(model.vocabulary) == corpus.vocabulary[distinct > 1]
    assert "zebulon" not in model.vocabulary.keys


def test_a_corpus_too_small_to_hide_in_gets_no_page_without_text():
    corpus = ccgtool.vectorize(["Zebulon owes money", "Xanthippe paid rent", "Quentin left town"])
    model = ccgtool.fit(corpus)
    assert ccgtool.map(model, corpus).n_documents == 3
    with pytest.raises(CcgError, match="give them away"):
        ccgtool.map(model, corpus, no_text=True)


def test_a_slice_with_a_step(sample, tmp_path):
    corpus = ccgtool.load(sample / "corpus.npz")
    ccgtool.save(corpus.take(slice(None, None, 2)), tmp_path / "half.npz")
    half = ccgtool.load(tmp_path / "half.npz")
    assert np.array_equal(half.counts.dense(), corpus.counts.dense()[::2])
    assert (half.texts, len(corpus.take(slice(5, 2)))) == (corpus.texts[::2], 0)


def test_piped_text_can_be_read_back(ccg, here):
    ids = ["C:\\new\\table", "C:\new\table"]
    ccgtool.vectorize({"id": ids, "text": ["salt pepper"] * 2}, output="c.npz")
    lines = ccg("info", "c.npz", "--documents").out.splitlines()[1:]
    assert [line.split("\t")[0].encode().decode("unicode_escape") for line in lines] == ids


@pytest.mark.parametrize("index", [10**8, -1])
def test_a_matrix_with_false_indices_is_refused(index):
    bad = sparse.csr_matrix(([1, 1], [0, index], [0, 2]), shape=(1, 5))
    fitted = ComponentialCountingGrid().fit(np.ones((3, 5)))
    for call in (
        ComponentialCountingGrid().fit,
        fitted.transform,
        fitted.score,
        ccgtool.fit,
        ccgtool.kernel,
    ):
        with pytest.raises(CcgError, match="indices"):
            call(bad)


ODD = st.sampled_from(
    [
        3.0,
        -1,
        0,
        1,
        2,
        10**20,
        1e-44,
        np.nan,
        np.inf,
        True,
        "x",
        "2x2",
        "",
        [],
        [1, [2]],
        {},
        np.int8(2),
        1j,
    ]
)
CALLS = {
    "fit": "grid window kind ensemble weighting effort alpha beta holdout seed",
    "embed": "steps",
    "kernel": "similarity of weighting top",
    "retrieve": "top similarity query",
    "classify": "folds per_class suggest weighting method seed",
    "topics": "count by top",
    "score": "seed",
}


@st.composite
def matrices(draw):
    values = st.sampled_from(
        [0, 0, 1, 1, 2, 3, 0.5, 1e-44, 1e30, *draw(st.sampled_from([[], [], [-1, np.nan, 1e300]]))]
    )
    dense = np.array(
        draw(st.lists(st.lists(values, min_size=6, max_size=6), max_size=8)), float
    ).reshape(-1, 6)
    matrix = sparse.coo_array(dense).asformat(
        draw(st.sampled_from(["csr", "csc", "coo", "bsr", "lil", "dok", "dia"]))
    )
    for name in ("indices", "indptr", "row", "col", "offsets"):
        array = getattr(matrix, name, None)
        if isinstance(array, np.ndarray) and len(array) and draw(st.integers(0, 4)) == 0:
            array[draw(st.integers(0, len(array) - 1))] = draw(
                st.sampled_from([-1, 0, 5, 7, 10**8])
            )
    return matrix


@pytest.fixture(scope="module")
def tiny():
    return ccgtool.fit(np.eye(6) + 1, 6, 2)


@settings(max_examples=400)
@given(matrices(), st.sampled_from(list(CALLS)), st.data())
def test_any_matrix_and_option_gives_a_result_or_our_error(tiny, matrix, name, data):
    keywords = data.draw(st.dictionaries(st.sampled_from(CALLS[name].split()), ODD, max_size=1))
    with suppress(CcgError):
        if name == "classify":
            matrix = ccgtool.from_counts(matrix, labels=np.arange(matrix.shape[0]) % 2)
            keywords = keywords or {"folds": 2}
        inputs = [tiny, matrix] if name in ("embed", "topics", "score") else [matrix]
        result = getattr(ccgtool, name)(*inputs, **keywords)
        if isinstance(result, Tabular):
            assert "nan" not in repr([row[:3] for row in result.sheet().rows])
        else:
            result.write(stream := io.BytesIO())
            read_stream(io.BytesIO(stream.getvalue()), "the result", list(MADE_BY))


def test_odd_streams_and_numbers_give_no_traceback(shell, here):
    assert (
        "--steps cannot be"
        in shell(f"ccg embed model.npz corpus.npz --steps {'9' * 20}", ".", code=2).err
    )
    assert "Traceback" not in shell("ccg info corpus.npz >&-", ".", code=1).err
    shell("ccg fit corpus.npz -o m.npz >&- 2>&-", ".")
    ccgtool.vectorize(["δρόμος café"] * 2, output="c.npz")
    for encoding in "ascii", "cp1252":
        assert "café" in shell(f"PYTHONIOENCODING={encoding} ccg info c.npz --words", ".").out


def test_no_file_stays_open_for_a_shard(ccg, shell, here):
    ccg("vectorize", "my.csv", "--shard-size", 3, "-o", "shards")
    shell("ulimit -n 64; ccg map model.npz shards && ccg kernel shards -o k.npz", ".")


def test_everything_public_can_be_pickled(here):
    corpus, model, embedding = (
        ccgtool.load(f"{kind}.npz") for kind in ("corpus", "model", "embedding")
    )
    for each in corpus, corpus.take(slice(9)), ccgtool.Corpus.stack([corpus, corpus]):
        assert pickle.loads(pickle.dumps(each)).texts == each.texts
    for each in model, embedding, ccgtool.kernel(embedding), ccgtool.map(model, corpus):
        assert repr(pickle.loads(pickle.dumps(each))) == repr(each)
    for result in (
        ccgtool.topics(model, corpus),
        ccgtool.search(model, corpus, "fry"),
        ccgtool.score(model, corpus),
        ccgtool.retrieve(embedding, top=1),
        ccgtool.tune(corpus, "8x8"),
        ccgtool.classify(embedding, corpus, folds=2),
        ccgtool.classify(corpus, predict=corpus),
    ):
        assert repr(list(pickle.loads(pickle.dumps(result)).sheet().rows)) == repr(
            list(result.sheet().rows)
        )
    assert pickle.loads(pickle.dumps(ccgtool.fit)) is ccgtool.fit


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="No fork here")
def test_a_loaded_corpus_outlives_its_file_and_a_fork(here, table):
    corpus = ccgtool.load("corpus.npz")
    Path("corpus.npz").write_bytes(b"")
    context = multiprocessing.get_context("fork")
    workers = [
        context.Process(target=lambda: os._exit(corpus.texts != table["text"].tolist()))
        for _ in range(3)
    ]
    for worker in workers:
        worker.start()
    assert [worker.join() or worker.exitcode for worker in workers] == [0, 0, 0]


def test_memory_follows_a_container_and_a_worker(tmp_path, monkeypatch):
    (tmp_path / "v2").write_text("max\n")
    (tmp_path / "v1").write_text("5000000\n")
    monkeypatch.setattr("ccgtool.machine._CONTAINER_LIMITS", [tmp_path / "v2", tmp_path / "v1"])
    assert memory_bytes() == 5_000_000
    with as_worker(1_000_000):
        assert (memory_bytes(), thread_count()) == (1_000_000, 1)
