"""Shards and clusters. Prints the tables of docs/scaling.md.

python experiments/scale.py [million] [sorted] [wire]
"""

import shutil
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from generating import write_json_lines
from judging import QUALITY, Split, judge, split
from measuring import ccg, print_table, run_sections, timed, workspace

from ccgtool.cluster import connect
from ccgtool.data.files import load_corpus, load_shards, save
from ccgtool.data.shard_folders import shard_name
from ccgtool.tasks.fit import fit

WORK = workspace("scale")
TEXTS, SHARDS, MODEL = WORK / "texts.jsonl", WORK / "shards", WORK / "model.npz"
SHARD_SIZE = 25_000


def _generated_shards(n_documents: int) -> Any:
    write_json_lines(TEXTS, n_documents, 50_000, 100)
    run = ccg("vectorize", TEXTS, "--shard-size", SHARD_SIZE, "-o", SHARDS)
    TEXTS.unlink()
    return run


def million() -> Iterator[list[object]]:
    for n_documents in (100_000, 1_000_000):
        runs = [_generated_shards(n_documents), ccg("fit", SHARDS, "-o", MODEL)]
        runs.append(ccg("embed", MODEL, SHARDS, "-o", WORK / "embedding"))
        yield [f"{n_documents:,}", *runs, f"{sum(run.seconds for run in runs):.0f} s"]
        for folder in (SHARDS, WORK / "embedding"):
            shutil.rmtree(folder)


def sorted_input() -> Iterator[list[object]]:
    news: Split = split("news-all")
    corpus, folder = load_corpus(news.train), workspace("scale/news")
    size = -(-len(corpus) // 10)
    for index in range(10):
        save(corpus.take(slice(index * size, (index + 1) * size)), folder / shard_name(index))
    for name, source in (("One file", news.train), ("Ten shards", folder)):
        run = ccg("fit", source, "--grid", "40x40", "--window", "4x4", "-o", MODEL)
        yield [name, run, *judge(MODEL, news).cells()]


def wire() -> Iterator[list[object]]:
    """What one sweep sends and takes, on two local workers of one thread each."""
    from distributed.protocol import serialize_bytes

    _generated_shards(100_000)
    shards, sweeps = load_shards(SHARDS, ["corpus"]), []
    with connect("local") as runner:

        def watched(function: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
            seconds, results = timed(lambda: list(runner(function, items)))
            sweeps.append(
                (seconds, len(serialize_bytes(function)), len(serialize_bytes(results[0])))
            )
            return results

        total = timed(lambda: fit(shards, runner=watched))[0]
    seconds, sent, returned = sweeps[0]
    yield ["The grid, sent once to each worker", f"{sent / 1e6:.1f} MB"]
    yield [f"Expected counts returned for a shard of {SHARD_SIZE:,}", f"{returned / 1e6:.1f} MB"]
    yield ["One shard on one core, with sending", f"{seconds * 2 / len(shards):.1f} s"]
    yield [
        "Everything else, on the machine that runs `fit`",
        f"{total - sum(s[0] for s in sweeps):.1f} s",
    ]


if __name__ == "__main__":
    steps = ["Documents", "`vectorize`", "`fit`", "`embed`", "In all"]
    run_sections(
        {
            "million": lambda: print_table("Generated documents", steps, million()),
            "sorted": lambda: print_table(
                "news-all, sorted by group", ["", "`fit`", *QUALITY], sorted_input()
            ),
            "wire": lambda: print_table("One sweep of 100,000 documents", ["", "Measured"], wire()),
        }
    )
