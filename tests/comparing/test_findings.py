"""The statistics, on generated rows whose truth is known."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.sparse import csr_array

from ccgtool.comparing import compare
from ccgtool.comparing.contrasts import Contrasts, discoveries
from ccgtool.comparing.measures import Items
from ccgtool.comparing.question import Question
from ccgtool.data.corpus import Corpus
from ccgtool.data.documents import Documents
from ccgtool.data.rows import Rows
from ccgtool.errors import CcgError

YEAR = np.datetime64("2024-01-01") + np.arange(366)
TRUTH = np.array([0.03, 0.07, 0.2, 0.3, 0.4])


def compared(shares, by=None, families=None, amounts=None, **options):
    """`shares` is each row's item, with -1 for none, or a matrix."""
    shares = np.asarray(shares)
    rows = Rows.of(shares) if shares.ndim > 1 else Rows.one_each(shares, max(2, shares.max() + 1))
    columns = (by or {}) | ({} if amounts is None else {"rating": amounts})
    cells = {name: list(map(str, values)) for name, values in columns.items()}
    mean = None if amounts is None else "rating"
    table = Corpus.uncounted(cells, [], Documents.numbered(len(rows)), "the table")
    question = Question.of([table], list(by or {}), mean=mean, **options)
    items = Items(range(rows.width), [f"item {at}" for at in range(rows.width)], "label")
    return compare(rows, items, np.arange(len(rows)) if families is None else families, question)


def said(comparison, item=0):
    return [(each.kind, each.group) for each in comparison.findings if each.item == item]


def drawn(random, chance):
    """Item 0 with each row's chance, and else one of nine others."""
    return np.where(random.random(len(chance)) < chance, 0, random.integers(1, 10, len(chance)))


def generated(random, kind, count):
    """(rows, items) with the shares TRUTH, and the families of `count` documents."""
    lengths = random.geometric({"passages": 0.1, "copies": 0.5}.get(kind, 1), count)
    families = np.repeat(np.arange(count), lengths)
    mixtures = random.dirichlet(2 * TRUTH, count)
    if kind == "mixtures":
        return mixtures, families
    if kind == "passages":
        return random.multinomial(1, mixtures[families]), families
    return random.multinomial(1, mixtures)[families], families


KINDS = ["labels", "mixtures", "copies", "passages"]


@pytest.mark.parametrize("size", [12, 80])
@pytest.mark.parametrize("kind", KINDS)
def test_intervals_cover_the_truth(kind, size):
    random = np.random.default_rng(0)
    shares, families = generated(random, kind, 600 * size)
    members = Rows.one_each(families % 600, 600).csr()
    _, low, high = Contrasts(csr_array(shares * 1.0), members, families).shares()
    covered = ((low <= TRUTH) & (high >= TRUTH)).mean(axis=0)
    assert 0.935 < covered.mean() < 0.98
    assert covered.min() > 0.9
    ratings = random.integers(1, 6, 600 * size)[families, None]
    _, low, high = Contrasts(csr_array(ratings * 1.0), members, families).means()
    assert 0.92 < ((low <= 3) & (high >= 3)).mean() < 0.98


def test_independent_labels_get_wilsons_interval():
    found = compared([0] * 3 + [1] * 17 + [1] * 9, {"g": ["a"] * 20 + ["b"] * 9}).of_items()[0]
    for name, hits, count in ("a", 3, 20), ("b", 0, 9):
        wilson = stats.binomtest(hits, count).proportion_ci(method="wilson")
        assert found["intervals"][name] == pytest.approx(wilson, abs=1e-6)


def test_a_difference_has_the_variance_of_its_residuals_summed_by_family():
    random = np.random.default_rng(0)
    values, members = random.random((200, 3)), random.random((200, 2)) < 0.4
    families = random.integers(60, size=200)
    found = Contrasts(csr_array(values), csr_array(members), families)
    for group, inside in enumerate(members.T):
        for side, rows in (found.own, inside), (found.rest, ~inside):
            sums = np.zeros((60, 3))
            np.add.at(sums, families[rows], values[rows] - values[rows].mean(axis=0))
            worth = rows.sum() ** 2 / (np.bincount(families[rows]) ** 2).sum()
            expected = (sums**2).sum(axis=0) / rows.sum() ** 2 * worth / (worth - 1)
            assert side.variance[group] == pytest.approx(expected)


