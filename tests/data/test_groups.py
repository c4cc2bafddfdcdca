import re
from collections import Counter
from datetime import date, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccgtool import vectorize
from ccgtool.data.groups import group
from ccgtool.data.values import read_amounts

DAYS = [date(2023, 1, 5) + timedelta(9 * step) for step in range(40)]


def named(cells):
    groups = group(cells)
    return [groups.names[index] for index in groups.of_document]


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y/%m/%d",
        "%d/%m/%Y",
        "%m/%d/%y",
        "%d.%m.%Y",
        "%d-%b-%y",
        "%B %d, %Y",
        "%Y-%m-%dT23:30:00+02:00",
        "%Y-%m-%d 08:15:00.25",
        "%m/%d/%Y 9:05 PM",
        "%a, %d %b %Y 10:00:00 -0500 (EST)",
        "%a %b %d 10:00:00 UTC %Y",
        "%Y年%m月%d日",
        "%Y%m%d",
        "%Y-%m",
        "%b %Y",
    ],
)
def test_every_spelling_of_a_date_gives_the_same_periods(spelling):
    def spelled(day):  # On Windows, strftime takes only the letters of the code page.
        return re.sub("[ -~]+", lambda part: day.strftime(part[0]), spelling)

    assert named(list(map(spelled, DAYS))) == [f"{day:%Y-%m}" for day in DAYS]


def test_periods_suit_the_span():
    def periods(step):
        return group([str(date(2020, 1, 6) + timedelta(step * i)) for i in range(10)]).names

    assert periods(1)[0] == "2020-01-06"
    assert periods(5)[0] == "week of 2020-01-06"
    assert periods(90)[0] == "2020 Q1"
    assert periods(400)[0] == "2020"
    assert group(["Mar 2024", "Feb 2024"]).names == ["2024-02", "2024-03"]


def test_a_stray_date_does_not_coarsen_the_periods():
    assert set(named(["1970-01-01", *map(str, DAYS * 10)])) >= {"2023-01", "2023-12"}


def test_dates_that_could_be_read_two_ways_are_kept_as_typed_with_the_reason(notes):
    groups = group(["01/02/2024", "01/03/2024", "01/04/2024"])
    assert groups.kind == "categories"
    assert "day first or month first" in notes.text


@pytest.mark.parametrize(
    "spell", [str, "${:,}".format, lambda n: f"{n:,},00".replace(",", ".", n > 999)]
)
def test_numbers_fall_into_round_ranges(spell):
    groups = group([spell(number) for number in range(0, 6000, 7)])
    assert groups.names == [
        "under 1000",
        *(f"{n}000 to {n}999" for n in range(1, 5)),
        "5000 or more",
    ]


def test_few_numbers_keep_their_values_in_order():
    assert group(["10", "2", "2.0", "", "1"]).names == ["1", "2", "10", "(blank)"]


def test_categories_ignore_case_and_codes_are_not_numbers():
    assert named(["North", "north ", "North", "South"]) == ["North"] * 3 + ["South"]
    assert group(["007", "012", "A1", "May"]).kind == "categories"


@given(st.lists(st.floats(-1e12, 1e12, width=64) | st.integers(-5, 99), min_size=1, max_size=80))
def test_ranges_keep_the_order_of_any_numbers(numbers):
    groups = group([f"{number:.4f}" for number in sorted(numbers)])
    assert groups.kind == "numbers"
    assert groups.of_document.tolist() == sorted(groups.of_document)


@given(st.lists(st.text() | st.from_regex(r"[\d./: -]{1,12}", fullmatch=True), max_size=30))
def test_any_cells_each_get_one_group(cells):
    groups = group(cells)
    assert groups.sizes.sum() == len(cells)
    assert groups.sizes.all()


def groups_of_case(name, column="date"):
    return group(
        vectorize(Path(__file__).parents[1] / "cases/columns" / name).column(column), column
    )


@pytest.mark.parametrize(
    ("name", "kind", "start"),
    [
        ("forms-dates.csv", "dates", ["week of 2023-01-09", "week of 2023-01-16"]),
        ("dotted-time.csv", "dates", ["2024-01", "2024-02"]),
        ("unix-dates.csv", "dates", ["2023-01", "2023-02"]),
        ("dates-with-gaps.csv", "dates", [*(f"2024-0{n}" for n in range(1, 8)), "(other)"]),
        ("month-names.csv", "steps", ["January", "February", "March", "April"]),
        ("decades.csv", "steps", ["1790s", "1800s", "1810s"]),
    ],
)
def test_exported_columns_come_in_the_order_of_time(name, kind, start):
    groups = groups_of_case(name)
    assert (groups.kind, groups.names[: len(start)]) == (kind, start)


def test_forms_of_a_label_are_one_group():
    assert groups_of_case("label-forms.csv", "label").names == ["billing", "login"]


