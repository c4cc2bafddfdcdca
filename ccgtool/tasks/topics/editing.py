"""The sheet of names, which renames topics, merges those with one name and sets aside the blank."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from unicodedata import normalize

from ccgtool.data.columns import find_column, usual_spellings
from ccgtool.data.corpus import Corpus
from ccgtool.data.streams import Source
from ccgtool.errors import CcgError
from ccgtool.inputs import sources_of
from ccgtool.readers.memory import as_cells
from ccgtool.readers.reader import Reader, Reading
from ccgtool.readers.roles import Roles

NAMES_COLUMNS = ["topic", "name", "documents", "words", "example", "made_for"]
_ID = re.compile(r"\d{1,4}(\.[12]){0,8}")


@dataclass(frozen=True)
class Names:
    of_topic: dict[str, str] = field(default_factory=dict)  # The empty name sets a topic aside.
    made_for: str = ""  # As `Outline.made_for`. A sheet that was typed from nothing has none.
    source: str = "the names"

    @classmethod
    def of(cls, given: Source | Mapping[Any, str] | None) -> Names:
        """From a table with the columns topic and name, or a dict from topics to names."""
        if given is None:
            return cls()
        if isinstance(given, Mapping):
            return cls._checked(list(map(str, given)), as_cells(given.values()), [], "the names")
        reader = Reader(sources_of(given), Reading(Roles(["name"], id="topic")), None, False)
        parts = [batch.corpus for batch in reader]
        if not parts:
            raise CcgError(f"{reader.name} names no topic. Write one to edit with `--write-names`.")
        table = Corpus.stack(parts)
        made_for = (
            table.column("made_for")
            if find_column(table.columns, "made_for", reader.name, False)
            else []
        )
        return cls._checked(table.column("topic"), table.column("name"), made_for, reader.name)

    @classmethod
    def _checked(
        cls, topics: list[str], names: list[str], made_for: list[str], source: str
    ) -> Names:
        of_topic: dict[str, str] = {}
        usual = usual_spellings(Counter(names))
        for topic, name in zip(topics, names, strict=True):
            name = re.sub("^'(?=[-=+@])", "", usual.get(name, ""))  # Our guard against formulas.
            if of_topic.setdefault(topic_id(topic, source), name) != name:
                raise CcgError(f"{source} gives topic {topic} two names. Keep one row for it.")
        if len(keys := set(map(str.strip, made_for)) - {""}) > 1:
            raise CcgError(f"{source} mixes rows made for different topics. Start from one sheet.")
        return cls(of_topic, min(keys, default=""), source)

    @property
    def n_topics(self) -> int | None:
        """The count that the sheet was made for."""
        match = re.match(r"\d{1,4}", self.made_for)
        return int(match[0]) if match else None

    def name_of(self, id: str) -> str | None:
        """A part that is not listed follows its whole."""
        while id not in self.of_topic and "." in id:
            id = id.rpartition(".")[0]
        return self.of_topic.get(id)


def topic_id(typed: str, source: str) -> str:
    """7 or 7.1, however a spreadsheet spelled the number."""
    id = normalize("NFKC", typed).strip().replace(",", ".").removesuffix(".0")
    if not _ID.fullmatch(id):
        raise CcgError(
            f"{source} has {typed[:60]!r}, which is no topic. Write one like 7, or 7.1 for a part."
        )
    return id
