from dataclasses import replace

import numpy as np
import pytest
from planted import THEMES, random_embedding, themed_rows
from sklearn.metrics import confusion_matrix, f1_score

from ccgtool.data.documents import Documents
from ccgtool.data.embedding import Embedding
from ccgtool.data.rows import Rows
from ccgtool.data.torus import Torus
from ccgtool.errors import CcgError
from ccgtool.keywords import SIMILARITIES
from ccgtool.similarity import graph
from ccgtool.tasks import classify
from ccgtool.tasks.classify import Problem, cross_validate, views
from ccgtool.tasks.classify.calibration import Calibration
from ccgtool.tasks.classify.classes import NO_CLASS, Classes
from ccgtool.tasks.embed import embed
from ccgtool.tasks.fit import fit
from ccgtool.tasks.kernel import kernel
from ccgtool.tasks.vectorize import vectorize

COUNT = 300
LABELS = [THEMES[row % 3] for row in range(COUNT)]


def labelled(source, labels):
    return replace(source, documents=replace(source.documents, labels=list(labels)))


def first_labels(count):
    return LABELS[:count] + [""] * (COUNT - count)


@pytest.fixture(scope="module")
def corpus():
    return labelled(vectorize(row["text"] for row in themed_rows(COUNT)), LABELS)


@pytest.fixture(scope="module")
def model(corpus):
    return fit(corpus, grid=(12, 12), window=(4, 4), ensemble=2)


@pytest.fixture(scope="module")
def embedding(model, corpus):
    return embed(model, corpus)


@pytest.fixture(scope="module")
def blends(corpus, embedding):
    return {
        "corpus": [corpus],
        "embedding": [embedding],
        "both": [embedding, corpus],
        "kernel": [kernel([embedding])],
        "top": [kernel([embedding], top=20)],
        "kernel and corpus": [kernel([embedding]), corpus],
    }


BLENDS = ["corpus", "embedding", "both", "kernel", "top", "kernel and corpus"]


@pytest.mark.parametrize("blend", BLENDS)
@pytest.mark.parametrize("n_classes", [2, 3])
def test_every_kind_of_input_learns_planted_classes(blends, blend, n_classes):
    labels = [label if label in THEMES[:n_classes] else "" for label in LABELS]
    problem = Problem([labelled(source, labels) for source in blends[blend]])
    evaluation = cross_validate(problem, 3)
    assert evaluation.accuracy > 0.95
    assert evaluation.confusion.sum() == 100 * n_classes


@pytest.mark.parametrize("similarity", SIMILARITIES)
def test_every_similarity_learns_through_a_shortened_basis(embedding, similarity, monkeypatch):
    monkeypatch.setattr(views, "RANK", 8)
    problem = Problem([embedding], similarity=similarity)
    assert cross_validate(problem, 2).accuracy > 0.95


def test_intersection_features_estimate_the_intersection():
    usage = np.random.default_rng(0).dirichlet(np.ones(4000), 5).astype("f")
    features = views.intersection_features(usage)
    exact = np.minimum(usage[:, None], usage).sum(axis=2)
    np.testing.assert_allclose(features @ features.T, exact, atol=0.03)


@pytest.mark.parametrize("blend", ["both", "kernel"])
def test_shuffled_labels_give_chance(blends, blend):
    shuffled = np.random.default_rng(0).permutation(LABELS).tolist()
    problem = Problem([labelled(source, shuffled) for source in blends[blend]])
    evaluation = cross_validate(problem, 3)
    assert evaluation.accuracy == pytest.approx(1 / 3, abs=0.08)
    assert np.concatenate([run.probability for run in evaluation.runs]).mean() < 0.45
    few = classify.learning_curve(problem, [20], 3)[0]
    assert few.accuracy == pytest.approx(1 / 3, abs=0.06)


