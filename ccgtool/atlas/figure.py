"""The map as a still figure: its topics, a keyword (Fig. 1a) or documents' windows (Fig. 1b)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ccgtool.atlas.drawing import Drawing
from ccgtool.atlas.layout import (
    cell_density,
    group_densities,
    name_places,
    require_flat,
    rows_of_ids,
    windows_of,
)
from ccgtool.atlas.palette import group_colours, island_colour
from ccgtool.atlas.privacy import impersonal_groups, without_private_words
from ccgtool.data.corpus import Corpus
from ccgtool.data.destination import ending_of, writing
from ccgtool.data.groups import Groups, group
from ccgtool.data.model import Model
from ccgtool.data.rows import Rows
from ccgtool.data.snippets import fetch
from ccgtool.data.streams import Source
from ccgtool.data.torus import coordinates, squared_distances
from ccgtool.errors import UsageError
from ccgtool.grid.placing import explain, main_windows, theta_of
from ccgtool.inputs import CorpusLike, ModelLike, corpus_of, model_of
from ccgtool.keywords import public
from ccgtool.tasks.search import Search
from ccgtool.tasks.search import search as find
from ccgtool.tasks.topics import Topics, find_topics

_WORDS_PER_CELL = 3
_MOST_GROUPS_LISTED = 20


@dataclass(frozen=True)
class Figure:
    svg: str = field(repr=False)
    n_words: int

    def save(self, path: Source) -> None:
        with writing(path, ending_of(path, [".svg"])) as stream:
            stream.write(self.svg.encode())

    def _repr_svg_(self) -> str:
        return self.svg


@public()
def make_figure(
    model: ModelLike,
    corpus: CorpusLike,
    *,
    color: str | None = None,
    no_text: bool = False,
    count: int | None = None,
    names: Source | Mapping[Any, str] | None = None,
    search: str | None = None,
    document: str | Sequence[str] = (),
    title: str | None = None,
) -> Figure:
    """Shade by a keyword, else by a column, else by topic. `document` has the ids to draw."""
    model = model_of(model)
    require_flat(model)
    if no_text and document:
        raise UsageError("A figure without documents cannot draw one. Drop one of the two options.")
    model = without_private_words(model) if no_text else model
    corpus = corpus_of(corpus, model)
    rows = rows_of_ids(corpus, document)
    drawing = Drawing(model.torus.grid, title)
    found = None if search is None else find(model, corpus, search)
    if found:
        _shade_islands(drawing, found)
    elif color is not None or not rows:
        groups = None
        if color is not None:
            cells = [cell for shard in corpus for cell in shard.column(color)]
            heading = corpus[0].heading(color)
            groups = (
                impersonal_groups(corpus[0], heading, cells) if no_text else group(cells, heading)
            )
        _shade_topics(drawing, model, find_topics(model, corpus, count, names=names), groups)
    if rows:
        _draw_windows(drawing, model, fetch(corpus, np.array(rows)))
    _write_words(drawing, model, found, faint=bool(rows))
    return Figure(drawing.svg(), drawing.n_words)


def search_figure(found: Search) -> Figure:
    require_flat(found.model)
    drawing = Drawing(found.model.torus.grid, None)
    _shade_islands(drawing, found)
    _write_words(drawing, found.model, found, faint=False)
    return Figure(drawing.svg(), drawing.n_words)


def _shade_islands(drawing: Drawing, found: Search) -> None:
    colours = [island_colour(index) for index in range(len(found.islands))]
    drawing.shade(found.island_of_cell, colours, 0.06 + 0.5 * found.height**0.6)
    drawing.borders(found.island_of_cell)
    drawing.caption(f"The islands of “{found.query.text}”")
    for number, (island, colour) in enumerate(zip(found.islands, colours, strict=True), start=1):
        drawing.write(str(number), np.add(island.place, 0.5), 24, bold=True)
        drawing.caption(f"{number}. {', '.join(island.words[:8])} ({island.share:.0%})", colour)


def _shade_topics(drawing: Drawing, model: Model, topics: Topics, groups: Groups | None) -> None:
    regions = topics.regions
    theta = theta_of(windows_of(model, topics.corpus))
    density = cell_density(model.torus, theta)
    places, colours = name_places(model.torus, regions.of_cell, len(regions), density)
    density = (density / np.quantile(density[density > 0], 0.95)).clip(0, 1)
    if groups:
        colours = group_colours(groups.kind, groups.n_proper, len(groups.names))
        by_group = group_densities(
            theta, Rows.one_each(groups.of_document, len(groups.names)), model
        )
        # Between counts, which hide small groups, and rates, which let a tiny one take over.
        by_group *= (groups.sizes / np.sqrt(groups.sizes + groups.sizes.mean() / 2))[:, None]
        lead = by_group.max(axis=0) / np.maximum(by_group.sum(axis=0), 1e-30)
        drawing.shade(by_group.argmax(axis=0), colours, 0.55 * lead * (0.4 + 0.6 * density))
        for name, colour in list(zip(groups.names, colours, strict=True))[:_MOST_GROUPS_LISTED]:
            drawing.caption(name, colour)
    else:
        drawing.shade(regions.of_cell, colours, 0.08 + 0.42 * density)
    drawing.borders(regions.of_cell)
    for name, at in zip(regions.names, places, strict=True):
        drawing.write(", ".join(name.split(", ")[:2]), at, 17, bold=True)


def _draw_windows(drawing: Drawing, model: Model, documents: Corpus) -> None:
    """One document's windows have a colour each; several documents have a colour each."""
    torus, names = model.torus, model.vocabulary.names
    windows = main_windows(model, documents)
    for row, id in enumerate(documents.documents.ids):
        explained = explain(model, windows.take(slice(row, row + 1)), documents.counts.row(row)[0])
        drawing.caption(f"Document {id}" + ("" if explained else " is unplaced: no word is known"))
        for index, window in enumerate(explained):
            colour = island_colour(row if len(documents) > 1 else index)
            drawing.window(window.position, torus.window, colour, 1 + 14 * window.share)
            words = [names[word] for word in window.words]
            drawing.caption(f"{window.share:.0%}: {', '.join(words[:14])}", colour)
            cells = torus.cells_of[window.position]
            for word, pi in zip(words, model.grids[0].pi_of(window.words)[:, cells], strict=True):
                drawing.write(
                    word, np.add(coordinates(torus, cells[pi.argmax()]), 0.5), 12, bold=True
                )


