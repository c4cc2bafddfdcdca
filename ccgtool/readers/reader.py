"""Reading any input as batches of documents."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ccgtool.data.corpus import Corpus
from ccgtool.data.documents import Selection
from ccgtool.data.files import load_shards, read_stream
from ccgtool.data.streams import OpenFile, Source, check_encoding, read_lines, source_name
from ccgtool.data.vocabulary import Vocabulary
from ccgtool.errors import CcgError, UsageError
from ccgtool.readers import count_files, delimited, folders, formats, lines, records, workbooks
from ccgtool.readers.folders import Member, read_descriptors
from ccgtool.readers.roles import Roles, RowFilter, SideTable, documents_of, text_columns_of
from ccgtool.readers.tables import Columns, Table
from ccgtool.reporting import counted, note, progress


@dataclass(frozen=True)
class Reading:
    """How to read the inputs."""

    roles: Roles = field(default_factory=Roles)
    where: Sequence[str] = ()  # Conditions such as "split=train,val".
    format: str | None = None  # One of formats.FORMATS; by default, what each input looks like.
    encoding: str | None = None
    sheet: str | None = None
    vocab: Source | None = None  # For counts: one word a line.
    labels: Source | None = None  # One label a line, or a table with one row for each document.


@dataclass(frozen=True)
class Batch:
    """Some rows of an input: counts, or texts or descriptors that are still to be counted."""

    corpus: Corpus
    holds: str = "texts"  # Or "counts", or "descriptors".
    is_users_table: bool = True  # If so, its cells stay as typed even under --strip.
    descriptors: Sequence[np.ndarray] = ()

    def take(self, rows: Selection) -> "Batch":
        corpus = self.corpus.take(rows)
        chosen = np.arange(len(self.descriptors))[rows].tolist() if self.descriptors else []
        descriptors = [self.descriptors[row] for row in chosen]
        return replace(
            self, corpus=replace(corpus, columns=dict(corpus.columns)), descriptors=descriptors
        )


class Reader:
    """The batches of all the inputs, in order."""

    def __init__(
        self,
        inputs: Sequence[Source | Table],
        reading: Reading,
        like: Vocabulary | None,
        descriptors: bool,
    ) -> None:
        check_encoding(reading.encoding)
        self.inputs, self.reading, self.like = inputs, reading, like
        names = [each.name if isinstance(each, Table) else source_name(each) for each in inputs]
        self.name = names[0] if len(names) == 1 else "the input"
        self._format, self._descriptors = formats.check_format(reading.format), descriptors
        self.skipped: Counter[str] = Counter()  # Files, by reason.
        self._words = None if reading.vocab is None else _read_list(reading.vocab, reading.encoding)
        self._side = None if reading.labels is None else self._read_labels(reading.labels)

    def __iter__(self) -> Iterator[Batch]:
        rows, self._n_rows = RowFilter(self.reading.where), 0
        self.skipped.clear()
        for index, source in enumerate(self.inputs):
            for batch, share in self._read(source):
                progress((index + share) / len(self.inputs))
                yield batch.take(rows.mask(batch.corpus)) if self.reading.where else batch
        if self._side:
            self._side.check_all_used(self._n_rows, self.name)
        if self._n_rows:
            rows.check_all_found(self.name)
        skipped = [counted(n, f"{why} file") for why, n in sorted(self.skipped.items()) if n]
        if skipped:
            note(f"Skipped {' and '.join(skipped)}.")

    def _read(self, source: Source | Table) -> Iterator[tuple[Batch, float]]:
        """Batches, each with the share of the source that has been read."""
        if isinstance(source, Table):
            yield from ((batch, 0) for batch in self._texts(source))
            return
        if not Path(source).is_dir():
            with OpenFile(source, self.reading.encoding) as opened:
                yield from ((batch, opened.share_read) for batch in self._read_file(opened))
            if opened.detected and not opened.detected.lower().startswith("utf"):
                note(f"Read {opened.name} as {opened.detected}; `--encoding` overrides.")
            return
        members, before = folders.list_folder(Path(source), self.skipped), self._n_rows
        if members and all(member.path.endswith(".npz") for member in members):
            batches = self._counts(load_shards(source, ["corpus"]))
        else:
            batches = self._members(members, str(source))
        yield from ((batch, min((self._n_rows - before) / len(members), 1)) for batch in batches)

    def _members(self, members: list[Member], owner: str) -> Iterator[Batch]:
        arrays = [member for member in members if member.path.endswith(".npy")]
        if self._descriptors or (members and arrays == members):
            self.skipped["other"] += len(members) - len(arrays)
            yield from self._arrays(arrays, owner)
            return
        kinds = {
            formats.format_named(Path(member.path.removesuffix(".gz")).suffix) for member in members
        }
        if self._format != "document" and (
            self._format or (kinds and kinds <= set(formats.TABLES))
        ):
            for member in members:  # A folder or an archive of tables is read as its tables.
                yield from self._read_file(folders.as_input(member, owner, self.reading.encoding))
        else:
            yield from self._texts(
                folders.read_documents(members, owner, self.reading.encoding, self.skipped)
            )

    def _read_file(self, opened: OpenFile) -> Iterator[Batch]:
        roles = self.reading.roles
        expects_table = bool(roles.text or ((roles.label or roles.id) and not self._side))
        packed = formats.binary_format(opened)
        kind = packed or self._format or formats.text_format(opened, roles.wanted, expects_table)
        if kind == "archive":
            return self._members(folders.list_archive(opened, self.skipped), opened.name)
        if kind in ("npy", "document"):
            member = Member(
                (Path(opened.name).name,), opened.size, lambda: nullcontext(opened.whole())
            )
            return (
                self._arrays([member], opened.name)
                if packed
                else self._members([member], opened.name)
            )
        if self._descriptors:
            raise CcgError(f"{opened.name} holds no descriptors. Give .npy files, or their folder.")
        if kind in ("mtx", "npz"):
            return self._counts([read_stream(opened.whole(), opened.name, ["corpus"])])
        if kind == "uci":
            return self._counts([count_files.read_uci(opened)])
        if kind in ("ldac", "svmlight"):
            like = self.like
            if self._words is not None:
                like = Vocabulary(len(self._words), tokenizer=like.tokenizer if like else {})
            return self._counts([count_files.read_pairs(opened, kind == "ldac", like)])
        return self._texts(self._table(opened, kind))

    def _table(self, opened: OpenFile, kind: str) -> Table:
        wanted = self.reading.roles.wanted
        if kind == "xlsx":
            return workbooks.read_sheet(opened, self.reading.sheet, wanted)
        if kind in ("csv", "tsv"):
            return delimited.read_delimited(opened, wanted)
        readers = {
            "json": records.read_json,
            "jsonl": records.read_json_lines,
            "parquet": records.read_parquet,
            "mallet": lines.read_mallet,
            "lines": lines.read_plain,
        }
        return readers[kind](opened)

    def _read_labels(self, source: Source) -> SideTable:
        roles = self.reading.roles
        with OpenFile(source, self.reading.encoding) as opened:
            kind = formats.binary_format(opened) or formats.text_format(opened, roles.wanted, False)
            if kind in formats.TABLES and formats.has_header(opened, kind, roles.wanted):
                batches = self._table(opened, kind).batches
            else:
                batches = [{"label": list(opened.lines())}]
            return SideTable(batches, opened.name, roles.id or "id")

    def _numbered(self, columns: Columns, size: int) -> tuple[Columns, range]:
        """A batch's columns with those of --labels, and its rows' numbers through all inputs."""
        rows = range(self._n_rows + 1, self._n_rows + size + 1)
        self._n_rows += size
        return self._side.joined(columns, rows, self.name) if self._side else columns, rows

    def _texts(self, table: Table) -> Iterator[Batch]:
        if self._words is not None:
            raise UsageError(
                f"`--vocab` names the columns of counts, and {table.name} holds text. "
                "Leave it out, or use `--like`."
            )
        roles, texts = self.reading.roles, list[str]()
        for own in table.batches:
            columns, rows = self._numbered(own, max(map(len, own.values()), default=0))
            texts = text_columns_of(
                columns, replace(roles, text=texts or roles.text), table.name, rows
            )
            documents = documents_of(columns, roles, table.name, rows)
            yield Batch(
                Corpus.uncounted(columns, texts, documents, table.name), "texts", table.is_users
            )

    def _counts(self, corpora: Iterable[Corpus]) -> Iterator[Batch]:
        roles = self.reading.roles
        for corpus in corpora:
            if self._words is not None:
                corpus = count_files.with_words(corpus, self._words, str(self.reading.vocab))
            columns, rows = self._numbered(dict(corpus.columns), len(corpus))
            own, named = corpus.documents, documents_of(columns, roles, corpus.name, rows)
            is_ours = bool(corpus.text_columns or own.own_ids or any(own.labels))
            if is_ours and not (roles.id or (self._side and named.own_ids)):
                named = replace(named, ids=own.ids, own_ids=own.own_ids)
            if any(own.labels) and not (roles.label or self._side):
                named = replace(named, labels=own.labels)
            yield Batch(replace(corpus, columns=columns, documents=named), "counts")

    def _arrays(self, members: list[Member], owner: str) -> Iterator[Batch]:
        if not self._descriptors:
            raise UsageError(
                f"{owner} holds arrays of descriptors. Give `--quantize` with the number of visual "
                "words, or save counts with scipy.sparse.save_npz."
            )
        for own, arrays in read_descriptors(members, owner):
            columns, rows = self._numbered(own, len(arrays))
            documents = documents_of(columns, self.reading.roles, owner, rows)
            yield Batch(
                Corpus.uncounted(columns, (), documents, owner), "descriptors", descriptors=arrays
            )


def _read_list(source: Source, encoding: str | None) -> list[str]:
    """One entry a line. Blank lines at the end are not entries."""
    entries = [line.strip() for line in read_lines(source, encoding)]
    while entries and not entries[-1]:
        entries.pop()
    return entries
