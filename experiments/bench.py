"""Speed beside other libraries, and of every command. Prints the tables of docs/speed.md.

python experiments/bench.py [SECTION...]
"""

from collections.abc import Iterator

import journeys
import numpy as np
import sizes
from generating import zipf_corpus
from judging import QUALITY, judge, split
from measuring import ccg, peer, print_table, run_sections, workspace

from ccgtool.data.files import save

WORK = workspace("bench")
MODEL, EMBEDDING, PEER = WORK / "model.npz", WORK / "embedding.npz", WORK / "peer.npz"
USUAL = ("--grid", "40x40", "--window", "4x4")
SHAPES = [
    "16x16/2x2", "40x40/4x4", "64x64/8x8", "90x90/4x4", "12x12x12/3x3x3", "100/1",
]  # fmt: skip
Rows = Iterator[list[object]]


def beside_tomotopy(*cases: tuple[str, int, int]) -> Rows:
    for name, side, topics in cases:
        corpus = split(name)
        theirs = peer("tomotopy", corpus.train, topics, 200, PEER)
        ours = ccg(
            "fit",
            corpus.train,
            "--grid",
            f"{side}x{side}",
            "--window",
            "4x4",
            "-o",
            MODEL,
            repeats=5,
        )
        seconds = theirs.json["train"]
        yield [
            f"{name}: tomotopy, {topics} topics",
            f"{theirs.seconds:.1f} s ({seconds:.1f} s)",
            "",
            *judge(PEER, corpus).cells(),
        ]
        yield [
            f"{name}: `fit` {side}x{side}/4x4",
            ours,
            f"{theirs.seconds / ours.seconds:.1f}x ({seconds / ours.seconds:.1f}x)",
            *judge(MODEL, corpus).cells(),
        ]


def slower_peers() -> Rows:
    corpus = split("news-all")
    for library, passes in [("scikit-learn", 10), ("gensim", 5)]:
        seconds = peer(library, corpus.train, 100, passes, PEER).json["train"]
        yield [f"{library}, {passes} passes", f"{seconds:.1f} s", *judge(PEER, corpus).cells()]


def curve() -> Rows:
    import matplotlib.pyplot as plt

    corpus, points = split("news-all"), {"ccg": [], "tomotopy": []}  # type: ignore[var-annotated]
    for effort in ("quick", "normal", "thorough"):
        seconds = ccg("fit", corpus.train, *USUAL, "--effort", effort, "-o", MODEL).seconds
        points["ccg"].append((seconds, *(quality := judge(MODEL, corpus))))
        yield [f"ccg, {effort}", f"{seconds:.1f} s", *quality.cells()]
    for sweeps in (10, 30, 100, 400):
        seconds = peer("tomotopy", corpus.train, 100, sweeps, PEER).json["train"]
        points["tomotopy"].append((seconds, *(quality := judge(PEER, corpus))))
        yield [f"tomotopy, {sweeps} sweeps", f"{seconds:.1f} s", *quality.cells()]
    figure, axes = plt.subplots(1, 3, figsize=(10, 3), layout="constrained")
    for column, (axis, title) in enumerate(zip(axes, QUALITY, strict=False), start=1):
        for name, rows in points.items():
            axis.semilogx(*np.array(rows)[:, [0, column]].T, "o-", label=name)
        axis.set(title=title, xlabel="seconds")
    axes[0].legend(frameon=False)
    figure.savefig(WORK / "quality-against-time.png", dpi=110)


def shapes() -> Rows:
    news, wide = split("news-all").whole, WORK / "wide.npz"
    save(zipf_corpus(50_000, 200_000, 150), wide)
    cases = [(news, shape, ()) for shape in SHAPES]
    cases += [(news, "40x40/4x4", ("--kind", "cg")), (news, "40x40/4x4", ("--ensemble", 4))]
    for corpus, shape, more in [*cases, (wide, "90x90/4x4", ())]:
        grid, window = shape.split("/")
        fitted = ccg("fit", corpus, "--grid", grid, "--window", window, *more, "-o", MODEL)
        label = " ".join(map(str, [shape, *more]))
        yield [
            corpus.stem,
            label,
            fitted,
            f"{MODEL.stat().st_size / 1e6:.0f} MB",
            ccg("embed", MODEL, corpus, "-o", EMBEDDING),
        ]


def peers(*cases: tuple[str, int, int]) -> None:
    print_table("Beside tomotopy", ["Work", "Time", "Speed-up", *QUALITY], beside_tomotopy(*cases))


if __name__ == "__main__":
    run_sections(
        {
            "news": lambda: peers(("news-all", 40, 100), ("news-all", 80, 400)),
            "imdb": lambda: peers(("imdb", 40, 100)),
            "others": lambda: print_table(
                "news-all, 100 topics", ["Library", "Time", *QUALITY], slower_peers()
            ),
            "curve": lambda: print_table(
                "Quality against time", ["news-all", "Time", *QUALITY], curve()
            ),
            "shapes": lambda: print_table(
                "Shapes", ["Corpus", "Torus", "`fit`", "Model", "`embed`"], shapes()
            ),
        }
        | journeys.SECTIONS
        | sizes.SECTIONS
    )
