"""Small documents with known classes, and embeddings whose similarities can be worked by hand."""

import csv

import numpy as np

from ccgtool.data.documents import Documents
from ccgtool.data.embedding import Embedding
from ccgtool.data.rows import Rows
from ccgtool.data.torus import Torus

TORUS = Torus((6, 5), (3, 2))
THEMES = ("fruit", "music", "sport")


def random_embedding(count, seed=0, torus=TORUS, grids=2, unplaced=(), identity="one grid"):
    random = np.random.default_rng(seed)
    theta = random.random((count, grids, torus.size)) ** 8
    theta[theta < 0.02 * theta.max(axis=2, keepdims=True)] = 0
    theta /= theta.sum(axis=2, keepdims=True)
    theta[list(unplaced)] = 0
    documents = Documents([f"d{row}" for row in range(count)], [""] * count)
    return Embedding(Rows.of(theta.reshape(count, -1)), torus, identity, documents)


def plain_kernel(rows, columns, similarity="hellinger", of="cells"):
    """Eq. 11 with no tiles or tricks, scaled by the columns' own mean diagonal."""

    def usage(embedding):
        theta = embedding.theta.dense().astype(float).reshape(len(embedding), embedding.n_grids, -1)
        return (embedding.torus.spread(theta) if of == "cells" else theta).reshape(len(theta), -1)

    left, right = usage(rows), usage(columns)
    if similarity in ("hellinger", "centred"):
        left, right = np.sqrt(left), np.sqrt(right)
    if similarity == "centred":
        centre = right[columns.placed].mean(axis=0)
        left, right = (side - centre for side in (left, right))
        left, right = (side / np.linalg.norm(side, axis=1, keepdims=True) for side in (left, right))
        left, right = left * rows.placed[:, None], right * columns.placed[:, None]
    pair = np.minimum if similarity == "intersection" else np.multiply
    scale = pair(right, right).sum(axis=1)[columns.placed].mean()
    return pair(left[:, None], right[None]).sum(axis=2) / scale


def themed_rows(count, seed=0, labelled=None, prefix="d"):
    """Each text has a few of its theme's many words, so that few labels cover little of them."""
    random, letters = np.random.default_rng(seed), "abcdefghijkl"
    endings = [a + b for a in letters for b in letters[:5]]
    for row in range(count):
        theme = THEMES[row % 3]
        words = [theme + ending for ending in random.choice(endings, 6)]
        words += ["filler" + ending for ending in random.choice(endings, 6)]
        yield {
            "id": f"{prefix}{row}",
            "label": theme if labelled is None or row < labelled else "",
            "text": " ".join(words),
            "part": "Test " if row % 4 == 0 else "train",
        }


def write_rows(path, rows):
    rows = list(rows)
    with open(path, "w", newline="", encoding="utf-8") as stream:
        writer = csv.DictWriter(stream, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def read_rows(path):
    with open(path, newline="", encoding="utf-8-sig") as stream:
        return list(csv.DictReader(stream))
