"""A damaged or hostile file gives an error or a sound object, and nothing else."""

import contextlib
import io
import json
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from ccgtool.counting.tokenizer import Tokenizer
from ccgtool.data.archive import pack_json
from ccgtool.data.corpus import Corpus
from ccgtool.data.documents import Documents
from ccgtool.data.embedding import Embedding
from ccgtool.data.files import read_stream
from ccgtool.data.gram import Gram
from ccgtool.data.model import Grid, Model
from ccgtool.data.rows import Rows
from ccgtool.data.torus import Torus
from ccgtool.errors import CcgError
from ccgtool.tasks.vectorize import vectorize


def content_of(write):
    write(stream := io.BytesIO())
    return stream.getvalue()


def examples():
    corpus = vectorize(["salt oil", "", "rice oil beans"], stem="en")
    torus, rows = Torus((2, 2), (1, 1)), Rows.of(np.eye(4) + np.eye(4)[::-1])
    ones, documents = np.ones(4, np.float32), Documents.numbered(4)
    model = Model(
        torus, (Grid.of(rows, ones),), "x", corpus.vocabulary, ones, corpus.text_hashes, 3
    )
    stored = [corpus, model, Embedding(rows, torus, "x", documents), Gram(rows.dense(), documents)]
    yield from (content_of(each.write) for each in stored)
    for layout in ("csr", "csc", "coo", "bsr", "dia"):
        matrix = rows.csr().asformat(layout)
        yield content_of(lambda stream, matrix=matrix: sparse.save_npz(stream, matrix))


EXAMPLES = list(examples())


def read(content):
    return read_stream(io.BytesIO(content), "f.npz", ["corpus", "model", "embedding", "kernel"])


def check_sound(content):
    with contextlib.suppress(CcgError):
        stored = read(content)
        if isinstance(stored, Corpus | Model):
            Tokenizer.of(stored.vocabulary).keys("salt")
        stored.write(io.BytesIO())  # Reads what is loaded lazily.
        owners = stored.grids if isinstance(stored, Model) else [stored]
        for rows in (value for owner in owners for value in vars(owner).values()):
            if isinstance(rows, Rows):
                assert rows.indptr[0] == 0 and rows.indptr[-1] == len(rows.data)
                assert (rows.lengths >= 0).all() and len(rows.indices) == len(rows.data)
                assert ((rows.indices >= 0) & (rows.indices < rows.width)).all()
                assert (np.isfinite(rows.data) & (rows.data > 0)).all()


def changed(content, **arrays):
    return content_of(lambda stream: np.savez(stream, **{**np.load(io.BytesIO(content)), **arrays}))


@settings(max_examples=300)
@given(st.sampled_from(EXAMPLES), st.randoms(use_true_random=False))
def test_damaged_bytes(content, random):
    damaged = bytearray(content)
    for _ in range(random.randint(1, 3)):
        damaged[random.randrange(len(damaged))] = random.randrange(256)
    check_sound(bytes(damaged[: random.choice([None, None, random.randrange(len(damaged))])]))


@settings(max_examples=500)
@given(st.sampled_from(EXAMPLES), st.randoms(use_true_random=False))
def test_false_arrays(content, random):
    key, array = random.choice(list(np.load(io.BytesIO(content)).items()))
    kind = random.choice(["i8", "u8", ">i4", "f2", "f8", "?", "c8", "U3"])
    if array.dtype.kind != "S" and array.size:
        array = array.astype(float)
        array.flat[random.randrange(array.size)] = random.choice([-1, 0, 9, 2**31, 2**62, np.nan])
        with np.errstate(all="ignore"):
            array = array.astype(kind)
    array = random.choice([array, array, array.ravel()[1:], array[None], array.ravel()[::-1]])
    check_sound(changed(content, **{key: array}))


@settings(max_examples=200)
@given(
    st.sampled_from(EXAMPLES[:4]),
    st.integers(0, 9),
    st.sampled_from(
        [None, -1, 0, 10**30, True, 1.5, "", "model", [], [0], [[]], ["x"], [2] * 9, {}]
    ),
)
def test_false_headers(content, index, value):
    header = json.loads(np.load(io.BytesIO(content))["ccg"].tobytes())
    header[list(header)[index % len(header)]] = value
    check_sound(changed(content, ccg=pack_json(header)))


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"indptr": np.array([0, 10**8, 0, 0, 0]), "indices": np.zeros(0, int)}, "cannot read"),
        ({"indices": np.full(8, 4)}, "do not fit"),
        ({"data": np.full(8, np.nan)}, "NaN"),
        ({"data": np.full(8, -1)}, "negative"),
        ({"data": np.full(8, 3e38), "indices": np.zeros(8, int)}, "infinite"),
        ({"data": np.full(8, None)}, "cannot read"),
        ({"shape": np.array([4, 2**30])}, "limits are"),
        ({"ccg": pack_json({"kind": "corpus", "version": 99})}, "Upgrade"),
    ],
)
def test_each_fault_is_named(arrays, cause):
    with pytest.raises(CcgError, match=cause):
        read(changed(EXAMPLES[4], **arrays))


def test_a_false_size_allocates_nothing():
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**13,)}
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(EXAMPLES[4])) as old, zipfile.ZipFile(stream, "w") as new:
        for name in old.namelist():
            false = content_of(lambda npy: np.lib.format.write_array_header_1_0(npy, header))
            new.writestr(name, false if name == "data.npy" else old.read(name))
    with pytest.raises(CcgError, match="cannot read it"):
        read(stream.getvalue())
