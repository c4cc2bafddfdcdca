import gzip
import io

import numpy as np
import pytest
from scipy import sparse
from scipy.io import mmwrite

from ccgtool.data.files import load
from ccgtool.errors import CcgError

DENSE = np.array([[2, 0, 0, 1, 0, 0], [0] * 6, [0, 3, 0, 0, 0, 4], [5, 0, 0, 0, 0, 0]])
BANNER = "%%MatrixMarket matrix coordinate integer general\n"


@pytest.mark.parametrize("kind", [sparse.csr_array, sparse.csr_matrix])
@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "bsr", "dia"])
def test_every_layout_of_save_npz(layout, kind, tmp_path):
    matrix = kind(DENSE).tobsr((2, 3)) if layout == "bsr" else kind(DENSE).asformat(layout)
    sparse.save_npz(tmp_path / "m.npz", matrix)
    assert np.array_equal(load(tmp_path / "m.npz").counts.dense(), DENSE)


@pytest.mark.parametrize(
    "matrix", [DENSE, sparse.coo_array(DENSE / 2), sparse.coo_array(DENSE @ DENSE.T)]
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_matrix_market(matrix, pack, tmp_path):
    mmwrite(stream := io.BytesIO(), matrix)
    (tmp_path / "m").write_bytes(pack(stream.getvalue()))
    assert np.array_equal(load(tmp_path / "m").counts.dense(), sparse.coo_array(matrix).toarray())


def test_repeated_entries_add_up_and_fractions_survive(tmp_path):
    (tmp_path / "m.mtx").write_text(BANNER + "1 2 3\n1 2 1.5\n1 2 1\n1 1 0")
    assert load(tmp_path / "m.mtx").counts.data.tolist() == [2.5]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("2 2 2\n1 1 1\n", "damaged"),
        ("2 2 1\n1 1 1\n2 2 1\n", "damaged"),
        ("2 2 1\n3 1 1\n", "Line 3"),
        ("2 2 1\n1 1 2,5\n", "line 3"),
        ("2 2 1\n1 1 nan\n", "NaN"),
        ("2 2 1\n1 1 1e60\n", "infinite"),
        ("2 2 2\n1 1 -1\n1 1 2\n", "negative"),
        ("2 2 999999999999\n1 1 1\n", "cut short"),
        ("999999999999 2 1\n1 1 1\n", "limits are"),
        ("2 2\n", "damaged"),
    ],
)
def test_bad_matrix_market_is_named(body, cause, tmp_path):
    (tmp_path / "m.mtx").write_text(BANNER + body)
    with pytest.raises(CcgError, match=cause):
        load(tmp_path / "m.mtx")