@given(st.lists(st.floats(0, 0.2), min_size=1, max_size=30))
def test_discoveries_are_scipys(p):
    expected = stats.false_discovery_control(p + [1] * 5) <= 0.0501
    assert discoveries(np.array(p), len(p) + 5, 0.0501).tolist() == expected[:-5].tolist()


@pytest.mark.parametrize("kind", KINDS)
def test_random_columns_seldom_give_a_finding(kind):
    random, hits = np.random.default_rng(1), 0
    for run in range(40):
        shares, families = generated(random, kind, 300)
        cells = random.choice(YEAR if run % 2 else list("aaaabbcd"), 300)[families]
        ratings = random.integers(1, 6, 300)[families]
        hits += bool(compared(shares, {"by": cells}, families, ratings).findings)
    assert hits <= 4


def test_a_planted_rise_is_found_with_its_size():
    random = np.random.default_rng(0)
    for _ in range(20):
        days = random.integers(366, size=5000)
        found = compared(drawn(random, 0.05 + 0.1 * days / 365), {"date": YEAR[days]})
        assert said(found) == [("rising", None)]
        assert found.findings[0].difference == pytest.approx(0.067, abs=0.035)


def test_sentences_give_shares_that_a_reader_can_check():
    items = [0] * 10 + [1] * 90 + [0] * 40 + [1] * 60
    rise = min(compared(items, {"date": ["2024-01"] * 100 + ["2024-02"] * 100}).findings)
    assert rise.sentence == (
        "“item 0” rose from 10.0% of documents in January 2024 to 40.0% in February 2024, "
        "up 30.0 points (95% interval 18.3 to 40.8)."
    )
    more = compared(items, {"shop": ["Leeds"] * 100 + ["York"] * 100})
    assert said(more) == [("more", "York")]
    assert min(more.findings).sentence.startswith(
        "“item 0” is more common where shop is York: 40.0% of 100 documents, "
        "against 10.0% where shop is Leeds"
    )


@pytest.mark.parametrize(
    ("month", "expected"),
    [(2, ("more", "2024-02")), (6, ("more", "2024-06")), (12, ("rising", None))],
)
def test_a_spike_is_no_trend_unless_it_is_the_latest(month, expected):
    random = np.random.default_rng(0)
    months = random.integers(1, 13, 6000)
    items = drawn(random, np.where(months == month, 0.3, 0.05))
    assert said(compared(items, {"date": [f"2024-{n:02}" for n in months]})) == [expected]


def test_a_rise_that_was_undone_is_a_peak():
    random = np.random.default_rng(0)
    months = random.integers(1, 13, 6000)
    items = drawn(random, np.select([months == 9, (months > 6) & (months < 12)], [0.4, 0.3], 0.02))
    assert said(compared(items, {"date": [f"2024-{n:02}" for n in months]})) == [
        ("more", "2024-09")
    ]


@pytest.mark.parametrize(("chance", "kind"), [(0.5, "more"), (0.01, "less")])
def test_one_unusual_group_is_one_finding(chance, kind):
    random = np.random.default_rng(0)
    groups = random.choice(list("abcd"), 4000)
    items = drawn(random, np.where(groups == "c", chance, 0.2))
    assert said(compared(items, {"g": groups})) == [(kind, "c")]


def test_two_columns_give_each_group_its_trend_in_either_order():
    random = np.random.default_rng(0)
    shops, days = random.choice(["Leeds", "York"], 6000), random.integers(366, size=6000)
    items = drawn(random, np.where(shops == "York", 0.3 * days / 365, 0.15))
    for by in {"shop": shops, "date": YEAR[days]}, {"date": YEAR[days], "shop": shops}:
        found = compared(items, by)
        assert said(found) == [("rising", "York")]
        march = (shops == "York") & (days >= 60) & (days < 91)
        assert found.of_items()[0]["by"]["York / 2024-03"] == pytest.approx(
            (items[march] == 0).mean()
        )


def test_copies_and_tiny_groups_are_no_evidence():
    random = np.random.default_rng(0)
    items, groups = drawn(random, np.full(1000, 0.05)), random.choice(list("ab"), 1000)
    items[:80], groups[:80] = 0, "a"
    assert said(compared(items, {"g": groups})) == [("more", "a")]
    assert said(compared(items, {"g": groups}, np.arange(1000).clip(min=79))) == []
    groups[:4] = "c"
    assert said(compared(items[76:], {"g": np.append(groups[:4], groups[80:])})) == []


