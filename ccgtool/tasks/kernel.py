"""The kernel between documents (Eq. 11), from any number of files about them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ccgtool.data.documents import Documents
from ccgtool.data.embedding import Embedding
from ccgtool.data.files import as_shards
from ccgtool.data.gram import Gram, mean_diagonal
from ccgtool.data.matching import Comparable, in_same_order
from ccgtool.data.rows import Rows
from ccgtool.errors import CcgError, UsageError
from ccgtool.grid.coarsening import smallest_forms
from ccgtool.inputs import Given, listed, whole_of
from ccgtool.keywords import public
from ccgtool.machine import in_parallel, in_stream, require_memory
from ccgtool.reporting import note, progress
from ccgtool.similarity.blending import blended
from ccgtool.similarity.features import BLOCK, Measure, Space, Vectorized, blocks, comparable
from ccgtool.similarity.nearest import nearest, require_approximable
from ccgtool.similarity.ranking import Leaders

# Given some rows, a function from some columns to that tile of the kernel.
Tiler = Callable[[slice], Callable[[slice], np.ndarray]]


@public()
def kernel(
    *files: Given,
    against: Given | Sequence[Given] = (),
    similarity: str = "hellinger",
    of: str = "cells",
    weighting: str = "log",
    top: int | None = None,
    approximate: bool = False,
) -> Gram:
    """The mean of the kernels of embeddings and corpora, each scaled to a mean diagonal of 1.

    With `against`, one for each input, the columns are its documents, and scales, IDF and centres
    are theirs. With `top`, each row keeps only that many of its largest positive values.
    """
    inputs = [whole_of(each, "embedding", "corpus", "kernel") for each in listed(files)]
    against = [whole_of(each, "embedding", "corpus") for each in listed(against)]
    if against and len(against) != len(inputs):
        raise UsageError("Give one `--against` for each input, in the same order.")
    is_of_one = len(inputs) == 1 and not isinstance(inputs[0], Gram)
    if approximate:
        require_approximable(
            bool(top) and is_of_one and isinstance(inputs[0], Embedding), similarity
        )
    inputs, documents = in_same_order(inputs)
    targets, columns = in_same_order(against) if against else (inputs, documents)
    _require_room(inputs[0].name, documents, columns, top)
    measure = Measure(similarity, of, weighting)
    if top and is_of_one:
        sides = _facing(inputs[0], targets[0], measure)
        matrix: Any = _top_of_one(*sides, min(top, len(columns)), approximate)
    else:
        tilers = [_tiler(*pair, measure) for pair in zip(inputs, targets, strict=True)]
        runs = _runs(inputs), _runs(targets)
        matrix = (
            _top(tilers, *runs, min(top, len(columns)))
            if top
            else _dense(tilers, *runs, not against)
        )
    gram = Gram(matrix, documents, columns if against else None)
    note(
        f"A {len(gram):,} x {len(columns):,} kernel"
        + (f", keeping the top {top:,} of each row." if top else ".")
    )
    if unplaced := int((~gram.placed).sum()):
        note(f"{unplaced:,} unplaced, with rows of zeros.")
    return gram


def _require_room(name: str, rows: Documents, columns: Documents, top: int | None) -> None:
    shape = f"{len(rows):,} x {len(columns):,}"
    if top:
        needed = 24 * len(rows) * min(top, len(columns))
        require_memory(needed, f"The top {top:,} of {name}'s {shape} kernel", "Lower `--top`.")
    else:
        require_memory(
            8 * len(rows) * len(columns),  # Whoever reads the kernel needs a copy's room as well.
            f"A dense {shape} kernel of {name}",
            "Keep each row's largest values with `--top 50`, or give the files straight to "
            "`ccg classify`, which needs no kernel.",
        )


def _runs(inputs: Sequence[Comparable]) -> list[slice]:
    """The shortest runs of rows that any input asks for."""
    count = len(inputs[0])
    plain = [slice(start, min(start + BLOCK, count)) for start in range(0, count, BLOCK)]
    return max([plain, *(blocks(part) for part in inputs if not isinstance(part, Gram))], key=len)


def _tiler(source: Comparable, target: Comparable, measure: Measure) -> Tiler:
    if isinstance(source, Gram) or isinstance(target, Gram):
        is_whole = isinstance(source, Gram) and source is target and source.against is None
        if not is_whole or not isinstance(matrix := getattr(source, "matrix", None), np.ndarray):
            raise CcgError(
                f"{source.name} is a kernel already, and only whole square ones can be averaged. "
                "Give the embedding or corpus that it came from."
            )
        scale = mean_diagonal(matrix.diagonal())
        return lambda rows: lambda columns: matrix[rows, columns] / scale
    part, target, space = _facing(source, target, measure)

    def tiler(rows: slice) -> Callable[[slice], np.ndarray]:
        compare = space.comparer(space.features(part, rows))
        return lambda columns: compare(space.features(target, columns)).T

    return tiler


def _facing(source: Any, target: Any, measure: Measure) -> tuple[Vectorized, Vectorized, Space]:
    """Two sides in the same columns, and the space that they are compared in."""
    among = as_shards(target)
    [source], [target] = smallest_forms(
        among if source is target else as_shards(comparable(source, target)), among
    )
    return source, target, blended(Space.around([target], measure), source, [target])


def _top_of_one(
    part: Vectorized, target: Vectorized, space: Space, top: int, approximate: bool
) -> Rows:
    parts = []
    runs = nearest(space, [(0, part)], [(0, target)], top, floor=0, approximate=approximate)
    for start, run, best in runs:
        parts.append(best.as_rows(len(run), len(target)))
        progress((start + len(run)) / len(part))
    return Rows.stack(parts)


def _top(
    tilers: Sequence[Tiler], row_runs: list[slice], column_runs: list[slice], top: int
) -> Rows:
    parts = []
    for rows in row_runs:
        each = np.arange(rows.stop - rows.start)
        leaders = Leaders.above(np.zeros(len(each)), top)
        tiles = in_stream(partial(_mean_tile, [tiler(rows) for tiler in tilers]), column_runs)
        for run, tile in zip(column_runs, tiles, strict=True):
            leaders.add(tile, each, np.arange(run.start, run.stop))
        parts.append(leaders.best().as_rows(len(each), column_runs[-1].stop))
        progress(rows.stop / row_runs[-1].stop)
    return Rows.stack(parts)


def _dense(
    tilers: Sequence[Tiler], row_runs: list[slice], column_runs: list[slice], mirror: bool
) -> np.ndarray:
    dense = np.empty((row_runs[-1].stop, column_runs[-1].stop), np.float32)
    for index, rows in enumerate(row_runs):
        tile = partial(_mean_tile, [tiler(rows) for tiler in tilers])
        in_parallel(
            partial(_fill, dense, tile, rows, mirror),
            column_runs[: index + 1] if mirror else column_runs,
        )
        progress((rows.stop / len(dense)) ** (2 if mirror else 1))
    return dense


def _mean_tile(tiles: Sequence[Callable[[slice], np.ndarray]], columns: slice) -> np.ndarray:
    total = tiles[0](columns)
    for tile in tiles[1:]:
        total += tile(columns)
    total /= len(tiles)
    return total


def _fill(
    dense: np.ndarray, tile: Callable[[slice], np.ndarray], rows: slice, mirror: bool, run: slice
) -> None:
    values = tile(run)
    if mirror and run == rows:
        values = (values + values.T) / 2  # Rounding must not break the symmetry.
    dense[rows, run] = values
    if mirror:
        dense[run, rows] = values.T
