import numpy as np
import pytest
from scipy import sparse
from scipy.io import mmread

from ccgtool.data.files import load


@pytest.fixture
def corpus(ccg, tmp_path):
    (tmp_path / "a.csv").write_text("id,label,text\na,x,salt salt oil\nb,,the\na,y,rice oil\n")
    outcome = ccg("vectorize", tmp_path / "a.csv", "-o", tmp_path / "c.npz")
    assert "Kept 3 documents, 3 words and 5 tokens; 1 row empty." in outcome.err
    assert "Repeated ids: 1 row" in outcome.err and "'a'" in outcome.err
    return tmp_path / "c.npz"


def test_info_lists_words_and_documents(ccg, corpus):
    facts = ccg("info", corpus, "--words", "--documents", "--json").json
    assert (facts["kind"], facts["n_documents"], facts["n_words"]) == ("corpus", 3, 3)
    assert (facts["ids"], facts["labels"]) == (["a", "b", "a"], ["x", "", "y"])
    assert facts["words"] == ["oil", "rice", "salt"]
    assert ccg("info", corpus, "--words").out.splitlines()[1:] == [
        "oil\t2\t2",
        "rice\t1\t1",
        "salt\t1\t2",
    ]
    assert sparse.load_npz(corpus).toarray().tolist() == [[1, 0, 2], [0, 0, 0], [1, 1, 0]]


def test_info_on_the_other_kinds(ccg, sample, tmp_path):
    ccg("kernel", sample / "embedding.npz", "-o", tmp_path / "k.npz")
    model = load(sample / "model.npz")
    paths = [sample / "model.npz", sample / "embedding.npz", tmp_path / "k.npz"]
    facts = [ccg("info", path, "--json").json for path in paths]
    assert [each["kind"] for each in facts] == ["model", "embedding", "kernel"]
    assert {each["n_documents"] for each in facts} == {model.n_documents}
    assert facts[0]["grid"] == facts[1]["grid"] == list(model.torus.grid)
    assert facts[0]["window"] == facts[1]["window"] == list(model.torus.window)
    assert "no documents" in ccg("info", paths[0], "--documents", code=1).err
    assert "no words" in ccg("info", paths[2], "--words", code=1).err


@pytest.mark.parametrize("name", ["counts.mtx", "counts.mtx.gz"])
def test_shards_export_and_come_back(ccg, corpus, name, tmp_path):
    shards, rows, back = tmp_path / "shards", tmp_path / "rows.csv", tmp_path / "back.npz"
    ccg("vectorize", corpus, "--shard-size", 1, "-o", shards)
    assert ccg("info", shards, "--json").json == ccg("info", corpus, "--json").json | {
        "n_shards": 3
    }
    ccg("info", shards, "-o", tmp_path / name)
    ccg("info", shards, "--documents", "-o", rows)
    assert np.array_equal(mmread(tmp_path / name).toarray(), load(corpus).counts.dense())
    ccg(
        "vectorize",
        tmp_path / name,
        "--vocab",
        tmp_path / "counts.vocab.txt",
        "--labels",
        rows,
        "-o",
        back,
    )
    assert load(back).documents == load(corpus).documents
    assert load(back).vocabulary.words == load(corpus).vocabulary.words


def test_like_reports_the_share_of_known_tokens(ccg, corpus, tmp_path):
    (tmp_path / "new.txt").write_text("the oil\nbeans beans beans\n")
    outcome = ccg("vectorize", tmp_path / "new.txt", "--like", corpus, "-o", tmp_path / "n.npz")
    assert "25.0% of the tokens are known" in outcome.err
    assert load(tmp_path / "n.npz").counts.dense().tolist() == [[1, 0, 0], [0, 0, 0]]


@pytest.mark.parametrize(
    "arguments",
    [
        "--where x",
        "--stem elvish",
        "--stop-words elvish",
        "--strip tex",
        "--format pdf",
        "--encoding x",
        "--max-df 0",
        "--min-df nan",
        "--like c.npz --min-df 2",
    ],
)
def test_wrong_calls(ccg, corpus, arguments, monkeypatch):
    monkeypatch.chdir(corpus.parent)
    ccg("vectorize", "a.csv", *arguments.split(), "-o", "new.npz", code=2)
    assert not corpus.with_name("new.npz").exists()


def test_a_pipe_gives_the_bytes_of_a_file_and_loads_nothing_heavy(shell, corpus):
    outcome = shell(
        "gzip < a.csv | python -X importtime -m ccgtool vectorize | cmp - c.npz", corpus.parent
    )
    assert not any(name in outcome.err for name in ("sklearn", "scipy", "numba", "duckdb"))
