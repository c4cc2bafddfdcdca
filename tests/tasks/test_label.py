"""Saved classifiers, several labels a row, descriptions, totals, audits and honest measurement."""

import csv
import io
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from planted import THEMES
from sklearn.metrics import f1_score
from sklearn.svm import LinearSVC

import ccgtool
from ccgtool import CcgError
from ccgtool.data.classifier import Mistakes
from ccgtool.data.rows import Rows
from ccgtool.tasks.classify import linear
from ccgtool.tasks.classify.classes import Classes
from ccgtool.tasks.classify.totals import shares_of, votes

CASES = Path(__file__).parent.parent / "cases"
WORDS = [
    "".join(word) for word in np.random.default_rng(0).choice(list("bcdfgklmnprstvz"), (200, 6))
]


def text_of(themes, random):
    """Five of each theme's forty words, and three of the eighty common ones."""
    own = [WORDS[40 * theme + word] for theme in themes for word in random.integers(40, size=5)]
    return " ".join(own + [WORDS[word] for word in random.integers(120, 200, 3)])


def table(codes, labelled=None, seed=0):
    random = np.random.default_rng(seed)
    labels = [
        THEMES[code] if labelled is None or row < labelled else "" for row, code in enumerate(codes)
    ]
    return {"text": [text_of([code], random) for code in codes], "label": labels}


def written(columns, path):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])
    return path


def rows_of(path):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))


CODES = np.arange(300) % 3
NEW = table(CODES, seed=1)


@pytest.fixture(scope="module")
def saved(ccg, tmp_path_factory):
    """A classifier from two labels a class."""
    folder = tmp_path_factory.mktemp("saved")
    sheet = {"body": (own := table(CODES, 6))["text"], "theme": own["label"]}
    corpus, model, embedding, classifier = (folder / f"{name}.npz" for name in "cmek")
    ccg(
        "vectorize",
        written(sheet, folder / "in.csv"),
        "--text",
        "body",
        "--label",
        "theme",
        "-o",
        corpus,
    )
    ccg("fit", corpus, "-o", model)
    ccg("embed", model, corpus, "-o", embedding)
    ccg("classify", embedding, corpus, "--model", model, "--save", classifier)
    return classifier


def test_the_machine_is_liblinears(monkeypatch):
    monkeypatch.setattr(linear, "_TOLERANCE", 1e-4)
    monkeypatch.setattr(linear, "_MOST_PASSES", 500)
    random = np.random.default_rng(0)
    points = (random.random((150, 9)) * (random.random((150, 9)) < 0.6)).astype("f")
    codes = random.integers(11, size=150)
    features = linear.Features.of([Rows.of(points[:, :4]), points[:, 4:]], [1, 1])
    ours = features.scores(features.fitted(np.eye(11, dtype=bool)[codes]), 11)
    theirs = LinearSVC(intercept_scaling=linear.OFFSET, tol=1e-6).fit(points, codes)
    np.testing.assert_allclose(ours, theirs.decision_function(points), atol=0.01)


def test_a_saved_classifier_keeps_what_unlabelled_rows_taught(saved):
    answers = ccgtool.load(saved).label(NEW["text"])
    assert np.mean([a.label == b for a, b in zip(answers, NEW["label"], strict=True)]) > 0.97


def test_a_lone_word_claims_less_than_a_whole_text(saved):
    classifier = ccgtool.load(saved)
    for word in classifier.label(WORDS[:40]):
        assert (word.label, word.probability < 0.6) == (THEMES[0], True)
    assert np.median([each.probability for each in classifier.label(NEW["text"])]) > 0.7


@pytest.mark.parametrize("stem", [None, "en"])
@pytest.mark.parametrize("reply", ["no", "Nothing", "not really", "n/a"])
def test_a_bare_reply_gets_the_label_that_its_copies_have(reply, stem):
    columns = table(CODES, 60)
    columns["text"] += [reply] * 8
    columns["label"] += ["none"] * 2 + [""] * 6
    problem = ccgtool.Problem(ccgtool.vectorize(columns, stem=stem))
    for answer in list(ccgtool.fill(problem))[-1], *ccgtool.train(problem).label(reply):
        assert (answer.label, answer.probability > 0.6) == ("none", True)


