import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from ccgtool.data.archive import pack_json
from ccgtool.data.cells import LazyColumns, PackedCells


@given(st.lists(st.text('"\\,[]a\né', max_size=6), min_size=1, max_size=8))
@example(["\\" * 9, "\\" * 10 + '"'])
def test_a_few_cells_are_those_of_the_whole_column(cells):
    cells = cells * 5
    packed = PackedCells(pack_json(cells), len(cells), "it")
    for row in range(len(cells)):
        assert packed(np.array([row])) == [cells[row]]
    assert packed(None) == cells


def test_taking_rows_twice_unpacks_only_the_last():
    asked = []
    whole = LazyColumns(["text"], lambda _name, rows: asked.append(rows.tolist()) or ["x"])
    assert LazyColumns.taken(LazyColumns.taken(whole, slice(4, 9), 10), [2], 5)["text"] == ["x"]
    assert asked == [[6]]