def test_figures_equal_scikit_learns(corpus):
    noisy = [THEMES[0] if row % 7 == 0 else label for row, label in enumerate(LABELS)]
    evaluation = cross_validate(Problem([labelled(corpus, noisy)]), 3)
    truth = np.concatenate([run.truth for run in evaluation.runs])
    predicted = np.concatenate([run.predicted for run in evaluation.runs])
    assert np.array_equal(evaluation.confusion, confusion_matrix(truth, predicted))
    assert evaluation.macro_f1 == pytest.approx(f1_score(truth, predicted, average="macro"))
    assert evaluation.accuracy == pytest.approx((truth == predicted).mean())


def test_unlabelled_rows_make_two_labels_a_class_enough(corpus, embedding):
    # Without texts, the themes' words cannot be known by their beginnings.
    corpus = replace(corpus, columns={}, text_columns=())
    alone = next(classify.predict(Problem(labelled(corpus, first_labels(6))), corpus))
    assert (
        np.mean([answer.label == label for answer, label in zip(alone, LABELS, strict=True)]) < 0.8
    )
    for inputs in [embedding, corpus], [corpus]:
        assert classify.learning_curve(Problem(inputs), [2], 4)[0].accuracy > 0.95


def test_a_draw_is_filled_as_if_the_other_labels_were_not_there(corpus, embedding):
    run = classify.learning_curve(Problem([embedding, corpus]), [1], 1)[0].runs[0]
    hidden = ["" if row in run.rows else label for row, label in enumerate(LABELS)]
    filled = classify.fill(Problem([labelled(embedding, hidden), labelled(corpus, hidden)]))
    assert np.array_equal(filled.codes[run.rows], run.predicted)


def test_predictions_depend_on_neither_the_batch_nor_unlabelled_rows(corpus, embedding):
    both = [labelled(source, first_labels(30)) for source in (embedding, corpus)]

    def last_row(training, new):
        problem = Problem([source.take(training) for source in both])
        return next(classify.predict(problem, [s.take(new) for s in both])).probabilities[-1]

    alone = last_row(slice(30), slice(299, 300))
    np.testing.assert_allclose(last_row(slice(200), slice(200, 300)), alone, atol=1e-5)


def test_a_kernel_predicts_through_a_kernel_against_it(embedding):
    embedding = replace(embedding, documents=replace(embedding.documents, own_ids=True))
    old, new = embedding.take(slice(200)), embedding.take(slice(200, 300))
    across = kernel([new], against=[old.take(np.arange(200)[::-1])])
    found = next(classify.predict(Problem([kernel([old])]), [across]))
    assert np.mean([a.label == b for a, b in zip(found, LABELS[200:], strict=True)]) > 0.95
    with pytest.raises(CcgError, match="against="):
        classify.predict(Problem([kernel([old])]), [kernel([new])])


def test_choosing_picks_the_input_that_knows(embedding):
    noise = replace(random_embedding(COUNT), documents=embedding.documents, name="noise")
    evaluation = cross_validate(Problem([noise, embedding], choose=True), 2)
    assert [run.chosen for run in evaluation.runs] == [embedding.name] * 2


@pytest.mark.parametrize("grid", [(20,), (20, 3), (20, 2, 2)])
def test_the_nearest_neighbour_is_found_the_short_way_round(grid):
    torus = Torus(grid, (1,) * len(grid))

    def at(places, labels):
        theta = np.eye(torus.size)[np.array(places) * (torus.size // 20)]
        documents = Documents.numbered(len(places), labels)
        return Embedding(Rows.of(theta), torus, "grid", documents, "cg")

    problem = Problem([at([0, 15, 15, 15], ["a", "b", "b", "a"])], method="nearest")
    found = next(classify.predict(problem, [at([19, 17, 5, 15], None)]))
    assert [answer.label for answer in found] == ["a", "b", "a", "b"]


def test_labels_as_people_type_them_are_one_class():
    classes = Classes.of(["Sport", "sport ", "sport", "sport", "Café", "cafe\u0301", " ", ""], "x")
    assert classes.names == ["Café", "sport"]
    assert classes.codes.tolist() == [1, 1, 1, 1, 0, 0, NO_CLASS, NO_CLASS]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([""] * COUNT, "no labels"),
        (["one"] * COUNT, "single class, 'one'"),
        (["odd", "odd", *LABELS[2:]], "'odd' has 2. Use folds=2"),
    ],
)
def test_labels_that_cannot_be_learnt_get_a_message(corpus, labels, message):
    with pytest.raises(CcgError, match=message):
        cross_validate(Problem([labelled(corpus, labels)]), 5)


