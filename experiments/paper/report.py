"""Prints the tables from the Makefile's results in FOLDER, and draws the figures there."""

import json
import sys
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

from ccgtool.data.files import load_corpus
from ccgtool.data.torus import Torus
from ccgtool.keywords import size

FOLDER = Path(sys.argv[1])
NEWS = ("different", "similar", "same")
CCG, CG_2D, CG_3D = (96.49, 92.81, 83.63), (96.51, 89.72, 81.28), (96.34, 90.11, 81.03)
TABLE_1 = [  # The row, its result file, and the paper's figures.
    ("CCG", "ccg.default.chosen", CCG),
    ("CCG, the paper's linear kernel", "ccg.linear.chosen", CCG),
    ("CCG, four 80x80 grids", "ccg_80x80_4x4_4.default", CCG),
    ("CG 2-D, SVM", "cg2.default.chosen", CG_2D),
    ("CG 2-D, nearest neighbour", "cg2.nearest.chosen", CG_2D),
    ("CG 3-D, SVM", "cg3.default.chosen", CG_3D),
    ("CG 3-D, nearest neighbour", "cg3.nearest.chosen", CG_3D),
    ("LDA", "lda.default.chosen", (91.8, 85.7, 75.6)),
    ("BOW", "raw.words", (91.43, 81.52, 71.81)),
    ("TF-IDF", "default.words", (None, None, None)),
]
CURVES = {
    "CCG, Λ": "ccg_*_?x?.default",
    "CCG, θ": "ccg_*.windows",
    "LDA": "ccg_*_1.default",
    "CG": "cg_*.default",
}
PAIRED = {
    "CCG": "ccg.centred",
    "CCG, fitted back": "refitted.centred",
    "CCG, the paper's linear kernel": "ccg.linear",
    "LDA": "lda.centred",
    "CG": "cg.centred",
    "Regularised CCA": "cca",
}
MODALITIES = ("corel5k", "captions-en-de")


def result(corpus: str, name: str) -> Any:
    return json.loads((FOLDER / corpus / f"{name}.json").read_text())


def beside(ours: float, published: float | None) -> str:
    if published is None:
        return f"{ours:.2f}"
    return f"{ours:.2f} ({published})" + " **below**" * (ours < published)


def print_tables() -> None:
    print(f"| Accuracy, % (the paper's) | {' | '.join(NEWS)} |\n|---|---|---|---|")
    for title, name, published in TABLE_1:
        ours = [100 * result(corpus, name)["accuracy"] for corpus in NEWS]
        print(f"| {title} | {' | '.join(map(beside, ours, published))} |")
    print(f"\n| Area (recall at 1, %) | {' | '.join(MODALITIES)} |\n|---|---|---|")
    for title, name in PAIRED.items():
        found = [result(corpus, name) for corpus in MODALITIES]
        cells = [f"{one['auc']:.2f} ({100 * one['recall_at_1']:.1f})" for one in found]
        print(f"| {title} | {' | '.join(cells)} |")


def print_twins() -> None:
    """The same runs on `similar`, apart for the posts whose text also has another label."""
    documents = load_corpus(FOLDER / "similar" / "corpus.npz").identified
    families = documents.families()
    labelled = {(family, label) for family, label in zip(families, documents.labels, strict=True)}
    is_twin = np.bincount([family for family, _ in labelled])[families] > 1
    print(f"\n| Accuracy on *similar*, % | {is_twin.sum()} posts with two labels | The others |")
    print("|---|---|---|")
    for title, name, _ in TABLE_1:
        with np.load(FOLDER / "similar" / f"{name}.npz") as run:
            hits, twins = 100 * (run["truth"] == run["predicted"]), is_twin[run["rows"]]
        print(f"| {title} | {hits[twins].mean():.1f} | {hits[~twins].mean():.2f} |")


def draw_capacity() -> None:
    figure, axes = plt.subplots(1, 3, figsize=(11, 3.3), layout="constrained")
    for axis, corpus in zip(
        axes, ("same", "recipes-15-cuisines", "ingredients-20-cuisines"), strict=True
    ):
        for title, pattern in CURVES.items():
            points = []
            for path in (FOLDER / corpus).glob(f"{pattern}.json"):
                torus = Torus(*map(size, path.name.split(".")[0].split("_")[1:]))
                points.append((torus.capacity, 100 * result(corpus, path.stem)["accuracy"]))
            axis.plot(*np.transpose(sorted(points)), "o-", label=title)
        axis.set(title=corpus, xlabel="capacity", xscale="log", ylabel="accuracy, %")
    axes[0].legend(frameon=False)
    figure.savefig(FOLDER / "capacity.png", dpi=110)


def draw_errors() -> None:
    figure, axes = plt.subplots(1, 2, figsize=(9, 3.3), layout="constrained")
    for axis, corpus, reach in zip(axes, MODALITIES, (1, 0.03), strict=True):
        for title, name in PAIRED.items():
            axis.plot(
                *np.loadtxt(FOLDER / corpus / f"{name}.csv", delimiter=",", skiprows=1).T,
                label=title,
            )
        axis.set(
            title=corpus,
            xlabel="share of the list inspected",
            ylabel="share not yet found",
            xlim=(0, reach),
        )
    axes[0].legend(frameon=False)
    figure.savefig(FOLDER / "retrieval.png", dpi=110)


if __name__ == "__main__":
    print_tables()
    print_twins()
    draw_capacity()
    draw_errors()
