"""Vectors from an encoder or from the user, through every command."""

import pickle
import shutil
import socket
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import numpy as np
import pytest
from huggingface_hub import errors, hf_hub_download
from planted import themed_rows
from sklearn.metrics import normalized_mutual_info_score

import ccgtool
from ccgtool import CcgError
from ccgtool.counting import encoder as encoders
from ccgtool.data.vectors import cosines, directions

COUNT = 240
CLASSES = np.arange(COUNT) % 4
LABELS = [f"class {code}" for code in CLASSES]
TICKETS = {
    "card": [
        "My {} card has not arrived",
        "Still waiting for the {} card in the post",
        "When will my {} card be delivered?",
        "The {} card never came",
    ],
    "refund": [
        "I want my money back for the {} order",
        "Please refund the {} purchase",
        "Can I return the {} item and be repaid?",
        "How do I get a refund on my {} order?",
    ],
    "login": [
        "I forgot the password of my {} account",
        "Cannot sign in to the {} app",
        "The {} login does not work",
        "Locked out of my {} profile",
    ],
}
FILLERS = ["new", "old", "second", "first", "joint", "business", "main", "other", "latest", "own"]


def planted_vectors(seed=0, width=24):
    centres = np.random.default_rng(0).standard_normal((4, width))
    return 3 + centres[CLASSES] + 0.4 * np.random.default_rng(seed).standard_normal((COUNT, width))


def noise_texts():
    words = [a + b + "word" for a in "abcdef" for b in "abcdef"]
    return [" ".join(row) for row in np.random.default_rng(0).choice(words, (COUNT, 4))]


@pytest.fixture(scope="module", params=["beside noise", "alone"])
def described(request):
    table = {"label": LABELS} | ({"text": noise_texts()} if request.param != "alone" else {})
    corpus = ccgtool.vectorize(table, vectors=planted_vectors())
    model = ccgtool.fit(corpus)
    return corpus, model, ccgtool.embed(model, corpus)


def test_vectors_give_topics_neighbours_and_labels(described):
    corpus, model, embedding = described
    topics = ccgtool.topics(model, corpus, 4)
    assert normalized_mutual_info_score(CLASSES, topics.main) > 0.95
    assert len({topic.name for topic in topics} - {""}) == 4
    for side in corpus, embedding:
        matches = list(ccgtool.retrieve(side, top=3))
        assert np.mean([match.label == LABELS[int(match.query) - 1] for match in matches]) > 0.95
        nearest = (ccgtool.kernel(side).matrix - 9 * np.eye(COUNT)).argmax(axis=1)
        assert (CLASSES[nearest] == CLASSES).mean() > 0.95


def test_the_grid_itself_learns_from_meaning(described):
    theta = described[2].theta.dense()
    nearest = (theta @ theta.T - 9 * np.eye(COUNT)).argmax(axis=1)
    assert (CLASSES[nearest] == CLASSES).mean() > 0.95


def test_meaning_words_never_show_as_words(described):
    corpus, model, _ = described
    assert list(model.vocabulary) == list(corpus.vocabulary)
    assert model.pi.shape[-1] == len(corpus.vocabulary)
    if len(corpus.vocabulary):
        assert np.allclose(model.pi.sum(axis=-1), 1, atol=1e-4)
        assert ccgtool.score(model, corpus).diversity > 0
    else:
        with pytest.raises(CcgError, match="vectors alone"):
            ccgtool.score(model, corpus)


def test_every_file_keeps_its_meaning_and_every_command_runs(described, ccg, tmp_path):
    corpus, model, embedding = (tmp_path / f"{name}.npz" for name in "cme")
    for each, path in zip(described, (corpus, model, embedding), strict=True):
        ccgtool.save(each, path)
        assert ccg("info", path, "--json").json["meaning"].startswith("your own vectors of 24")
    assert np.array_equal(ccgtool.embed(model, corpus).theta.data, described[2].theta.data)
    ccg("topics", model, corpus, "--by", "label", "--split", "1", "-o", tmp_path / "topics.csv")
    ccg("map", model, corpus, "-o", tmp_path / "map.html")
    ccg("map", model, corpus, "-o", tmp_path / "map.svg")
    ccg("fit", corpus, "--holdout", "0.2", "--ensemble", "2", "-o", tmp_path / "held.npz")
    ccg("fit", corpus, "--onto", embedding, "-o", tmp_path / "onto.npz")
    ccg("tune", corpus, "--use-labels", "--grid", "6x6,8x8")
    ccg("search", model, corpus, "aaword", code=0 if len(described[0].vocabulary) else 1)


