"""Placing documents on a model's grids."""

from dataclasses import replace

import numpy as np

from ccgtool.data.corpus import Corpus, weigh
from ccgtool.data.embedding import Embedding
from ccgtool.data.model import Model
from ccgtool.data.rows import Rows, offsets
from ccgtool.errors import UsageError
from ccgtool.grid.batches import in_range, tally
from ccgtool.grid.inference import Plan, place
from ccgtool.grid.windows import Windows

# Stopping early keeps θ soft, and soft θ compares documents better than converged θ does.
DEFAULT_STEPS = 2
BYTES_PER_ROW = 4000  # About what θ takes for one document on one grid.
_PLAN = Plan(DEFAULT_STEPS, keep=96, allowance=24_000, quantum=1 / 800, most_words=8)


def embed(model: Model, corpus: Corpus, steps: int | None = None) -> Embedding:
    """θ for each document, after `steps` steps from flat. Words are matched to the model's."""
    if steps is not None and steps < 1:
        raise UsageError("--steps must be at least 1.")
    counts = weigh(
        in_range(corpus.matched_to(model.vocabulary, model.name).counts), model.weighting
    )
    wanted, plan = tally(counts)[0] > 0, replace(_PLAN, steps=steps or DEFAULT_STEPS)
    blocks = [
        place(counts, Windows.of(grid, model.torus, wanted), model.kind, plan).theta
        for grid in model.grids
    ]
    return Embedding(
        _side_by_side(blocks), model.torus, model.identity, corpus.documents, model.kind
    )


def _side_by_side(blocks: list[Rows]) -> Rows:
    if len(blocks) == 1:
        return blocks[0]
    indptr, width = offsets(np.sum([block.lengths for block in blocks], axis=0)), blocks[0].width
    indices, data = np.empty(indptr[-1], np.int32), np.empty(indptr[-1], np.float32)
    starts = indptr[:-1]
    for number, block in enumerate(blocks):
        places = (starts - block.indptr[:-1]).repeat(block.lengths) + np.arange(len(block.data))
        indices[places], data[places] = block.indices + number * width, block.data
        starts = starts + block.lengths
    return Rows(indptr, indices, data, width * len(blocks))
