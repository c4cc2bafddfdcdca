"""The topics as a page edits them: each one unmerged, with its two parts ready-made."""

from typing import Any

import numpy as np

from ccgtool.atlas.layout import name_places
from ccgtool.tasks.topics import Topics
from ccgtool.tasks.topics.assignment import Assignment
from ccgtool.tasks.topics.editing import Names
from ccgtool.tasks.topics.outline import Outline


def parts_of(
    topics: Topics, density: np.ndarray
) -> tuple[list[dict[str, Any]], np.ndarray, np.ndarray]:
    """The leaves as web/atlas.js describes them, and the part of each cell and of each document.

    Parts are numbered through all the leaves. A leaf that is too small to split is its own part.
    """
    whole = topics.regions.outline
    can_split = np.bincount(whole.leaf_of_bundle, minlength=len(whole.leaves)) > 1
    split = [id for id, can in zip(whole.leaves, can_split, strict=True) if can]
    kept = Names(dict.fromkeys(whole.leaves, "kept"))  # Naming a part keeps its whole split.
    fine = Outline(whole.model, whole.count, split, kept)
    of_document = Assignment.of(fine, topics.corpus).leaves
    sizes = np.bincount(of_document + 1, minlength=len(fine.leaves) + 1)[1:].tolist()

    leaves = _described(whole, density)
    for leaf, given in zip(leaves, whole.given_names, strict=True):
        leaf.update(given=given, parts=[])
    by_id = {leaf["id"]: leaf for leaf in leaves}
    for index, part in enumerate(_described(fine, density)):
        if part["name"] in whole.leaf_names:  # Topics with one name would merge.
            part["name"] += f" ({part['id']})"
        leaf = by_id.get(part["id"]) or by_id[part["id"].rpartition(".")[0]]
        leaf["parts"].append(part | {"index": index, "size": sizes[index]})
    return leaves, fine.leaf_of_cell.astype(np.int16), of_document.astype(np.int16)


def _described(outline: Outline, density: np.ndarray) -> list[dict[str, Any]]:
    places, colours = name_places(
        outline.model.torus, outline.leaf_of_cell, len(outline.leaves), density
    )
    each = (outline.leaves, outline.leaf_names, outline.leaf_words, places.tolist(), colours)
    return [
        {"id": id, "name": name, "words": words, "y": y, "x": x, "colour": colour}
        for id, name, words, (y, x), colour in zip(*each, strict=True)
    ]