def test_a_document_is_placed_alike_alone_and_on_any_threads(described):
    corpus, model, embedding = described
    whole = ccgtool.topics(model, corpus, 4).assigned
    with ccgtool.limit_threads(1):
        for row in 0, 77:
            alone = corpus.take(slice(row, row + 1))
            theta = ccgtool.embed(model, alone).theta
            assert np.array_equal(theta.dense()[0], embedding.theta.dense()[row])
            shares = ccgtool.topics(model, alone, 4).assigned.shares
            assert np.allclose(shares.dense()[0], whole.shares.dense()[row], atol=1e-6)


def test_cosines_are_the_same_to_the_bit_in_any_batch():
    rows = directions(np.random.default_rng(0).standard_normal((300, 384)))
    assert np.array_equal(cosines(rows, rows)[7], cosines(rows[7:8], rows)[0])
    assert np.allclose(cosines(rows, rows), rows @ rows.T, atol=2e-3)


def test_init_keeps_the_meaning_words_and_the_topics(described):
    corpus, model, _ = described
    table = {"label": LABELS} | ({"text": noise_texts()[::-1]} if corpus.texts else {})
    table |= {"text": [f"{text} fresh" for text in table["text"]]} if corpus.texts else {}
    more = ccgtool.vectorize(table, vectors=planted_vectors(1))
    continued = ccgtool.fit(more, init=model)
    assert continued.n_documents == 2 * COUNT
    assert continued.meaning.identity == model.meaning.identity
    before, after = (ccgtool.topics(each, corpus, 4).main for each in (model, continued))
    assert np.array_equal(before, after)


def test_shards_get_their_own_rows(tmp_path):
    table = {"text": noise_texts()}
    whole = ccgtool.vectorize(table, vectors=planted_vectors())
    shards = ccgtool.vectorize(
        table, vectors=planted_vectors(), shard_size=70, output=tmp_path / "s"
    )
    assert np.array_equal(shards.whole().vectors.values, whole.vectors.values)
    main = ccgtool.topics(ccgtool.fit(shards), shards, 4).main
    assert normalized_mutual_info_score(CLASSES, main) > 0.95


def with_row(value):
    vectors = planted_vectors()
    vectors[4] = value
    return vectors


@pytest.mark.parametrize(
    ("vectors", "message"),
    [
        (planted_vectors()[1:], "239 rows, and there are at least 240 documents"),
        (np.vstack([planted_vectors()] * 2), "480 rows, and there are 240 documents"),
        (with_row(np.nan), "Row 5 .* holds NaN"),
        (with_row(np.inf), "Row 5 .* holds NaN or infinity"),
        (np.zeros((COUNT, 3)), "only zeros"),
        (np.ones(COUNT), "one row of 2 to"),
        (np.full((COUNT, 3), "a"), "one row of 2 to"),
        (np.full((COUNT, 3), None), "Cannot read"),
    ],
)
def test_unsuitable_vectors_are_refused(vectors, message, tmp_path):
    np.save(tmp_path / "mine.npy", vectors)
    with pytest.raises(CcgError, match=message):
        ccgtool.vectorize(noise_texts(), vectors=tmp_path / "mine.npy")


def test_a_row_of_zeros_is_reported_and_placed_by_its_words(notes):
    corpus = ccgtool.vectorize(noise_texts(), vectors=with_row(-0.0))
    assert "1 row of zeros" in notes.text
    assert ccgtool.embed(ccgtool.fit(corpus), corpus).placed.all()


def test_a_row_with_no_vector_gets_the_topic_of_its_words():
    texts = [" ".join(f"{letter}{word}" for word in FILLERS[:3]) for letter in "abcd"]
    texts = [f"{texts[code]} {noise}" for code, noise in zip(CLASSES, noise_texts(), strict=True)]
    corpus = ccgtool.vectorize(texts, vectors=planted_vectors() * (np.arange(COUNT) > 7)[:, None])
    model = ccgtool.fit(corpus)
    assert model.meaning.lead > 1.5
    main = ccgtool.topics(model, corpus, 4).main
    assert main[:8].tolist() == main[8:16].tolist()
    assert main.min() == 0


