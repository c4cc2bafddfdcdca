"""Telling what kind of file an input is, and reading it in batches of documents."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ccgtool.data.archive import Source
from ccgtool.data.corpus import Corpus
from ccgtool.text import columns, delimited, records
from ccgtool.text.columns import Roles, RowFilter
from ccgtool.text.streams import Input


@dataclass(frozen=True)
class Reading:
    """How to read the inputs."""

    roles: Roles = field(default_factory=Roles)
    where: Sequence[str] = ()
    encoding: str | None = None


@dataclass(frozen=True)
class Batch:
    corpus: Corpus  # Counts, or texts with no words yet.
    is_users_table: bool = True  # If so, its cells are kept as typed, even under --strip.
    share_read: float = 0


def read_batches(
    inputs: Sequence[Source], reading: Reading, skipped: Counter[str]
) -> Iterator[Batch]:
    rows, first_row = RowFilter(reading.where), 1
    for source in inputs:
        with Input(source, reading.encoding) as opened:
            if opened.suffix == ".jsonl":
                table = records.read_json_lines(opened)
            else:
                table = delimited.read_delimited(opened, reading.roles.wanted)
            for corpus in columns.assign_roles(table, reading.roles, first_row):
                first_row += len(corpus)
                yield Batch(rows.apply(corpus))
    rows.check_all_found(str(inputs[0]))