@pytest.mark.parametrize(
    "cell",
    [
        "13. März 2024",
        "mercredi 13 mars 2024 à 10h30",
        "13 de marzo de 2024",
        "13 марта 2024 г.",
        "Wednesday, March 13th, 2024 at 5pm",
        "13MAR2024:10:00:00",
        "13/Mar/24 9:05 AM",
        "2024. 3. 13. 오후 3:00",
        "2024년 3월 13일",
        "10:30 13/03/2024",
        "13/03/2024, 09:01",
        "20240313T103000Z",
        "Wed Mar 13 10:00:00 +0000 2024",
        "2024-03-13-05:00",
    ],
)
def test_each_documents_day_is_kept(cell):
    assert group([cell, "", "n/a"]).days.tolist() == [date(2024, 3, 13), None, None]


@pytest.mark.parametrize(
    ("heading", "cell", "day"),
    [
        ("created_utc", "1710325800", date(2024, 3, 13)),
        ("postedAt", "1710325800000", date(2024, 3, 13)),
        ("ts", "1710325800.000200", date(2024, 3, 13)),
        ("Start Date", "45364.5", date(2024, 3, 13)),
        ("candidate", "1710325800", None),
        ("response time", "45364", None),
    ],
)
def test_numbers_are_dates_only_under_a_heading_of_time(heading, cell, day):
    days = group([cell], heading).days
    assert (None if days is None else days[0]) == day


@pytest.mark.parametrize(
    "ordered",
    [
        ["Jan", "Sept", "Dec."],
        ["janvier", "juin", "juillet", "août"],
        ["Mon", "Tue", "Sun"],
        ["Q4 2023", "Q1 2024", "Q2 2024"],
        ["Week 2", "Week 10"],
        ["Under 18", "18-24", "65+"],
    ],
)
def test_steps_keep_their_order(ordered):
    assert group(ordered[::-1] + ordered[-1:]).names == ordered


@pytest.mark.parametrize(
    "cells", [["10.1.20.5", "10.2.20.7"], ["2024-01-03-0001", "2024-01-04-0002"]]
)
def test_codes_are_not_dates(cells):
    assert group(cells).kind == "categories"


@pytest.mark.parametrize("cell", ["(20.5)", "20,50-", "－２０．５", "EUR -20.50", "($20.50)"])
def test_accountants_and_full_width_numbers(cell):
    assert group([cell, "3"]).names == ["-20.5", "3"]


def test_centuries_of_dates_come_in_decades_unless_a_period_is_asked():
    dates = [f"{year}-12-05" for year in range(1790, 2025)]
    assert group(dates).names == [f"{year}s" for year in range(1790, 2030, 10)]
    assert len(group(dates, period="year").names) == len(dates)


@pytest.mark.parametrize("strays", [["1900-01-01"] * 8, ["2099-12-31"] * 8, ["2013-05-06"]])
@pytest.mark.parametrize("period", [None, "month"])
def test_placeholders_and_slips_are_no_periods(strays, period):
    groups = group([*map(str, DAYS), *strays], period=period)
    assert groups.timeline == [f"2023-{month:02}" for month in range(1, 13)]


def test_an_earlier_wave_is_no_stray():
    assert group(["2019-03-01"] * 10 + ["2024-03-02"] * 90).timeline[0] == "2019"


@pytest.mark.parametrize(
    ("heading", "cells", "timeline"),
    [
        ("Year", ["2021", "2019"], ["2019", "2020", "2021"]),
        ("price", ["2021", "2019"], []),
        ("", ["Wave 2", "Wave 1"], ["Wave 1", "Wave 2"]),
        ("", ["Mar", "Feb"], ["Feb", "Mar"]),
        ("", ["Under 18", "18-24"], []),
        ("", ["Mon", "Tue"], []),
    ],
)
def test_only_steps_of_time_have_a_timeline(heading, cells, timeline):
    assert group(cells, heading).timeline == timeline


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1 star", "4 stars", "4,5 Stars", "3"], [1, 4, 4.5, 3]),
        (["1 Stern", "4 Sterne"], [1, 4]),
        (["1 étoile", "4 étoiles"], [1, 4]),
        (["4/5", "3.5 / 5"], [4, 3.5]),
        (["4.0 out of 5 stars", "1.0 out of 5 stars"], [4, 1]),
        (["1 - Poor", "3", "5 (Great)"], [1, 3, 5]),
        (["★★☆☆☆", "⭐⭐⭐", "4★"], [2, 3, 4]),
        (["1e3", "$1,200"], [1000, 1200]),
        (["3 days", "4 hours"], []),
        (["4/5", "8/10"], []),
        (["1.2k", "900"], []),
        (["2024-01-03", "2024-02-03"], []),
        (["3 March", "4 April"], []),
    ],
)
def test_ratings_are_read_as_people_type_them(cells, numbers):
    assert list(read_amounts(Counter(cells)).values()) == numbers


def test_ratings_come_in_order():
    cells = ["4 stars"] * 20 + ["4", "1 star", "5 stars", "no idea"]
    assert group(cells).names == ["1 star", "4 stars", "5 stars", "no idea"]


def test_a_few_years_keep_their_names():
    years = ["1996", "2004", "2012", "2024"]
    assert group(years, "year").names == years