def test_the_command_needs_no_input_beside_vectors(shell, tmp_path):
    np.save(tmp_path / "mine.npy", planted_vectors() * 1e200)
    shell("ccg vectorize --vectors mine.npy -o corpus.npz", tmp_path)
    assert ccgtool.load(tmp_path / "corpus.npz").placed.sum() == COUNT


def test_other_vectors_or_none_are_refused(described):
    _, model, _ = described
    other = ccgtool.vectorize(noise_texts(), vectors=planted_vectors(width=12))
    for corpus, found in (
        (other, "of 12 numbers"),
        (ccgtool.vectorize(noise_texts()), "words alone"),
    ):
        with pytest.raises(CcgError, match=f"vectors of 24 numbers, and .*{found}"):
            ccgtool.embed(model, corpus)


def test_any_object_with_encode_serves_and_sees_each_text_once():
    class Letters:
        def __init__(self):
            self.seen = []

        def encode(self, texts):
            self.seen += texts
            return [[text.count(letter) for letter in "abcdef"] for text in texts]

    letters = Letters()
    corpus = ccgtool.vectorize(["aab face", "ccc deed", "aab face", " "], meaning=letters)
    assert letters.seen.count("aab face") == 1
    assert corpus.vectors.filled.tolist() == [True, True, True, False]


def test_short_texts_are_told_of_meaning(notes):
    ccgtool.vectorize(noise_texts())
    assert "meaning" in notes.text


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(encoders, "find_spec", lambda name: None)
    with pytest.raises(CcgError, match=r"ccgtool\[meaning\]"):
        ccgtool.vectorize(noise_texts(), meaning="english")


def test_a_hub_out_of_reach_is_named(shell, tmp_path, sample_csv):
    line = (
        f"HF_HUB_OFFLINE=1 HF_HUB_CACHE=. ccg vectorize '{sample_csv}' --meaning english -o c.npz"
    )
    assert "Cannot download" in shell(line, tmp_path, code=1).err


def test_a_folder_that_is_no_encoder_is_named(tmp_path):
    with pytest.raises(CcgError, match=r"lacks tokenizer\.json"):
        ccgtool.vectorize(noise_texts(), meaning=tmp_path)
    for name in "tokenizer.json", "model.onnx":
        (tmp_path / name).write_text("not this")
    with pytest.raises(CcgError, match="does not run"):
        ccgtool.vectorize(noise_texts(), meaning=tmp_path)


@pytest.fixture(scope="module")
def english():
    try:
        hf_hub_download(encoders.SHORT_NAMES["english"], "tokenizer.json")
    except (OSError, errors.HfHubHTTPError):
        pytest.skip("the Hugging Face hub is out of reach")
    return encoders.encoder_named("english")


def test_a_mirror_may_answer_for_a_missing_file_with_a_bare_404(english, shell, tmp_path):
    class Mirror(SimpleHTTPRequestHandler):
        def translate_path(self, path):
            return str(english._folder / path.partition("/resolve/main/")[2])

        def end_headers(self):
            self.send_header("ETag", str(abs(hash(self.path))))
            self.send_header("X-Repo-Commit", "a" * 40)
            super().end_headers()

    (tmp_path / "texts.txt").write_text("lost card\nnew card\n")
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        Thread(target=server.serve_forever).start()
        settings = f"HF_ENDPOINT=http://127.0.0.1:{server.server_port} HF_HUB_CACHE=hub"
        try:
            line = "ccg vectorize texts.txt --meaning english -o c.npz"
            shell(f"{settings} XDG_CACHE_HOME=cache {line}", tmp_path)
        finally:
            server.shutdown()
    assert ccgtool.load(tmp_path / "c.npz").vectors.filled.all()


@pytest.fixture(scope="module")
def tickets(english):
    rows = [
        (k, form.format(word)) for k, forms in TICKETS.items() for form in forms for word in FILLERS
    ]
    corpus = ccgtool.vectorize(
        dict(zip(["label", "text"], zip(*rows, strict=True), strict=True)), meaning="english"
    )
    return corpus, ccgtool.fit(corpus)