def test_copies_of_a_text_that_teaches_nothing_get_no_label():
    columns = table(CODES, 60)
    columns["text"] += ["0612345678"] * 8
    columns["label"] += [""] * 8
    assert list(ccgtool.fill(ccgtool.Problem(ccgtool.vectorize(columns))))[-1].status == "unplaced"


def test_it_holds_no_word(saved):
    content = saved.read_bytes()
    assert not any(word.encode() in content for word in WORDS)
    assert np.load(saved, allow_pickle=False)["weights"].shape[1] == 3


def test_a_text_gets_one_answer_alone_in_a_batch_and_across_threads(saved):
    classifier = pickle.loads(pickle.dumps(ccgtool.load(saved)))
    together = [answer[1:] for answer in classifier.label(NEW["text"][:40])]
    with ThreadPoolExecutor(4) as pool:
        alone = [answers[0][1:] for answers in pool.map(classifier.label, NEW["text"][:40])]
    assert alone == together
    assert not len(classifier.label([]))


def test_a_text_unlike_anything_seen_gets_a_low_probability():
    classifier = ccgtool.train(ccgtool.Problem(ccgtool.vectorize(table([0] * 180 + [1] * 20))))
    odd = f"quarterly hedgehog insurance premiums astonish {WORDS[150]}"
    usual, strange, unknown = classifier.label([NEW["text"][0], odd, "hedgehog"])
    assert usual.probability > 0.9 > 0.6 > strange.probability
    assert (unknown.label, unknown.status) == (None, "unplaced")


def test_label_returns_the_users_rows_and_compares_them(ccg, saved, tmp_path):
    sheet = {"who": ["=1+1", *"ab" * 149, "b"], "body": NEW["text"], "team": NEW["label"]}
    source, output = written(sheet, tmp_path / "new.csv"), tmp_path / "out.csv"
    for _ in range(2):
        assert "Estimated shares" in ccg("label", saved, source, "-o", output).err
    rows = rows_of(output)
    assert [row["body"] for row in rows] == NEW["text"]
    assert rows[0]["who"] == "'=1+1"
    assert np.mean([row["label"] == row["team"] for row in rows]) > 0.97
    report = ccg("label", saved, source, "--by", "team", "--json", "-o", tmp_path / "r.xlsx").json
    assert {
        (each["label"], each["group"]) for each in report["findings"] if each["kind"] == "more"
    } == {(theme, theme) for theme in THEMES}
    assert all(low <= 1 / 3 <= high for _, low, high in report["shares"].values())
    ccg("label", saved, source, "-o", source, code=2)
    assert ccg("info", saved, "--json").json["classes"] == list(THEMES)


def test_counts_and_vectors_can_be_saved_too(tmp_path):
    vectors = np.eye(3)[CODES] + 0.1 * np.random.default_rng(0).standard_normal((300, 3))
    counts = ccgtool.from_counts(vectors.clip(0), labels=NEW["label"])
    for corpus in counts, ccgtool.vectorize({"label": NEW["label"]}, vectors=vectors):
        ccgtool.save(corpus, tmp_path / "new.npz")
        ccgtool.classify(corpus, save=tmp_path / "saved.npz")
        [answers] = ccgtool.label(tmp_path / "saved.npz", tmp_path / "new.npz")
        assert [answer.label for answer in answers] == NEW["label"]


def test_a_damaged_classifier_is_refused(saved, tmp_path):
    arrays = dict(np.load(saved))
    np.savez(tmp_path / "bad.npz", **arrays | {"weights": arrays["weights"][1:]})
    with pytest.raises(CcgError, match="damaged"):
        ccgtool.load(tmp_path / "bad.npz")


@pytest.fixture(scope="module")
def several():
    random = np.random.default_rng(0)
    sets = [sorted(random.choice(3, random.integers(1, 3), replace=False)) for _ in range(300)]
    labels = [";".join(THEMES[code] for code in codes) for codes in sets]
    return {"text": [text_of(codes, random) for codes in sets], "label": labels}


