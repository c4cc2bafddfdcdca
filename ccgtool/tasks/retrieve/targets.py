"""The two sides of a search, in the same columns and a shard at a time."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ccgtool.counting.describing import with_vectors_of
from ccgtool.data.corpus import Corpus
from ccgtool.data.documents import Documents
from ccgtool.data.files import Shards
from ccgtool.errors import CcgError
from ccgtool.grid.coarsening import smallest_forms
from ccgtool.inputs import origin_of
from ccgtool.similarity.blending import blended
from ccgtool.similarity.features import Measure, Space, Vectorized, comparable
from ccgtool.similarity.hubs import without_hubs
from ccgtool.similarity.phrasing import Phrasing, has_texts


class Targets:
    """Going through it gives each shard, after the number of its first row."""

    def __init__(self, side: Shards[Any], measure: Measure, by_terms: bool) -> None:
        self.given = self.shards = side
        self.phrasing: Phrasing | None = None
        if by_terms:
            self.phrasing, self.shards = Phrasing.of(side)
        self.first = self.shards[0]
        documents = []

        def noting_documents() -> Iterator[Vectorized]:
            for _, part in self:
                documents.append(part.identified)
                yield part

        if self.phrasing:
            self.space, self.documents = Space(measure, self.phrasing.weights), side.documents()
        else:
            self.space = Space.around(noting_documents(), measure)
            self.documents = Documents.stack(documents)
        if not len(self.documents):
            raise CcgError(f"{side.name} has no documents. Check the command that wrote it.")

    @classmethod
    def facing(
        cls, queries: Shards[Any], side: Shards[Any], measure: Measure
    ) -> tuple[Shards[Any], Targets]:
        """Also the queries, in the form that the targets then have."""
        by_terms = has_texts(queries) and has_texts(side)
        if not by_terms:
            comparable(queries[0].take(slice(1)), side[0])  # Refuses unrelated sides at once.
        queries, side = smallest_forms(queries, side)
        return queries, cls(side, measure, by_terms).blending(queries[0])

    def blending(self, query: Vectorized) -> Targets:
        # Texts are given the targets' kind of vectors, and embeddings have theirs already.
        sample = self.first if isinstance(query, Corpus) else query
        space = blended(self.space, sample, self.given)
        self.space = without_hubs(space, query, self.first) if space is self.space else space
        return self

    def __iter__(self) -> Iterator[tuple[int, Vectorized]]:
        start = 0
        for index in range(len(self.shards)):
            part = comparable(self.shards[index], self.first) if index else self.first
            yield start, part
            start += len(part)

    def asked_by(self, queries: Shards[Any]) -> Iterator[tuple[int, Vectorized]]:
        """The queries' shards in the targets' columns, each after the number of its first row."""
        if queries is self.given:
            yield from self
            return
        start = 0
        for shard in queries:
            if self.phrasing:
                shard = self.phrasing.counted(
                    with_vectors_of(origin_of(self.given), self.given.name, shard)
                )
            yield start, comparable(shard, self.first)
            start += len(shard)