def test_a_text_that_fills_every_group_hides_nothing_else():
    random = np.random.default_rng(0)
    groups = random.choice(list("ab"), 3000)
    items = drawn(random, np.where(groups == "a", 0.25, 0.1))
    items[:1000] = 5
    assert said(compared(items, {"g": groups}, np.arange(3000).clip(min=999))) == [("more", "a")]


def test_blank_is_no_group_to_compare_with_unless_it_means_no():
    items = [0, 1, 1, 1, 1] * 40 + [0] * 200
    assert not compared(items, {"g": ["a", "b"] * 100 + [""] * 200}).findings
    assert said(compared(items, {"escalated": ["yes"] * 200 + [""] * 200})) == [("less", "yes")]


def test_a_document_counts_in_each_group_that_it_lists():
    found = compared([0, 1, 1, 0, -1], {"tags": ["a; b", "B", "", "a;a", "a"]}, multi=";")
    assert found.json()["groups"] == {"a": 3, "b": 2, "(blank)": 1}
    assert found.json()["counted"] == {"a": 2, "b": 2, "(blank)": 1}
    assert found.of_items()[0]["by"] == {"a": 1, "b": 0.5, "(blank)": 0}


def test_empty_periods_are_gaps_and_stray_dates_make_none(notes):
    dates = (
        ["2024-01-05", "2024-02-07", "2024-05-09"] * 10 + ["1900-01-01"] * 5 + ["2099-12-31", ""]
    )
    found = compared(np.arange(len(dates)) % 2, {"date": dates}, period="month")
    months = [f"2024-0{n}" for n in range(1, 6)]
    assert found.json()["periods"] == months
    assert list(found.json()["groups"]) == ["earlier", *months, "later", "(blank)"]
    assert (
        found.of_items()[0]["by"]["2024-03"] is found.of_items()[0]["intervals"]["2024-03"] is None
    )
    assert "leave out 7 rows" in notes.text
    assert found.svg().count("<circle") == 2  # May stands alone, in each panel.


@pytest.mark.parametrize(
    ("by", "period", "message"),
    [
        ({"date": ["01/02/2024", "01/03/2024"]}, "month", "day first or month first"),
        ({"shop": ["a", "b"]}, "month", "needs dates"),
        ({}, "month", "needs a column of dates"),
        ({"date": ["1950-01-01", "2020-01-01"]}, "day", "the most is 10,000"),
        (dict.fromkeys("abc", "xy"), None, "two different ones"),
    ],
)
def test_what_cannot_be_compared_is_refused(by, period, message):
    with pytest.raises(CcgError, match=message):
        compared([0, 1], by, period=period)


def test_an_average_says_how_far_it_moves_the_whole(notes):
    items = [0] * 20 + [1] * 60 + [-1] * 20 + [0, 0]
    ratings = ["1 star", "2 stars"] * 10 + ["4", "5 Stars"] * 30 + ["4"] * 20 + ["", "n/a"]
    found = compared(items, amounts=ratings)
    first = found.of_items()[0]
    assert (first["mean"], first["n_averaged"]) == (pytest.approx(1.5), 20)
    assert first["moves_mean"] == pytest.approx(3.8 - 4.375)
    assert found.json()["mean"]["overall"] == pytest.approx(3.8)
    assert said(found) == [("lower", None)]
    assert "leave out 2 rows" in notes.text


CELLS = ["", "a", "b;a", "2024-01-03", "2024-06-30", "1900-01-01", "3", "4.5", "<&\x1b"]


@given(st.data(), st.integers(1, 30), st.integers(0, 2), st.booleans())
@pytest.mark.filterwarnings("error")
def test_any_small_table_gives_strict_json_and_a_figure(data, count, n_columns, has_mean):
    def column(values):
        some = data.draw(st.lists(st.sampled_from(values), min_size=1, max_size=4))
        return data.draw(st.lists(st.sampled_from(some), min_size=count, max_size=count))

    found = compared(
        column([-1, 0, 1, 2]),
        {name: column(CELLS) for name in "xy"[:n_columns]},
        np.array(column(range(9))),
        ["2", *column(["", "2", "-1e9", "0.001"])[1:]] if has_mean else None,
        multi=";",
    )
    json.dumps([found.json(), found.of_items()], allow_nan=False)
    assert "nan" not in found.svg()
    ElementTree.fromstring(found.svg())
    for each in found.of_items():
        for name, interval in each.get("intervals", {}).items():
            assert not interval or 0 <= interval[0] <= each["by"][name] <= interval[1] <= 1
