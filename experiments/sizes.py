"""Every command and its Python function, on short and long texts, at three sizes."""

import gzip
import json
import re

import numpy as np
import orjson
from measuring import ccg, print_table, public, timed, workspace

import ccgtool

WORK = workspace("sizes")
SIZES = 2000, 20_000, 200_000
TEXTS, CORPUS, MODEL, EMBEDDING, CLASSIFIER = (
    WORK / name for name in ("texts.jsonl", "c.npz", "m.npz", "e.npz", "classifier.npz")
)
MOST_FOR_EXACT = 20_000  # Beyond this, the searches are `--approximate`.


def write_texts(size, is_long):
    """From imdb's labelled reviews: single sentences, or the halves of two reviews."""
    with gzip.open(public("imdb.jsonl.gz")) as lines:
        rows = [row for row in map(json.loads, lines) if row["label"]]
    random = np.random.default_rng(0)
    labels = sorted({row["label"] for row in rows})
    pools = [[row["text"] for row in rows if row["label"] == label] for label in labels]
    with TEXTS.open("wb") as lines:
        for at in range(size):
            pool = pools[at % len(pools)]
            one, other = (
                re.split(r"(?<=\.) ", pool[i]) for i in random.integers(len(pool), size=2)
            )
            halves = one[: len(one) // 2 + 1] + other[len(other) // 2 :]
            text = " ".join(halves) if is_long else one[random.integers(len(one))]
            lines.write(orjson.dumps({"label": labels[at % len(pools)], "text": text}) + b"\n")


def jobs(size):
    """Each command with its inputs, its options and its output."""
    approximate = {"approximate": True} if size > MOST_FOR_EXACT else {}
    return [
        ("vectorize", [TEXTS], {}, CORPUS),
        ("fit", [CORPUS], {}, MODEL),
        ("embed", [MODEL, CORPUS], {}, EMBEDDING),
        ("topics", [MODEL, CORPUS], {}, WORK / "topics.csv"),
        ("search", [MODEL, CORPUS, "shot"], {}, None),
        ("map", [MODEL, CORPUS], {}, WORK / "map.html"),
        ("classify", [EMBEDDING, CORPUS], {"folds": 5}, None),
        ("classify", [EMBEDDING, CORPUS], {"save": CLASSIFIER}, None),
        ("label", [CLASSIFIER, TEXTS], {}, WORK / "labelled.csv"),
        ("retrieve", [EMBEDDING], {"query": "shot", "model": MODEL}, None),
        ("retrieve", [EMBEDDING], {"top": 10} | approximate, WORK / "matches.csv"),
        ("kernel", [EMBEDDING], {"top": 10} | approximate, WORK / "kernel.npz"),
        ("score", [MODEL, CORPUS], {}, None),
        ("tune", [CORPUS], {}, None),
        ("info", [CORPUS], {}, None),
    ]


def column(size, is_long):
    write_texts(size, is_long)
    cells = {}
    for name, inputs, options, output in jobs(size):
        flags = [word for key, value in options.items() for word in (f"--{key}", value)]
        flags = [word for word in flags if word is not True]
        command = ccg(name, *inputs, *flags, *(["-o", output] if output else []))

        def call(name=name, inputs=inputs, options=options):
            result = getattr(ccgtool, name)(*inputs, **options)
            return list(result) if name in ("label", "retrieve") else result

        title = " ".join([name, *flags[:1]])
        cells[f"`{title}`"] = (
            f"{command.seconds:.1f} ({timed(call)[0]:.1f}), {command.peak_bytes / 1e9:.1f}"
        )
    return cells


def table(is_long):
    def rows():
        columns = [column(size, is_long) for size in SIZES]
        for title in columns[0]:
            yield [title, *(each[title] for each in columns)]

    title = f"{'Long' if is_long else 'Short'} texts: seconds (in Python), GB"
    print_table(title, ["", *(f"{size:,}" for size in SIZES)], rows())


def approximate():
    """Of the exact matches of 1,000 documents, those that the approximate search also finds."""
    for size, is_long in (50_000, True), (200_000, True), (200_000, False):
        write_texts(size, is_long)
        corpus = ccgtool.vectorize(TEXTS)
        embedding = ccgtool.embed(ccgtool.fit(corpus), corpus, output=EMBEDDING)
        run = ccg("kernel", EMBEDDING, "--top", 11, "--approximate", "-o", WORK / "kernel.npz")
        some = embedding.take(slice(1000))
        exact = ccgtool.kernel(some, against=embedding, top=11).matrix.csr()
        found = ccgtool.load(WORK / "kernel.npz").matrix.csr()
        # A match that ties with the last of the exact ones is as good.
        rows = [row for row in range(1000) if exact[[row]].nnz]
        hits = [(found[[row]].data >= exact[[row]].data.min() - 1e-5).sum() - 1 for row in rows]
        yield [f"{size:,} {'long' if is_long else 'short'} texts", run, f"{np.mean(hits) / 10:.1%}"]


SECTIONS = {
    "short": lambda: table(False),
    "long": lambda: table(True),
    "approximate": lambda: print_table("Approximate", ["", "Time", "Recall at 10"], approximate()),
}
