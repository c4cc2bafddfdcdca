"""Whole jobs as whole processes, beside other tools and beside ccg 0.1.0."""

import pstats
import shutil
import sys

import numpy as np
from generating import write_json_lines
from labelling import folds_of
from measuring import CCG, HERE, Run, bertopic, ccg, print_table, public, run, workspace

import ccgtool

WORK = workspace("journeys")
CORPUS, MODEL, EMBEDDING = (WORK / f"{name}.npz" for name in ("corpus", "model", "embedding"))
FIRST_RELEASE = HERE.parent / ".venv-0.1.0/bin/ccg"
COLUMNS = ["Work", "ccg", "Beside", "Its time", "Speed-up"]


def row(work, ours, peer, theirs):
    return [work, ours, peer, theirs, f"{theirs.seconds / ours.seconds:.1f}x"]


def plain(*arguments):
    return run(sys.executable, "-W", "ignore", HERE / "plain_peers.py", *arguments)


def in_all(runs):
    return Run(sum(each.seconds for each in runs), max(each.peak_bytes for each in runs), "")


def file_to_topics(name, *options):
    lines = (
        ["vectorize", public(f"{name}.jsonl.gz"), *options, "-o", CORPUS],
        ["fit", CORPUS, "-o", MODEL],
        ["topics", MODEL, CORPUS, "-o", WORK / "sheet.csv"],
    )
    return in_all([ccg(*line, repeats=3) for line in lines])


def beside_others():
    news, imdb = public("news-all.jsonl.gz"), public("imdb.jsonl.gz")
    ours, work = file_to_topics("news-all"), "news-all, from the file to topics"
    yield row(work, ours, "CountVectorizer and tomotopy", plain("tomotopy_topics", news))
    yield row("The same", ours, "CountVectorizer and NMF, 20 topics", plain("nmf_topics", news))
    ccg("embed", MODEL, CORPUS, "-o", EMBEDDING)
    ours = ccg("retrieve", EMBEDDING, "--top", 5, "-o", WORK / "matches.csv", repeats=3)
    yield row("`retrieve --top 5`, news-all", ours, "NearestNeighbors", plain("neighbours", CORPUS))
    corpus = ccgtool.load(CORPUS)
    np.savez(WORK / "plan.npz", folds=folds_of(corpus, 5), labels=corpus.documents.labels)
    ours = ccg("classify", EMBEDDING, CORPUS, "--folds", 5, "--json", repeats=3)
    theirs = plain("folds", CORPUS, WORK / "plan.npz")
    work = f"`classify`, 5 folds of news-all, {ours.json['accuracy']:.1%}"
    yield row(work, ours, f"TF-IDF and LinearSVC, {theirs.json:.1%}", theirs)
    ours = ccg("vectorize", imdb, "-o", CORPUS, repeats=3)
    yield row("`vectorize`, imdb", ours, "Reading and CountVectorizer", plain("count", imdb))
    bare = run(sys.executable, "-c", "import typer; typer.run(lambda: None)", "--help", repeats=5)
    yield row("`--help`", run(CCG, "--help", repeats=5), "A bare typer program", bare)


def beside_bertopic():
    for name in ("banking77", "bbc"):
        ours = file_to_topics(name, "--meaning", "english")
        theirs = bertopic(public(f"{name}.jsonl.gz"), WORK / "bertopic.npz")
        yield row(f"{name}, from the file to topics, with meaning", ours, "BERTopic", theirs)


def _in_both_releases(*line, repeats=3):
    """Each release has its own files, which the line names with {}."""
    return [
        run(
            program,
            *(str(word).format(WORK / name) for word in line),
            "--quiet",
            repeats=repeats,
        )
        for name, program in (("now", CCG), ("first", FIRST_RELEASE))
    ]


