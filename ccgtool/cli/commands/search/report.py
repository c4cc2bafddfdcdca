"""A search's islands as a table, under a small coloured picture of the grid at a terminal."""

from collections.abc import Sequence

import numpy as np
from rich.console import Console
from rich.text import Text

from ccgtool.atlas.palette import island_colour
from ccgtool.cli.output import at_terminal, print_json, show, show_examples
from ccgtool.data.sheets import Sheet
from ccgtool.tasks.search import Search

_MOST_ROWS, _MOST_COLUMNS = 20, 48
_SHADES = "░▒▓█"  # They show the relief on any background, and without colour.


def report(found: Search, as_json: bool) -> None:
    numbered = list(enumerate(found, start=1))
    if as_json:
        islands = [
            {
                "island": number,
                "place": island.place,
                "cells": len(island.cells),
                "share": island.share,
                "words": island.words,
                "documents": island.ids,
                "examples": [example._asdict() for example in island.examples],
            }
            for number, island in numbered
        ]
        return print_json(
            {"query": found.query.text, "islands": islands, "elsewhere": found.elsewhere.ids}
        )
    columns = ["island", "place", "share", "documents", "words", "examples"]
    rows = [
        [
            number,
            ",".join(map(str, island.place)),
            island.share,
            len(island.ids),
            ", ".join(island.words),
            ", ".join(example.id for example in island.examples),
        ]
        for number, island in numbered
    ]
    examples = {number: island.examples for number, island in numbered}
    if strays := found.elsewhere.ids:
        shown = ", ".join(example.id for example in found.elsewhere.examples)
        rows.append([None, "", None, len(strays), "(no island explains these)", shown])
    if not at_terminal():
        return show(Sheet(columns, rows))
    _draw_islands(found)
    show(Sheet(columns[:-1], [row[:-1] for row in rows]), share=".0%")
    show_examples("island", examples)


def _draw_islands(found: Search) -> None:
    """One axis is a strip. With more than two, each spot shows its highest cell."""
    console, grid = Console(), found.model.torus.grid
    height, width = (1, grid[0]) if len(grid) == 1 else grid[:2]
    # A character is about twice as tall as it is wide.
    zoom = min(2, min(_MOST_COLUMNS, console.width - 2) / width, 2 * _MOST_ROWS / height)
    rows, columns = max(1, round(height * zoom / 2)), max(1, round(width * zoom))
    cells = np.arange(len(found.height)).reshape(height, width, -1)
    owners = found.island_of_cell
    relief = np.where(owners >= 0, found.height, 0)

    spots = []
    for band in _bands(height, rows):
        blocks = [cells[band, across].ravel() for across in _bands(width, columns)]
        highest = [block[relief[block].argmax()] for block in blocks]
        spots.append([_spot(int(owners[cell]), float(relief[cell])) for cell in highest])
    for index, island in reversed(list(enumerate(found.islands))):
        down, across = (0, island.place[0]) if len(grid) == 1 else island.place[:2]
        number = str(index + 1)
        left = max(0, min(across * columns // width, columns - len(number)))
        style = f"bold reverse {island_colour(index)}"
        spots[down * rows // height][left : left + len(number)] = [(d, style) for d in number]
    for row in spots:
        console.print(Text.assemble("  ", *row))


def _bands(extent: int, count: int) -> Sequence[slice]:
    starts = [index * extent // count for index in range(count)]
    return [slice(a, max(a + 1, b)) for a, b in zip(starts, [*starts[1:], extent], strict=True)]


def _spot(island: int, relief: float) -> tuple[str, str]:
    if island < 0:
        return "·", "dim"
    return _SHADES[min(3, int(4 * relief**0.5))], island_colour(island)
