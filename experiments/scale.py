"""Shards and clusters. Prints the tables of docs/scaling.md.

python experiments/scale.py [sorted] [wire]
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from generating import write_json_lines
from judging import QUALITY, Split, judge, split
from measuring import ccg, print_table, run_sections, timed, workspace

from ccgtool.cluster import connect
from ccgtool.data.files import load_corpus, load_shards, save
from ccgtool.data.shard_folders import shard_name
from ccgtool.tasks.fit import fit_model
from ccgtool.tasks.fit.settings import FitSettings

WORK = workspace("scale")
TEXTS, SHARDS, MODEL = WORK / "texts.jsonl", WORK / "shards", WORK / "model.npz"
SHARD_SIZE = 25_000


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
    """What each pass sends and takes, on two local workers of one thread each."""
    from distributed.protocol import serialize_bytes

    write_json_lines(TEXTS, 100_000, 50_000, 100)
    ccg("vectorize", TEXTS, "--shard-size", SHARD_SIZE, "-o", SHARDS)
    shards, passes = load_shards(SHARDS, ["corpus"]), []
    with connect("local") as runner:

        def watched(function: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
            seconds, results = timed(lambda: list(runner(function, items)))
            passes.append(
                (seconds, len(serialize_bytes(function)), len(serialize_bytes(results[0])))
            )
            return results

        total = timed(lambda: fit_model(shards, FitSettings(), runner=watched))[0]
    for name, (seconds, sent, returned) in zip(("Survey", "Count", "Sweep"), passes, strict=True):
        sizes = (f"{size / 1e6:.1f} MB" for size in (sent, returned))
        yield [name, f"{seconds * 2 / len(shards):.2f} s", *sizes]
    yield ["The rest, where `fit` runs", f"{total - sum(each[0] for each in passes):.1f} s", "", ""]


if __name__ == "__main__":
    passes = ["Pass", "A shard on one core", "Sent once to a worker", "Returned for a shard"]
    run_sections(
        {
            "sorted": lambda: print_table(
                "news-all, sorted by group", ["", "`fit`", *QUALITY], sorted_input()
            ),
            "wire": lambda: print_table("One fit of 100,000 documents", passes, wire()),
        }
    )