def test_several_labels_are_measured_filled_suggested_and_saved(several, tmp_path):
    evaluation = ccgtool.classify(ccgtool.vectorize(several), multi=";", folds=3)
    members, guesses = (evaluation.arrays()[name] for name in ("truth", "predicted"))
    assert evaluation.micro_f1 == pytest.approx(f1_score(members, guesses, average="micro"))
    assert evaluation.micro_f1 > 0.95
    corpus = ccgtool.vectorize(several | {"label": several["label"][:100] + [""] * 200})
    filled = ccgtool.classify(corpus, multi=";", fill=True, save=tmp_path / "saved.npz")
    for answers in filled, ccgtool.load(tmp_path / "saved.npz").label(several["text"]):
        assert np.mean([a.label == b for a, b in zip(answers, several["label"], strict=True)]) > 0.9
    truth = np.mean(["fruit" in label for label in several["label"]])
    assert filled.shares["fruit"].low <= truth <= filled.shares["fruit"].high
    assert min(each.row for each in ccgtool.classify(corpus, multi=";", suggest=5)) >= 100
    assert ccgtool.classify(corpus, multi=";", per_class=10, repeats=1)[0].micro_f1 > 0.8


def test_lists_of_labels_are_never_taken_as_classes(ccg, tmp_path):
    ccg("vectorize", CASES / "results" / "multilabel.csv", "-o", corpus := tmp_path / "c.npz")
    assert "--multi" in ccg("classify", corpus, code=1).err
    assert ccg("classify", corpus, "--multi", ";", "--json").json["micro_f1"] > 0.9
    assert "micro_f1" not in ccg("classify", corpus, "--multi", "none", "--json").json


@pytest.mark.parametrize("labels", [["a", "b", "a, b"], ["a|b", "b|c"], ["a", "B", "b / a"]])
def test_other_lists_are_noticed_too(labels):
    with pytest.raises(CcgError, match="list of other labels"):
        Classes.of(labels, "x")


@pytest.mark.parametrize(
    "labels", [["Sci/Tech", "World"], ["pay|fee", "pay|refund", "pay"], ["R&D", "D"]]
)
def test_names_with_a_separator_in_them_are_classes(labels):
    assert Classes.of(labels, "x").names == sorted(labels)


def test_descriptions_label_a_corpus_that_has_no_labels(ccg, tmp_path):
    ccgtool.save(ccgtool.vectorize(NEW["text"]), tmp_path / "c.npz")
    keywords = [", ".join(WORDS[40 * code : 40 * code + 2]) for code in range(3)]
    codebook = written({"Label": THEMES, "Description": keywords}, tmp_path / "codebook.csv")
    report = ccg("classify", tmp_path / "c.npz", "--codebook", codebook, "--json").json
    assert (
        np.mean([a["label"] == b for a, b in zip(report["predictions"], NEW["label"], strict=True)])
        > 0.97
    )
    assert report["shares"]["fruit"][1:] == [0, 1]


def test_descriptions_and_labels_work_together():
    labels = [
        label.upper() if row < 9 and label != "sport" else ""
        for row, label in enumerate(NEW["label"])
    ]
    filled = ccgtool.classify(
        ccgtool.vectorize(NEW | {"label": labels}), codebook={"sport": WORDS[80], "fruit": ""}
    )
    assert np.mean([a.label.lower() == b for a, b in zip(filled, NEW["label"], strict=True)]) > 0.97


def test_totals_allow_for_mistakes_and_for_evenly_picked_labels():
    random, truth = np.random.default_rng(0), np.array([0.6, 0.25, 0.1, 0.04, 0.01])

    def said(codes):
        odds = np.exp(1.5 * (1.5 * np.eye(5)[codes] + random.standard_normal((len(codes), 5))))
        return odds / odds.sum(axis=1, keepdims=True)

    errors, plain, held = [], [], []
    for _ in range(60):
        codes, labelled = random.choice(5, 2000, p=truth), np.arange(150) % 5
        found, actual = said(codes), np.bincount(codes, minlength=5) / 2000
        mistakes = Mistakes(said(labelled), np.eye(5, dtype=bool)[labelled])
        estimate, low, high = np.transpose(
            shares_of(votes(found, False).sum(axis=0), 2000, np.zeros(5), 0, mistakes, False)
        )
        errors.append(np.abs(estimate - actual).sum())
        plain.append(np.abs(np.bincount(found.argmax(axis=1)) / 2000 - actual).sum())
        held.append((low <= actual) & (actual <= high))
    assert np.mean(errors) < 0.8 * np.mean(plain)
    assert np.mean(held) > 0.8


