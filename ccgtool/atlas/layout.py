"""What the page and the still figure both need to know before they draw."""

from collections.abc import Sequence

import numpy as np

from ccgtool.atlas.palette import topic_colours
from ccgtool.data.corpus import Corpus
from ccgtool.data.files import Shards
from ccgtool.data.model import Model
from ccgtool.data.rows import Rows
from ccgtool.data.torus import Torus
from ccgtool.errors import CcgError
from ccgtool.grid.placing import main_windows


def require_flat(model: Model) -> None:
    if len(model.torus.grid) != 2:
        raise CcgError(
            f"A map needs a 2-D grid, and {model.name} is {model.torus}. Fit again with, say, "
            "`--grid 40x40 --window 4x4`; `ccg topics` and `ccg search` take any grid."
        )


def rows_of_ids(corpus: Shards[Corpus], ids: Sequence[str]) -> list[int]:
    """The first row with each id."""
    known = corpus.documents().ids if ids else []
    if unknown := [id for id in ids if id not in known]:
        raise CcgError(
            f"{corpus.name} has no document {unknown[0]!r}. "
            "List its ids with `ccg info --documents`."
        )
    return [known.index(id) for id in ids]


def name_places(
    torus: Torus, of_cell: np.ndarray, count: int, density: np.ndarray
) -> tuple[np.ndarray, list[str]]:
    """(topics, 2): where to write each name, as (row, column) deep in its region; and colours."""
    grid = torus.grid
    blur = Torus(grid, tuple(min(extent, max(2, extent // 12)) for extent in grid))
    weights = np.sqrt(density) + 1e-9
    cells = []
    for region in range(count):
        inside = of_cell == region
        depth = inside * weights
        for _ in range(2):
            depth = blur.spread(blur.window_means(depth))
        cells.append(int((depth * inside).argmax()))
    places = np.stack(np.unravel_index(cells, grid), axis=1) + 0.5
    return places, topic_colours(places / grid)


def cell_density(torus: Torus, theta: Rows) -> np.ndarray:
    """(cells,): the documents' cell usage Λ, summed and scaled to a total of 1."""
    usage = torus.spread(theta.column_sums())
    return usage / (usage.sum() or 1)


def group_densities(theta: Rows, members: Rows, model: Model) -> np.ndarray:
    """(groups, cells): the mean cell usage Λ of each group's placed documents."""
    size, n_groups = theta.width, members.width
    theta = theta.take(members.entry_rows())
    bins = np.repeat(members.indices.astype(np.int64) * size, theta.lengths) + theta.indices
    sums = np.bincount(bins, theta.data, n_groups * size).reshape(n_groups, size)
    return model.torus.spread(sums / np.maximum(sums.sum(axis=1, keepdims=True), 1e-30))


def windows_of(model: Model, shards: Shards[Corpus]) -> Rows:
    return Rows.stack([main_windows(model, shard) for shard in shards])