def _write_words(drawing: Drawing, model: Model, found: Search | None, faint: bool) -> None:
    """Up to three words a cell, the weightiest first, each once in a patch."""
    torus, pi = model.torus, model.grids[0].pi_above_background()
    words = pi.entry_rows()
    weights, is_lit = pi.data * model.idf[words], np.full(len(words), not faint)
    ranks = weights
    if found:
        is_lit &= (found.island_of_cell >= 0)[pi.indices] & found.co_occurs[words]
        ranks = weights + is_lit * weights.max(initial=0)
    order = np.argsort(-ranks, kind="stable")
    by_cell = order[np.argsort(pi.indices[order], kind="stable")]
    starts = np.searchsorted(pi.indices[by_cell], pi.indices[by_cell])
    chosen = by_cell[np.arange(len(by_cell)) - starts < _WORDS_PER_CELL]
    if not len(chosen):
        return
    usual = np.median(weights[chosen])
    chosen = chosen[weights[chosen] >= 0.4 * usual]
    patch, written = (1.5 * max(torus.window)) ** 2, dict[int, list[int]]()
    for entry in chosen[np.argsort(-ranks[chosen], kind="stable")].tolist():
        word, cell = int(words[entry]), int(pi.indices[entry])
        if word in written and squared_distances(torus, cell)[written[word]].min() < patch:
            continue
        size = min(15, max(8, 9 * (weights[entry] / usual) ** 0.3)) * (drawing.cell / 26) ** 0.3
        at, colour = (
            np.add(coordinates(torus, cell), 0.5),
            "#343a45" if is_lit[entry] else "#a0a5ae",
        )
        if drawing.write(model.vocabulary.names[word], at, size, colour):
            written.setdefault(word, []).append(cell)
