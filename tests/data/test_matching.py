import pytest

from ccgtool.data.documents import Documents
from ccgtool.data.matching import match_documents
from ccgtool.errors import CcgError


def named(ids):
    return Documents(list(ids), [""] * len(ids))


@pytest.mark.parametrize(
    ("left", "right", "rows"),
    [
        (named("abc"), named("cab"), [1, 2, 0]),
        (named("abc"), Documents.numbered(3), [0, 1, 2]),
        (named("aab"), named("aab"), [0, 1, 2]),
    ],
)
def test_pairs_go_by_id_or_else_by_row(left, right, rows):
    assert match_documents(left, right, "left", "right").tolist() == rows


@pytest.mark.parametrize(
    ("left", "right", "message"),
    [
        (named("abx"), named("aby"), "only left has 'x'; only right has 'y'"),
        (named("abc"), Documents.numbered(2), "left has 3 documents and right has 2"),
        (named("aab"), named("aba"), "left repeats the ids 'a'"),
    ],
)
def test_a_mismatch_shows_examples(left, right, message):
    with pytest.raises(CcgError, match=message):
        match_documents(left, right, "left", "right")