def test_paraphrases_are_found_with_no_network(tickets, monkeypatch):
    monkeypatch.setattr(socket, "socket", None)
    corpus, model = tickets
    query = "reimbursement wanted"
    embedding = ccgtool.embed(model, corpus)
    for matches in (
        ccgtool.retrieve(corpus, query=query),
        ccgtool.retrieve(embedding, query=query, model=model),
    ):
        assert next(matches).label == "refund"
    topics = ccgtool.topics(model, corpus, 3).main
    assert normalized_mutual_info_score(corpus.documents.labels, topics) > 0.999
    assert (
        ccgtool.topics(model, [query], 3).main[0] == topics[corpus.documents.labels.index("refund")]
    )


def test_rows_that_say_nothing_or_something_else_get_no_topic(tickets, notes):
    blanks, others = ["-", " N/A ", "..."], ["no", "ok", "thanks", "She plays the violin well"]
    assert ccgtool.topics(tickets[1], blanks + others, 3).main.tolist() == [-1] * 7
    assert "3 rows empty" in notes.text
    assert "4 documents with no topic" in notes.text
    assert (ccgtool.topics(*tickets[::-1], 3).main >= 0).all()


def test_a_text_has_one_vector_however_it_arrives(tickets):
    corpus, model = tickets
    with ccgtool.limit_threads(1):
        alone = ccgtool.vectorize(corpus.texts[5:6], like=model)
    assert np.array_equal(alone.vectors.values[0], corpus.vectors.values[5])
    from_words = ccgtool.embed(model, ccgtool.vectorize(corpus.texts))
    assert np.array_equal(from_words.theta.data, ccgtool.embed(model, corpus).theta.data)


def test_the_end_of_a_long_text_counts(english):
    opening = "Dear all, I hope that this finds you well. " * 20
    sport, food = (
        opening + tail * 60
        for tail in ("The striker scored a goal. ", "Fry the onions in butter. ")
    )
    vectors = directions(np.array(list(map(english.vector, [sport, food, "football match"]))))
    assert vectors[0] @ vectors[2] > vectors[1] @ vectors[2] + 0.1
    assert np.array_equal(pickle.loads(pickle.dumps(english)).vector(food), english.vector(food))


def test_a_folder_serves_and_other_weights_are_refused(english, tickets, tmp_path, monkeypatch):
    monkeypatch.setattr(encoders, "_signpost", lambda origin: tmp_path / "seen" / origin.weights)
    folder = shutil.copytree(
        english._folder, tmp_path / "mine", ignore=shutil.ignore_patterns("model.onnx")
    )
    _, model = tickets
    assert len(ccgtool.vectorize(["lost card"], like=model, meaning=folder)) == 1
    with (folder / "tokenizer.json").open("a") as file:
        file.write("\n")
    with pytest.raises(CcgError, match=r"was made with the encoder Xenova.*the encoder mine"):
        ccgtool.vectorize(["lost card"], like=model, meaning=folder)
    corpus = ccgtool.vectorize(["lost card", "new card"], meaning=folder)
    assert ccgtool.vectorize(["old card"], like=corpus).vectors.filled.all()
    shutil.rmtree(folder)
    with pytest.raises(CcgError, match="not on this machine"):
        ccgtool.vectorize(["old card"], like=corpus)


@pytest.mark.parametrize(
    "text", ["我的银行卡还没有收到请帮忙查询", "Моя карта до сих пор не пришла"]
)
def test_a_language_that_the_encoder_cannot_read_is_refused(english, text):
    with pytest.raises(CcgError, match="cannot read the language"):
        ccgtool.vectorize([text] * 50, meaning="english")


@pytest.mark.parametrize("width", [8, 300])
def test_vectors_that_are_noise_do_no_harm(width):
    rows = list(themed_rows(300))
    noise = np.random.default_rng(0).standard_normal((300, width))
    corpus = ccgtool.vectorize([row["text"] for row in rows], vectors=noise)
    main = ccgtool.topics(ccgtool.fit(corpus), corpus, 3).main
    assert normalized_mutual_info_score([row["label"] for row in rows], main) > 0.95
