"""Saved rows."""

import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccgtool.data.sheets import Sheet, cell_text, neutralised

CELLS = st.none() | st.integers() | st.floats() | st.text('a é,\t"\r\n=;\\')


@pytest.mark.parametrize(("ending", "separator"), [("csv", ","), ("tsv", "\t")])
@given(st.integers(1, 3).flatmap(lambda width: st.lists(st.tuples(*[CELLS] * width), min_size=1)))
def test_every_cell_is_read_back_in_its_place(tmp_path_factory, ending, separator, rows):
    path = tmp_path_factory.mktemp("sheet") / f"rows.{ending}"
    columns = list("abc"[: len(rows[0])])
    Sheet(columns, rows).save(path)
    with path.open(encoding="utf-8-sig", newline="") as stream:
        read = list(csv.reader(stream, delimiter=separator))
    assert read == [columns, *(list(map(neutralised, row)) for row in rows)]


def test_numbers_are_short_and_gaps_are_empty():
    assert list(map(cell_text, [1 / 3, 7, float("nan"), None])) == ["0.333333", "7", "", ""]