def test_a_rare_class_does_not_stop_the_default_folds(corpus):
    evaluation = cross_validate(Problem([labelled(corpus, ["odd", *LABELS[1:]])]))
    assert evaluation.support.tolist() == [99, 100, 1, 100]


def test_calibration_recovers_the_true_sharpness():
    random = np.random.default_rng(0)
    scores = random.standard_normal((4000, 4))
    codes = (3 * scores + random.gumbel(size=scores.shape)).argmax(axis=1)
    assert Calibration.of(scores, np.eye(4, dtype=bool)[codes]).sharpness == pytest.approx(
        3, rel=0.12
    )


def test_a_graph_built_in_groups_still_links_like_with_like(monkeypatch):
    monkeypatch.setattr(graph, "_GROUP", 64)
    random, cluster = np.random.default_rng(0), np.arange(600) % 6
    points = (np.eye(6)[cluster] + 0.1 * random.standard_normal((600, 6))).astype("f")
    walk = graph.neighbour_graph([(points, 1.0)], points, random).rows.dense()
    rows, columns = np.nonzero(walk > 1e-6)
    assert (rows != columns).all()
    assert (cluster[rows] == cluster[columns]).mean() > 0.98
    np.testing.assert_allclose(walk.sum(axis=1), 1, 1e-5)


@pytest.mark.parametrize("blend", BLENDS)
@pytest.mark.parametrize("known", [0, 6])
def test_suggestions_are_unlabelled_and_varied(blends, blend, known):
    problem = Problem([labelled(source, first_labels(known)) for source in blends[blend]])
    rows = [suggestion.row for suggestion in classify.suggest(problem, 12)]
    assert len(set(rows)) == 12
    assert min(rows) >= known
    assert {LABELS[row] for row in rows} == set(THEMES)


@pytest.mark.parametrize("with_corpus", [True, False])
def test_explanations_name_the_planted_words(corpus, embedding, model, with_corpus):
    codes = Problem([corpus]).classes.codes
    explainer = classify.Explainer.of(Problem([embedding, corpus][: 1 + with_corpus]), model)
    for code, theme in enumerate(THEMES):
        words, regions = explainer.typical(code)
        assert {name for name in THEMES if name in " ".join(words)} == {theme}
        # A model alone cannot tell a theme's words from the filler that shares their cells.
        assert not with_corpus or all(word.startswith(theme) for word in words[:5])
        assert regions and {name for name in THEMES if name in regions[0]} <= {theme}
    reasons = list(explainer.behind([embedding, corpus], codes))
    assert all(
        words.split(",")[0] in text for (words, _), text in zip(reasons, corpus.texts, strict=True)
    )
    assert np.mean([w.startswith(a) for (w, _), a in zip(reasons, LABELS, strict=True)]) > 0.95


@pytest.mark.parametrize(("name", "least"), [("news-same", 0.78), ("news-similar", 0.81)])
def test_ten_labels_a_class_on_newsgroups(ccg, public_data, tmp_path, name, least):
    corpus, model, embedding = (tmp_path / f"{stem}.npz" for stem in "cme")
    ccg("vectorize", public_data / f"{name}.jsonl.gz", "-o", corpus)
    ccg("fit", corpus, "--ensemble", 2, "-o", model)
    ccg("embed", model, corpus, "-o", embedding)
    assert ccg("classify", embedding, corpus, "--per-class", 10, "--json").json["accuracy"] > least
