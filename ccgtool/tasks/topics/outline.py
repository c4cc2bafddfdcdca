"""A model's topics for one count, with any splits and names. No corpus plays a part."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from ccgtool.data.bundles import Bundles
from ccgtool.data.corpus import Corpus
from ccgtool.data.model import Model
from ccgtool.errors import CcgError, UsageError
from ccgtool.machine import in_parallel
from ccgtool.similarity.algebra import Sparse, tf_idf
from ccgtool.tasks.topics.editing import Names
from ccgtool.tasks.topics.grouping import grouped, usual_count, word_totals
from ccgtool.tasks.topics.land import as_seen_by_grids, cell_use, painted
from ccgtool.tasks.topics.naming import terms_of_topics, unique_names
from ccgtool.tasks.topics.scoring import Rule, as_shares

MOST_TOPICS = 1000
MOST_CELLS_AS_TOPICS = 512


@dataclass(frozen=True, eq=False)
class _Division:
    """Some bundles divided among topics: all of them, or those of a topic that is split."""

    ids: list[str]
    members: np.ndarray
    topics: np.ndarray  # For each member, an index into `ids`.
    rule: Rule


class Outline:
    """The topics that are listed, and the leaves they are made of: topics and parts, unmerged."""

    def __init__(self, model: Model, count: int | None, split: Sequence[str], names: Names) -> None:
        assert model.bundles is not None
        self.model = model
        self.bundles = bundles = model.bundles
        self.count = self._checked_count(count or names.n_topics)
        if names.made_for not in ("", self.made_for):
            raise CcgError(
                f"{names.source} was made for {names.made_for}, and these are {self.made_for}. "
                "Use its model and `--count`, or write a new sheet with `--write-names`."
            )
        self._divisions = {"": self._divided("", np.arange(len(bundles)), self.count)}
        wholes = {
            id.rsplit(".", depth)[0]
            for id in names.of_topic
            for depth in range(1, id.count(".") + 1)
        }
        wholes |= {id.rsplit(".", depth)[0] for id in split for depth in range(id.count(".") + 1)}
        for depth in sorted({id.count(".") for id in wholes}):
            ids = sorted((id for id in wholes if id.count(".") == depth), key=_in_order)
            self._divisions.update(zip(ids, in_parallel(self._halves, ids), strict=True))
        for id in names.of_topic:
            self._members(id)
        every = (id for division in self._divisions.values() for id in division.ids)
        self.leaves = sorted((id for id in every if id not in self._divisions), key=_in_order)
        self.leaf_of_bundle = np.empty(len(bundles), np.intp)
        for leaf, id in enumerate(self.leaves):
            self.leaf_of_bundle[self._members(id)] = leaf
        self._list(names, set(split))

    @property
    def made_for(self) -> str:
        return f"{self.count} topics of {self.bundles.identity}"

    def __len__(self) -> int:
        return len(self.ids)

    def _checked_count(self, count: int | None) -> int:
        torus = self.model.torus
        most = min(torus.size, len(self.bundles), MOST_TOPICS)
        if count is None:  # Whoever asks for LDA has chosen a number of topics already.
            is_lda = torus.area == 1 and torus.size <= MOST_CELLS_AS_TOPICS
            return most if is_lda else min(usual_count(self.bundles), most)
        if count > most:
            raise UsageError(
                f"{self.model.name} can be cut into 1 to {most:,} topics. Change `--count`."
            )
        return count

    def _divided(self, prefix: str, members: np.ndarray, count: int) -> _Division:
        lead = self.model.meaning.lead if self.model.meaning else 0
        topics = (
            grouped(self.bundles, members, count, lead)
            if prefix
            else _of_all(self.bundles, count, lead)
        )
        ids = [f"{prefix}{number}" for number in range(1, count + 1)]
        return _Division(ids, members, topics, Rule.of(self.bundles, members, topics, lead))

    def _halves(self, id: str) -> _Division:
        if len(members := self._members(id)) < 2:
            raise CcgError(f"Topic {id} is too small to split. Leave it whole.")
        return self._divided(f"{id}.", members, 2)

    def _members(self, id: str) -> np.ndarray:
        division = self._divisions.get(id.rpartition(".")[0])
        if division is None or id not in division.ids:
            raise CcgError(
                f"There is no topic {id} among these {self.count}. Check `--count` and the model."
            )
        return division.members[division.topics == division.ids.index(id)]

    def _list(self, names: Names, split: set[str]) -> None:
        """Merge the leaves that have one name, under the first of them."""
        self.given_names = given = [
            # Parts that were just asked for are shown apart, unless they are named themselves.
            names.of_topic.get(id) if id.rpartition(".")[0] in split else names.name_of(id)
            for id in self.leaves
        ]
        keys = [leaf if name is None else name for leaf, name in enumerate(given)]
        listed = list(dict.fromkeys(key for key in keys if key != ""))
        if not listed:
            raise CcgError(f"{names.source} sets every topic aside. Give some a name.")
        # For each leaf its topic, and one past the last for those set aside.
        self.topic_of_leaf = np.array(
            [len(listed) if key == "" else listed.index(key) for key in keys]
        )
        firsts = [keys.index(key) for key in listed]
        self.ids = [self.leaves[leaf] for leaf in firsts]
        vocabulary = self.model.vocabulary
        self.leaf_words = terms_of_topics(self.bundles, vocabulary, self.leaf_of_bundle, len(keys))
        self.leaf_names = unique_names(self.leaf_words, self.leaves)
        self.names = [given[leaf] or self.leaf_names[leaf] for leaf in firsts]
        self.words = self.leaf_words
        if len(listed) < len(keys):
            self.words = terms_of_topics(
                self.bundles, vocabulary, self.topic_of_leaf[self.leaf_of_bundle], len(listed)
            )

    def placed(self, corpus: Corpus) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each document's leaf or -1, how well it fits that, and its (documents, leaves) shares."""
        idf = self.bundles.idf
        words = Sparse(tf_idf(corpus.counts.columns(0, len(idf)), idf))
        meaning = self.model.meaning
        points = meaning.shortened(corpus.vectors) if meaning and corpus.vectors else None
        shares = {"": np.ones(len(corpus), np.float32)}
        is_main = {"": np.ones(len(corpus), bool)}
        for whole, division in self._divisions.items():
            scores, fits_any = division.rule.scores(words, points)
            best = scores.argmax(axis=1)
            if not whole:
                fit = scores.max(axis=1)
                is_main[""] = fits_any
            for index, (id, share) in enumerate(
                zip(division.ids, as_shares(scores).T, strict=True)
            ):
                shares[id] = shares[whole] * share
                is_main[id] = is_main[whole] & (best == index)
        leaf = np.where(is_main[""], np.argmax([is_main[id] for id in self.leaves], axis=0), -1)
        return leaf, fit, np.column_stack([shares[id] for id in self.leaves])

    @cached_property
    def leaf_of_cell(self) -> np.ndarray:
        """(cells,): the land of each leaf. Parts share out the land of their whole."""
        owners = np.full(self.model.torus.size, "", object)
        seen = as_seen_by_grids(self.model, self.bundles)
        divisions = self._divisions.values()
        totals = [
            word_totals(seen.take(each.members), each.topics, len(each.ids)) for each in divisions
        ]
        ends = np.cumsum([len(each.ids) for each in divisions])[:-1]
        uses = np.split(cell_use(self.model, np.hstack(totals)), ends)
        for (whole, division), usage in zip(self._divisions.items(), uses, strict=True):
            sizes = np.bincount(division.topics, self.bundles.sizes[division.members])
            if (land := owners == whole).any():
                owners[land] = np.array(division.ids, object)[painted(usage[:, land], sizes)]
        index = {id: leaf for leaf, id in enumerate(self.leaves)}
        return np.array([index[id] for id in owners], np.int32)


@lru_cache(1)  # A map asks twice.
def _of_all(bundles: Bundles, count: int, lead: float) -> np.ndarray:
    return grouped(bundles, np.arange(len(bundles)), count, lead)


def _in_order(id: str) -> list[int]:
    return list(map(int, id.split(".")))
