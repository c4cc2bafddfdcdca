"""Keeping documents out of a page that says it holds none."""

from dataclasses import replace

import numpy as np

from ccgtool.data.corpus import Corpus
from ccgtool.data.groups import BLANK, OTHER, Groups, group
from ccgtool.data.model import Model
from ccgtool.errors import CcgError

LONGEST_NAME = 60  # Characters. A longer cell is somebody's words, not the name of a group.


def without_private_words(model: Model) -> Model:
    """Less any word that only one document has, unless the user asked for such words."""
    rare_words = model.vocabulary.tokenizer.get("rare_words")
    shared = model.frequencies > 1
    if rare_words == "needed" or not (shared.any() or rare_words == "asked"):
        raise CcgError(
            f"{model.name} has so few documents that its words would give them away. "
            "Fit more, or leave out `--no-text`."
        )
    return model if rare_words == "asked" or shared.all() else model.keeping(shared)


def impersonal_groups(corpus: Corpus, name: str, cells: list[str]) -> Groups:
    """A column's groups, none of them named by what a single document says."""
    groups = group(cells, name)
    if groups.kind in ("numbers", "dates") and name not in corpus.text_columns:
        return groups
    names, sizes = groups.names[: groups.n_proper], groups.sizes[: groups.n_proper]
    is_name = (sizes > 1) & np.array([len(each) <= LONGEST_NAME for each in names], bool)
    if name in corpus.text_columns or 2 * sizes[is_name].sum() <= sum(
        map(bool, map(str.strip, cells))
    ):
        raise CcgError(
            f"The column {name!r} holds free text or names single documents, which a page made "
            "with `--no-text` must not show. Choose a column of categories."
        )
    kept = [each for each, is_kept in zip(names, is_name, strict=True) if is_kept]
    rest = [OTHER] * (not is_name.all() or OTHER in groups.names) + [BLANK] * (
        BLANK in groups.names
    )
    shown = kept + rest
    codes = np.array([shown.index(each if each in shown else OTHER) for each in groups.names])
    return replace(groups, names=shown, n_proper=len(kept), of_document=codes[groups.of_document])
