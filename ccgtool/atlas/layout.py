"""What the page and the still figure both need to know before they draw."""

from collections.abc import Sequence

import numpy as np

from ccgtool.atlas.palette import topic_colours
from ccgtool.data.corpus import Corpus
from ccgtool.data.files import Shards
from ccgtool.data.model import Model
from ccgtool.data.torus import Torus
from ccgtool.errors import CcgError
from ccgtool.tasks.topics.regions import Regions


def require_flat(model: Model) -> None:
    if len(model.torus.grid) != 2:
        raise CcgError(
            f"A map needs a 2-D grid, and {model.name} is {model.torus}. Fit again with, say, "
            "`--grid` 40x40 `--window` 4x4; `ccg topics` and `ccg search` take any grid."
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


def name_places(regions: Regions) -> tuple[np.ndarray, list[str]]:
    """(topics, 2): where to write each name, as (row, column) deep in its region; and colours."""
    grid = regions.torus.grid
    blur = Torus(grid, tuple(min(extent, max(2, extent // 12)) for extent in grid))
    weights = np.sqrt(regions.density) + 1e-9
    cells = []
    for region in range(len(regions)):
        inside = regions.of_cell == region
        depth = inside * weights
        for _ in range(2):
            depth = blur.spread(blur.window_means(depth))
        cells.append(int((depth * inside).argmax()))
    places = np.stack(np.unravel_index(cells, grid), axis=1) + 0.5
    return places, topic_colours(places / grid)
