"""Placing documents on a model's grids."""

from dataclasses import replace

import numpy as np

from ccgtool.data.corpus import Corpus, weigh
from ccgtool.data.embedding import Embedding
from ccgtool.data.model import Grid, Model
from ccgtool.data.rows import Rows, offsets
from ccgtool.errors import UsageError
from ccgtool.grid.batches import in_range, tally
from ccgtool.grid.inference import Plan, infer_position, infer_proportions
from ccgtool.grid.windows import Windows

# Stopping early keeps θ soft, and soft θ compares documents better than converged θ does.
DEFAULT_STEPS = 2
BYTES_PER_ROW = 4000  # About what θ takes for one document on one grid.
_AT_A_TIME = 8000
_PLAN = Plan(DEFAULT_STEPS, keep=96, allowance=24_000, quantum=1 / 800, most_words=8)


def embed(model: Model, corpus: Corpus, steps: int | None = None) -> Embedding:
    """θ for each document, after `steps` steps from flat. Words are matched to the model's."""
    if steps is not None and steps < 1:
        raise UsageError("--steps must be at least 1.")
    counts = weigh(
        in_range(corpus.matched_to(model.vocabulary, model.name).counts), model.weighting
    )
    wanted, plan = tally(counts)[0] > 0, replace(_PLAN, steps=steps or DEFAULT_STEPS)
    if plan.steps > 4:  # A sharp θ has no long tail to keep.
        plan = replace(plan, keep=64, allowance=4000)
    blocks = [Rows.stack(_on_grid(model, grid, counts, wanted, plan)) for grid in model.grids]
    return Embedding(
        _side_by_side(blocks), model.torus, model.identity, corpus.documents, model.kind
    )


def _on_grid(model: Model, grid: Grid, counts: Rows, wanted: np.ndarray, plan: Plan) -> list[Rows]:
    """θ in parts, so that the large table of windows is freed before they are joined."""
    windows = Windows.of(grid, model.torus, wanted)
    spans = (slice(start, start + _AT_A_TIME) for start in range(0, len(counts) or 1, _AT_A_TIME))
    if model.kind == "cg":
        windows = windows.logarithms()
    infer = infer_position if model.kind == "cg" else infer_proportions
    return [infer(counts.take(span), windows, plan).theta for span in spans]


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
