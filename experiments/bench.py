"""Speed beside other libraries, and of every command. Prints the tables of docs/speed.md.

python experiments/bench.py [SECTION...]
"""

import sys
from collections.abc import Iterator

import numpy as np
from generating import zipf_corpus
from judging import QUALITY, judge, split
from measuring import CCG, HERE, ccg, peer, print_table, public, run, run_sections, timed, workspace

from ccgtool.data.files import load_corpus, save
from ccgtool.machine import limit_threads
from ccgtool.tasks.embed import embed
from ccgtool.tasks.fit import fit

WORK = workspace("bench")
MODEL, EMBEDDING, PEER = WORK / "model.npz", WORK / "embedding.npz", WORK / "peer.npz"
USUAL = ("--grid", "40x40", "--window", "4x4")
SHAPES = [
    "16x16/2x2", "40x40/2x2", "40x40/4x4", "64x64/8x8", "41x23/5x3", "90x90/4x4", "200/8",
    "12x12x12/3x3x3", "100/1",
]  # fmt: skip
Rows = Iterator[list[object]]


def beside_tomotopy(*cases: tuple[str, int, int]) -> Rows:
    for name, side, topics in cases:
        corpus, infers = split(name), ["infer"] * ((name, side) == ("news-all", 40))
        theirs = peer("tomotopy", corpus.train, topics, 200, PEER, *infers)
        ours = ccg(
            "fit",
            corpus.train,
            "--grid",
            f"{side}x{side}",
            "--window",
            "4x4",
            "-o",
            MODEL,
            repeats=3,
        )
        seconds = theirs.json["train"]
        yield [
            f"{name}: tomotopy, {topics} topics",
            f"{seconds:.1f} s",
            "",
            *judge(PEER, corpus).cells(),
        ]
        yield [
            f"{name}: `fit` {side}x{side}/4x4",
            ours,
            f"{seconds / ours.seconds:.1f}x",
            *judge(MODEL, corpus).cells(),
        ]
        if infers:
            ours, seconds = (
                ccg("embed", MODEL, corpus.train, "-o", EMBEDDING, repeats=3),
                theirs.json["infer"],
            )
            yield [f"{name}: tomotopy's inference", f"{seconds:.1f} s", *[""] * 5]
            yield [f"{name}: `embed`", ours, f"{seconds / ours.seconds:.1f}x", *[""] * 4]


def beside_other_work() -> Rows:
    source = public("imdb.jsonl.gz")
    seconds, ours = (
        peer("count", source).json["count"],
        ccg("vectorize", source, "-o", WORK / "imdb.npz", repeats=3),
    )
    yield [
        "`vectorize` on imdb",
        ours,
        "reading and CountVectorizer",
        f"{seconds:.1f} s",
        f"{seconds / ours.seconds:.1f}x",
    ]
    corpus, times = load_corpus(WORK / "imdb.npz"), {}
    for threads in (1, 2):
        with limit_threads(threads):
            times[threads] = np.median([timed(fit, corpus, "40x40", "4x4")[0] for _ in range(3)])
    yield [
        "Fitting alone on imdb, two threads",
        f"{times[2]:.2f} s",
        "one thread",
        f"{times[1]:.2f} s",
        f"{times[1] / times[2]:.2f}x",
    ]
    bare = run(sys.executable, "-c", "import typer; typer.run(lambda: None)", "--help", repeats=5)
    ours = run(CCG, "--help", repeats=5)
    yield [
        "`--help`",
        ours,
        "a bare typer program",
        f"{bare.seconds:.2f} s",
        f"{bare.seconds / ours.seconds:.2f}x",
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


def commands() -> Rows:
    sources = [
        HERE.parent / "sample_data/recipes.csv",
        public("news-all.jsonl.gz"),
        public("imdb.jsonl.gz"),
    ]
    columns = []
    for source, word in zip(sources, ("fry", "drive", "shot"), strict=True):
        corpus, label = WORK / "corpus.npz", ["--label", "cuisine"] * (source.suffix == ".csv")
        lines = {
            "vectorize": [source, *label, "-o", corpus],
            "fit": [corpus, "-o", MODEL],
            "embed": [MODEL, corpus, "-o", EMBEDDING],
            "info": [corpus],
            "topics": [MODEL, corpus],
            "search": [MODEL, corpus, word],
            "map": [MODEL, corpus, "-o", WORK / "map.html"],
            "score": [MODEL, corpus],
            "retrieve": [EMBEDDING, "--model", MODEL, "--query", word],
            "classify": [EMBEDDING, "--folds", 5],
        }
        if label or "news" in source.name:
            lines["kernel"] = [EMBEDDING, "--top", 10, "-o", WORK / "kernel.npz"]
        if label:
            lines["tune"] = [corpus]
        columns.append({name: ccg(name, *arguments) for name, arguments in lines.items()})
    for name in columns[0]:
        yield [f"`{name}`", *(column.get(name, "") for column in columns)]


def shapes() -> Rows:
    news, wide = split("news-all").whole, WORK / "wide.npz"
    save(zipf_corpus(50_000, 200_000, 150), wide)
    cases = [(news, shape, ()) for shape in SHAPES]
    cases += [(news, "40x40/4x4", ("--kind", "cg")), (news, "40x40/4x4", ("--ensemble", 4))]
    cases += [
        (split(name).whole, "40x40/4x4", ())
        for name in ("headlines-zh", "recipes-unlabelled", "bbc")
    ]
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


def api() -> Rows:
    from ccgtool import ComponentialCountingGrid

    for name in ("bbc", "news-all", "imdb"):
        corpus = load_corpus(split(name).whole)
        fitting, model = timed(fit, corpus, "40x40", "4x4")
        estimating, estimator = timed(
            ComponentialCountingGrid(grid="40x40", window="4x4").fit, corpus.counts.csr()
        )
        times = (
            fitting,
            timed(embed, model, corpus)[0],
            estimating,
            timed(estimator.transform, corpus.counts.csr())[0],
        )
        yield [name, *(f"{seconds:.2f} s" for seconds in times)]


def peers(*cases: tuple[str, int, int]) -> None:
    print_table("Beside tomotopy", ["Work", "Time", "Speed-up", *QUALITY], beside_tomotopy(*cases))


if __name__ == "__main__":
    run_sections(
        {
            "news": lambda: peers(("news-all", 40, 100), ("news-all", 80, 400)),
            "imdb": lambda: peers(("imdb", 40, 100)),
            "ratios": lambda: print_table(
                "Other ratios",
                ["Work", "Time", "Beside", "Its time", "Speed-up"],
                beside_other_work(),
            ),
            "others": lambda: print_table(
                "news-all, 100 topics", ["Library", "Time", *QUALITY], slower_peers()
            ),
            "curve": lambda: print_table(
                "Quality against time", ["news-all", "Time", *QUALITY], curve()
            ),
            "commands": lambda: print_table(
                "Commands", ["", "sample", "news-all", "imdb"], commands()
            ),
            "shapes": lambda: print_table(
                "Shapes", ["Corpus", "Torus", "`fit`", "Model", "`embed`"], shapes()
            ),
            "api": lambda: print_table(
                "Python", ["Corpus", "`fit`", "`embed`", "Estimator `fit`", "`transform`"], api()
            ),
        }
    )
