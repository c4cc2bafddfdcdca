"""Files of the first format version open whole. They are never to be made again.

They came from twelve of the sample's recipes, with two 6x5/2x2 grids.
"""

import csv
import json
from pathlib import Path

import numpy as np

from ccgtool.data.files import load
from ccgtool.data.torus import Torus
from ccgtool.grid.batches import row_hashes
from ccgtool.grid.completion import seen_in_training
from ccgtool.tasks.embed import embed
from ccgtool.tasks.vectorize import vectorize

FOLDER = Path(__file__).with_name("version_1")
FACTS = json.loads((FOLDER / "facts.json").read_text("utf-8"))


def table():
    with (FOLDER / "recipes.csv").open(encoding="utf-8", newline="") as lines:
        return {name: cells for name, *cells in zip(*csv.reader(lines), strict=True)}


def test_corpus():
    corpus, columns = load(FOLDER / "corpus.npz"), table()
    assert dict(corpus.columns) == columns
    assert (corpus.documents.ids, corpus.documents.labels) == (columns["id"], columns["cuisine"])
    assert corpus.vocabulary.words == FACTS["words"]
    assert corpus.counts.row_sums().tolist() == FACTS["tokens"]
    again = vectorize(columns["text"], like=corpus.vocabulary)
    np.testing.assert_array_equal(again.counts.dense(), corpus.counts.dense())


def test_model():
    model, corpus = load(FOLDER / "model.npz"), load(FOLDER / "corpus.npz")
    assert (model.torus, len(model.grids), model.kind) == (Torus((6, 5), (2, 2)), 2, "ccg")
    assert model.vocabulary.words == FACTS["words"]
    np.testing.assert_allclose(model.pi[2, 3], FACTS["pi"], rtol=1e-5)
    np.testing.assert_allclose(model.idf, FACTS["idf"], rtol=1e-6)
    assert np.isin(row_hashes(corpus.counts, model.vocabulary), model.row_hashes).all()
    assert seen_in_training(model, vectorize(table()["text"], like=model.vocabulary)).all()
    embed(model, corpus).require_same_grid(load(FOLDER / "embedding.npz"))


def test_embedding_and_kernel():
    embedding, kernel = load(FOLDER / "embedding.npz"), load(FOLDER / "kernel.npz")
    assert embedding.documents.ids == kernel.documents.ids == table()["id"]
    assert embedding.documents.labels == kernel.documents.labels == table()["cuisine"]
    np.testing.assert_allclose(embedding.theta.dense()[7], FACTS["theta"], rtol=1e-6)
    np.testing.assert_allclose(kernel.matrix[7], FACTS["kernel"], rtol=1e-6)
