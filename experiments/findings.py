"""Measure the findings and intervals of `ccg topics --by`, for docs/findings.md.

CCG_DATA=folder python experiments/findings.py [chance] [planted] [coverage] [speed]
"""

from dataclasses import replace
from functools import cache

import numpy as np
from measuring import ccg, print_table, public, run_sections, workspace

import ccgtool
from ccgtool.comparing import compare
from ccgtool.comparing.measures import Items
from ccgtool.comparing.question import Question
from ccgtool.data.corpus import Corpus
from ccgtool.data.documents import Documents
from ccgtool.data.rows import Rows

YEAR = np.datetime64("2024-01-01") + np.arange(366)


@cache
def fitted(name, *options):
    corpus, model = (workspace("findings") / f"{name}.{kind}.npz" for kind in ("corpus", "model"))
    ccg("vectorize", public(f"{name}.jsonl.gz"), *options, "-o", corpus)
    ccg("fit", corpus, "-o", model)
    return model, corpus


def compared(shares, families, columns, by=(), mean=None, members=None):
    names = list(map(str, range(shares.width)))
    cells = {name: list(map(str, values)) for name, values in columns.items()}
    table = Corpus.uncounted(cells, [], Documents.numbered(len(shares)), "the table")
    question = Question.of([table], by, mean=mean)
    return compare(shares, Items(names, names), families, question, members=members)


def random_columns(random, count):
    skewed = 1 / np.arange(1, 41)
    return {
        "2 groups": random.choice(list("ab"), count),
        "5 groups": random.choice(list("abcde"), count),
        "40 uneven groups": np.char.add(
            "g", random.choice(40, count, p=skewed / skewed.sum()).astype(str)
        ),
        "dates": random.choice(YEAR, count),
        "rating": random.choice(5, count, p=[0.1, 0.05, 0.1, 0.25, 0.5]) + 1,
        "amount": random.lognormal(0, 1.5, count).round(2),
    }


def chance():
    """A speech's passages share its random values."""
    asked = [{"by": [name]} for name in ("2 groups", "5 groups", "40 uneven groups", "dates")]
    asked += [{"by": ["5 groups", "dates"]}, {"mean": "rating"}, {"mean": "amount"}]

    def row(name, *options):
        topics = ccgtool.topics(*fitted(name, *options))
        shares, families = topics.assigned.shares, topics.corpus.documents().families()
        members = Rows.one_each(topics.main, shares.width)
        units = families if options else np.arange(len(families))
        hits = np.zeros(len(asked), int)
        for seed in range(100):
            drawn = random_columns(np.random.default_rng(seed), units.max() + 1)
            columns = {heading: cells[units] for heading, cells in drawn.items()}
            found = [compared(shares, families, columns, members=members, **each) for each in asked]
            hits += [bool(each.findings) for each in found]
        return [name, *hits]

    headings = [" and ".join(each.get("by", [])) or f"mean {each['mean']}" for each in asked]
    rows = (row(*each) for each in [["bbc"], ["banking77"], ["speeches", "--passages", 200]])
    print_table("Shuffles of 100 with any finding", ["Corpus", *headings], rows)


def planted():
    """Real posts, drawn so that one topic's grow from 5% to 15% over a year."""
    topics = ccgtool.topics(*fitted("news-all"))
    families, n_found, n_others = topics.corpus.documents().families(), 0, 0
    for seed in range(20):
        random = np.random.default_rng(seed)
        topic = random.choice(np.flatnonzero(topics.sizes > 600))
        days = random.integers(len(YEAR), size=5000)
        is_in = random.random(5000) < 0.05 + 0.1 * days / days.max()
        rows = np.empty(5000, int)
        for mask, pool in (is_in, topics.main == topic), (~is_in, topics.main != topic):
            rows[mask] = random.choice(np.flatnonzero(pool), mask.sum(), replace=False)
        shares = topics.assigned.shares.take(rows)
        found = compared(shares, families[rows], {"date": YEAR[days]}, "date").findings
        n_found += any((each.item, each.kind) == (topic, "rising") for each in found)
        n_others += sum(each.item != topic for each in found)
    print_table(
        "A planted rise", ["Found, of 20", "Findings on other topics"], [[n_found, n_others]]
    )


def coverage():
    """Every group is drawn from the same shares, and from the same average of 3."""
    truth = np.array([0.02, 0.08, 0.2, 0.3, 0.4])

    def row(kind, size):
        random = np.random.default_rng(0)
        count, covered, means = 100 * size, [], []
        for _ in range(10):
            lengths = np.ones(count, int)
            if kind in ("passages", "copies"):
                lengths = random.geometric(0.05 if kind == "passages" else 0.5, count)
            families = np.repeat(np.arange(count), lengths)
            shares = random.dirichlet(truth * (3 if kind == "passages" else 0.5), count)
            if kind != "mixtures":
                own = shares[families] if kind == "passages" else shares
                shares = random.multinomial(1, own)
            shares = Rows.of(shares[families] if kind == "copies" else shares)
            groups = families % 100
            columns = {"g": np.char.add("g", groups.astype(str))}
            columns["n"] = random.integers(1, 6, count)[families]
            _, low, high = compared(shares, families, columns, "g").breakdown.shares
            covered.append((low <= truth) & (truth <= high))
            by_group = compared(Rows.one_each(groups, 100), families, columns, mean="n")
            _, low, high = by_group.averages.means
            means.append((low <= 3) & (high >= 3))
        each = np.mean(covered, axis=(0, 1, 2))
        return [kind, size, f"{each.mean():.1%}", f"{each.min():.1%}", f"{np.mean(means):.1%}"]

    kinds = "labels", "mixtures", "copies", "passages"
    columns = ["Rows", "Documents a group", "Shares", "The worst topic", "Averages"]
    print_table("Coverage", columns, (row(kind, size) for kind in kinds for size in (10, 30, 200)))


def speed():
    corpus = ccgtool.load(fitted("news-all")[1])
    ratings = [str(row % 5 + 1) for row in range(len(corpus))]
    corpus = replace(corpus, columns={**corpus.columns, "rating": ratings})
    ccgtool.save(corpus, rated := workspace("findings") / "rated.npz")
    lines = ["", "--by label", "--by date --mean rating", "--by label --by date --mean rating"]
    model = fitted("news-all")[0]
    rows = ([line, ccg("topics", model, rated, *line.split(), repeats=5)] for line in lines)
    print_table("news-all", ["Options", "Whole process"], rows)


if __name__ == "__main__":
    run_sections({each.__name__: each for each in (chance, planted, coverage, speed)})