def test_more_labels_as_suggested_narrow_the_totals():
    def width(labels):
        corpus = ccgtool.vectorize(NEW | {"label": labels})
        return corpus, sum(
            high - low for _, low, high in ccgtool.classify(corpus, fill=True).shares.values()
        )

    labels = NEW["label"][:6] + [""] * 294
    corpus, before = width(labels)
    for each in ccgtool.classify(corpus, suggest=30):
        labels[each.row] = NEW["label"][each.row]
    assert width(labels)[1] < before / 2


def test_an_audit_finds_planted_mistakes(ccg, tmp_path):
    labels = [THEMES[(code + (row % 50 == 7)) % 3] for row, code in enumerate(CODES)]
    ccgtool.save(
        ccgtool.vectorize(NEW | {"label": labels, "was": NEW["label"]}), tmp_path / "c.npz"
    )
    for job in "--audit", "--folds=3":
        ccg("classify", tmp_path / "c.npz", job, "-o", tmp_path / "rows.csv")
        rows = [row for row in rows_of(tmp_path / "rows.csv") if int(row["id"]) % 50 == 8]
        assert [row.get("proposed") or row["predicted"] for row in rows] == [
            row["was"] for row in rows
        ]
        assert len(rows) == 6
    first = ccgtool.classify(tmp_path / "c.npz", audit=True)[:6]
    assert sorted(each.row for each in first) == list(range(7, 300, 50))


@pytest.fixture(scope="module")
def repeated():
    labels = np.random.default_rng(0).choice(["heads", "tails"], 300).tolist()
    return {"text": NEW["text"] * 2, "label": labels * 2, "part": ["train"] * 400 + ["test"] * 200}


def test_copies_stay_on_one_side_of_every_measurement(repeated, notes):
    corpus = ccgtool.vectorize(repeated)
    embedding = ccgtool.embed(ccgtool.fit(corpus), corpus)
    for inputs in [corpus], [embedding, corpus], [ccgtool.kernel(corpus)]:
        assert ccgtool.classify(inputs, folds=5).accuracy == pytest.approx(0.5, abs=0.08)
    assert ccgtool.classify(corpus, per_class=100, repeats=3)[0].accuracy == pytest.approx(
        0.5, abs=0.08
    )
    assert ccgtool.classify(corpus, folds=5, plain_folds=True).accuracy > 0.7
    [answers] = ccgtool.classify(corpus, predict=ccgtool.vectorize(table(CODES, seed=2)["text"]))
    assert np.mean([answer.probability for answer in answers]) < 0.6
    ccgtool.classify(corpus, split="part")
    assert "200 test rows have a copy" in notes.text


@pytest.mark.parametrize("count", [1, 2])
def test_one_or_two_random_labels_claim_little(count):
    means = []
    for seed in range(6):
        labels = np.random.default_rng(seed).permutation(
            ["a", "b"] * count + [""] * (300 - 2 * count)
        )
        filled = ccgtool.classify(ccgtool.vectorize(NEW | {"label": labels}), fill=True)
        means.append(np.nanmean(filled.probabilities.max(axis=1)))
    assert np.mean(means) < 0.62


def test_rare_classes_stop_neither_classify_nor_tune(ccg, tmp_path):
    ccg("vectorize", CASES / "results" / "rare-classes.csv", "-o", corpus := tmp_path / "c.npz")
    assert "fewer members" in ccg("classify", corpus).err
    ccg("tune", corpus, "--use-labels", "--grid", "6x6,8x8")


def test_negation_is_seen():
    foods = ["soup", "tea", "cake", "rice", "fish", "pie", "stew", "salad", "bread", "wine"]
    sheet = {
        "text": [f"the {food} was {no}good" for food in foods for no in ("", "not ")],
        "label": ["yes", "no"] * 10,
    }
    assert ccgtool.classify(ccgtool.vectorize(sheet), folds=5).accuracy == 1


def test_guarded_ids_of_a_saved_sheet_still_join(ccg, tmp_path):
    ids = [f"@user{row}" for row in range(300)]
    source = written({"id": ids, "text": NEW["text"]}, tmp_path / "in.csv")
    ccg("vectorize", source, "-o", corpus := tmp_path / "c.npz")
    ccg("fit", corpus, "-o", model := tmp_path / "m.npz")
    ccg("topics", model, corpus, "-o", sheet := tmp_path / "sheet.csv")
    assert rows_of(sheet)[0]["id"] == "'@user0"
    joined = ccgtool.vectorize(source, labels=sheet, label="topic")
    assert joined.documents.labels == [row["topic"] for row in rows_of(sheet)]