def beside_first_release():
    for name in ("news-all", "imdb"):
        corpus, model, embedding = "{}.corpus.npz", "{}.model.npz", "{}.embedding.npz"
        lines = {
            "vectorize": [public(f"{name}.jsonl.gz"), "-o", corpus],
            "fit --grid 40x40": [corpus, "-o", model],
            "fit": [corpus, "-o", model],
            "embed": [model, corpus, "-o", embedding],
            "topics": [model, corpus],
            "map": [model, corpus, "-o", "{}.html"],
        }
        if name == "news-all":
            lines["retrieve --top 5"] = [embedding]
            lines["kernel --top 10"] = [embedding, "-o", "{}.kernel.npz"]
        for command, arguments in lines.items():
            ours, theirs = _in_both_releases(*command.split(), *arguments)
            yield row(f"`{command}`, {name}", ours, "0.1.0", theirs)
        sizes = [(WORK / f"{each}.embedding.npz").stat().st_size / 1e6 for each in ("now", "first")]
        yield [f"Its embedding, {name}", f"{sizes[0]:.0f} MB", "0.1.0", f"{sizes[1]:.0f} MB", ""]


def million():
    write_json_lines(texts := WORK / "million.jsonl", 1_000_000, 50_000, 100)
    lines = (
        ["vectorize", texts, "--shard-size", 25_000, "-o", "{}.shards"],
        ["fit", "{}.shards", "-o", "{}.model.npz"],
        ["embed", "{}.model.npz", "{}.shards", "-o", "{}.placed"],
    )
    runs = [_in_both_releases(*line, repeats=1) for line in lines]
    for line, (ours, theirs) in zip(lines, runs, strict=True):
        yield row(f"`{line[0]}`", ours, "0.1.0", theirs)
    ours, theirs = map(in_all, zip(*runs, strict=True))
    yield row("In all", ours, "0.1.0", theirs)
    texts.unlink()
    for folder in (*WORK.glob("*.shards"), *WORK.glob("*.placed")):
        shutil.rmtree(folder)


def _serial_share(*line):
    """Of a run on one thread: the time outside the calls that would have used all of them."""
    profile = WORK / "profile"
    run(sys.executable, "-c", _PROFILED, profile, *line, "--threads", 1, "--quiet")
    stats = pstats.Stats(str(profile))
    spread = 0.0
    for (_, _, name), (*_, total, callers) in stats.stats.items():
        spread += total * (name == "in_parallel")
        if name in ("_first_pass", "_second_pass"):  # These go through `in_stream`.
            spread += sum(each[3] for caller, each in callers.items() if caller[2] == "in_stream")
    return 1 - spread / stats.total_tt


_PROFILED = """
import cProfile, sys
from ccgtool import machine
machine.start_with_one_blas_thread()
cProfile.run("from ccgtool.cli.app import run; run(sys.argv[2:])", sys.argv[1])
"""


def cores():
    lines = (
        ["vectorize", public("imdb.jsonl.gz"), "-o", CORPUS],
        ["fit", CORPUS, "-o", MODEL],
        ["embed", MODEL, CORPUS, "-o", EMBEDDING],
    )
    for line in lines:
        one, two = (ccg(*line, "--threads", count, repeats=3).seconds for count in (1, 2))
        # Two threads also show the time lost to the GIL and to memory, which a profile cannot.
        shares = _serial_share(*line), max(2 * two / one - 1, 0)
        gains = (f"{share:.0%}: {1 / (share + (1 - share) / 8):.1f}x" for share in shares)
        yield [f"`{line[0]}`", f"{one:.1f} s", f"{one / two:.2f}x", *gains]


SECTIONS = {
    "journeys": lambda: print_table("Beside other tools", COLUMNS, beside_others()),
    "bertopic": lambda: print_table("Beside BERTopic", COLUMNS, beside_bertopic()),
    "release": lambda: print_table("Beside 0.1.0", COLUMNS, beside_first_release()),
    "million": lambda: print_table("A million documents", COLUMNS, million()),
    "cores": lambda: print_table(
        "Serial shares, and what they predict for 8 cores",
        ["imdb", "One thread", "Two", "By the profile", "By the two times"],
        cores(),
    ),
}
