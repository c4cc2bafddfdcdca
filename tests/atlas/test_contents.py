import base64
import re
import zlib

import pytest
from awkward import COLUMN, fit_sheet, read_sheet

import ccgtool
from ccgtool.atlas.page import make_map
from ccgtool.data.files import load


@pytest.fixture(scope="module")
def awkward(ccg, tmp_path_factory):
    return [load(path) for path in fit_sheet(ccg, tmp_path_factory.mktemp("awkward"))]


def everything_in(page):
    blocks = re.findall(r'data-kind="\w+">([^<]*)<', page.html)
    return page.html.encode() + b"".join(zlib.decompress(base64.b64decode(it)) for it in blocks)


def test_a_column_rides_along_only_when_named(awkward):
    plain = everything_in(make_map(*awkward, color=COLUMN))
    assert b"=SUM(A1)4" in plain
    assert b"secret" not in plain
    assert b"email" not in plain
    assert b"p7@secret.example" in everything_in(make_map(*awkward, columns=["topic, Email"]))


def test_without_text_the_page_has_words_but_no_text_id_or_label(awkward):
    page = make_map(*awkward, no_text=True)
    assert b"apple" in everything_in(page)
    assert b"SUM(A1)" not in everything_in(page)
    assert "block-counts" not in page.html
    assert "block-windows" not in page.html


def test_without_text_a_listed_label_of_one_document_is_kept_back(sample_csv):
    texts = [row["text"] for row in read_sheet(sample_csv)]
    tags = ["billing; Ann Lee"] + ["billing; delivery", "delivery", ""] * len(texts)
    corpus = ccgtool.vectorize({"text": texts, "tags": tags[: len(texts)]}, text="text")
    model = ccgtool.fit(corpus, "8x8", "2x2")
    held = everything_in(make_map(model, corpus, color="tags", multi=";", no_text=True))
    assert b'"billing"' in held
    assert b"Ann Lee" not in held
