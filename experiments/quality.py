"""Topics, perplexity and sizes, beside other tools. Prints tables of docs/results.md.

python experiments/quality.py [SECTION...]
"""

from collections.abc import Iterator

import constants
import numpy as np
import topic_quality
from judging import judge, split
from measuring import ccg, peer, print_table, run_sections, workspace

WORK = workspace("quality")
MODEL, EMBEDDING, PEER = WORK / "model.npz", WORK / "embedding.npz", WORK / "peer.npz"


def perplexity() -> Iterator[list[object]]:
    for name in ("news-similar", "news-same", "bbc"):
        for side, topics in ((40, 100), (80, 400)):
            corpus = split(name)
            ccg("fit", corpus.train, "--grid", f"{side}x{side}", "--window", "4x4", "-o", MODEL)
            peer("tomotopy", corpus.train, topics, 500, PEER)
            ours, theirs = judge(MODEL, corpus), judge(PEER, corpus)
            change = f"{ours.perplexity / theirs.perplexity - 1:+.0%}"
            yield [
                name,
                topics,
                ours.cells()[1],
                theirs.cells()[1],
                change,
                ours.cells()[2],
                theirs.cells()[2],
            ]


def sizes() -> Iterator[list[object]]:
    for name in ("bbc", "news-same", "ingredients-20-cuisines"):
        corpus = split(name).whole
        ccg("fit", corpus, "-o", MODEL)
        picked, trials = (
            ccg("info", MODEL, "--json").json["grid"],
            ccg("tune", corpus, "--use-labels", "--json").json["trials"],
        )
        own = next(trial for trial in trials if trial["grid"] == picked)
        yield [
            name,
            *(
                f"{trial['grid'][0]}x{trial['grid'][1]}: {trial['accuracy']:.1%}"
                for trial in (own, trials[0])
            ),
        ]


def one_grid() -> Iterator[list[object]]:
    for name in ("news-different", "news-similar", "news-same"):
        corpus, accuracies = split(name).whole, []
        for seed in range(3):
            ccg("fit", corpus, "--grid", "40x40", "--window", "4x4", "--seed", seed, "-o", MODEL)
            ccg("embed", MODEL, corpus, "-o", EMBEDDING)
            accuracies.append(
                ccg("classify", EMBEDDING, "--folds", 10, "--plain-folds", "--json").json[
                    "accuracy"
                ]
            )
        yield [name, *(f"{accuracy:.1%}" for accuracy in [*accuracies, np.mean(accuracies)])]


if __name__ == "__main__":
    beside = ["Corpus", "Capacity", "Perplexity", "tomotopy's", "Change", "NPMI", "tomotopy's"]
    run_sections(
        topic_quality.SECTIONS
        | {
            "perplexity": lambda: print_table("Held-out perplexity", beside, perplexity()),
            "constants": lambda: print_table(
                "The schedule", ["Without", *constants.CORPORA], constants.worth()
            ),
            "sizes": lambda: print_table(
                "Sizes", ["Corpus", "`fit` picks", "`tune`'s best"], sizes()
            ),
            "grid": lambda: print_table(
                "One 40x40/4x4 grid", ["Corpus", "Seed 0", "1", "2", "Mean"], one_grid()
            ),
        }
    )
