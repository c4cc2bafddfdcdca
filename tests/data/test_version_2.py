"""Files of the second format version open whole. They are never to be made again.

They came from the openings of 42 of the sample's recipes, with vectors and two 6x5/2x2 grids.
"""

import json
from pathlib import Path

import numpy as np
import pytest

import ccgtool
from ccgtool.grid.completion import seen_in_training

FOLDER = Path(__file__).with_name("version_2")
FACTS = json.loads((FOLDER / "facts.json").read_text("utf-8"))
VECTORS = np.load(FOLDER / "vectors.npy")


def frozen(name):
    return ccgtool.load(FOLDER / f"{name}.npz")


def test_corpus():
    corpus = frozen("corpus")
    assert corpus.vocabulary.words == FACTS["words"]
    assert corpus.counts.row_sums().tolist() == FACTS["tokens"]
    again = ccgtool.vectorize(FOLDER / "recipes.csv", like=corpus, vectors=VECTORS)
    assert (dict(again.columns), again.documents) == (dict(corpus.columns), corpus.documents)
    np.testing.assert_array_equal(again.counts.dense(), corpus.counts.dense())
    np.testing.assert_array_equal(again.text_hashes, corpus.text_hashes)
    np.testing.assert_allclose(again.vectors.values, corpus.vectors.values, atol=1e-3)


def test_model():
    model, corpus = frozen("model"), frozen("corpus")
    assert (str(model.torus), len(model.grids), len(model.meaning_grids)) == ("6x5/2x2", 2, 2)
    np.testing.assert_allclose(model.pi[2, 3], FACTS["pi"], rtol=1e-5)
    assert model.bundles.sizes.tolist() == FACTS["bundle_sizes"]
    assert model.bundles.phrases.texts == FACTS["phrases"]
    assert ccgtool.topics(model, corpus, 3).main.tolist() == FACTS["topics"]
    assert seen_in_training(model, corpus).all()
    ccgtool.embed(model, corpus).require_same_grid(frozen("embedding"))


def test_a_second_modality():
    model = frozen("onto")
    assert model.pairing.sizes.tolist() == FACTS["pairing_sizes"]
    placed = ccgtool.embed(model, FOLDER / "recipes.csv")
    assert ccgtool.rank_pairs(placed, frozen("embedding")).auc < 10


def test_embedding_and_kernel():
    corpus, embedding, kernel = map(frozen, ("corpus", "embedding", "kernel"))
    assert embedding.documents == kernel.documents == corpus.documents
    np.testing.assert_array_equal(embedding.documents.fingerprints, corpus.text_hashes)
    np.testing.assert_array_equal(embedding.vectors.values, corpus.vectors.values)
    np.testing.assert_allclose(embedding.theta.dense()[7], FACTS["theta"], rtol=1e-6)
    np.testing.assert_allclose(kernel.matrix[7], FACTS["kernel"], rtol=1e-6)


def test_classifier():
    answers = frozen("classifier").label(frozen("corpus").texts, VECTORS)
    assert [answer.label for answer in answers] == FACTS["labels"]
    assert [each.probability for each in answers] == pytest.approx(FACTS["probabilities"], abs=1e-3)
