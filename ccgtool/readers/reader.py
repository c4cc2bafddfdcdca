"""Reading any input as batches of documents."""

import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path

from ccgtool.data.columns import find_column, matching_columns, plain_name
from ccgtool.data.corpus import Corpus
from ccgtool.data.documents import Documents
from ccgtool.data.files import load_shards, read_stream
from ccgtool.data.streams import OpenFile, Source, check_encoding, read_lines, source_name
from ccgtool.data.vocabulary import Vocabulary
from ccgtool.errors import CcgError, UsageError
from ccgtool.machine import Runner
from ccgtool.readers import count_files, folders, formats
from ccgtool.readers.folder_contents import DocumentFiles, tables_among, with_folder_columns
from ccgtool.readers.folders import Member, read_descriptors
from ccgtool.readers.passages import cut_into_passages
from ccgtool.readers.remarks import Remarks
from ccgtool.readers.roles import (
    Layout,
    Roles,
    RowFilter,
    check_lengths,
    documents_of,
    first_column,
    recorded_reading,
)
from ccgtool.readers.side_table import SideTable
from ccgtool.readers.tables import Batch, Columns, Table, rows_in
from ccgtool.reporting import progress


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
    passages: int | None = None  # The most words in one; 0 for whole documents.
    strip: Sequence[str] = ()  # Markup to drop before cutting passages.
    skip_bad_rows: bool = False


class Reader:
    """The batches of all the inputs, in order. `like` settles what `reading` leaves open."""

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
        usual, usual_passages = recorded_reading(like)
        self._roles = replace(reading.roles, usual=usual)
        self._passages = usual_passages if reading.passages is None else reading.passages
        self._remarks = Remarks(reading.skip_bad_rows)
        self._words = None if reading.vocab is None else _read_list(reading.vocab, reading.encoding)
        self._side = None if reading.labels is None else self._read_labels(reading.labels)
        self._numbering: Vocabulary | None = None

    def __iter__(self) -> Iterator[Batch]:
        self._restart(0)
        for index, source in enumerate(self.inputs):
            for batch, share in self._chosen(source):
                progress((index + share) / len(self.inputs))
                yield batch
        self._conclude()

    @property
    def is_divisible(self) -> bool:
        """Whether other machines can each read one of its inputs."""
        are_paths = (Path(str(each)).is_file() or Path(str(each)).is_dir() for each in self.inputs)
        return len(self.inputs) > 1 and self._side is None and all(are_paths)

    def divided(self, run: Runner) -> Sequence[tuple[int, Callable[[], Iterator[Batch]]]]:
        """For each input, its number of documents, and a way to read it alone, anywhere.

        Rows are numbered through all the inputs, so this has each one read through first.
        """
        paths = [Path(str(each)).absolute() for each in self.inputs]
        blank, parts = copy(self), []
        self._restart(0)
        for path, (size, read) in zip(paths, run(blank._counted, paths), strict=True):
            parts.append((size, partial(blank._alone, path, self._n_rows)))
            self._n_rows += read._n_rows
            self._remarks.take_in(read._remarks)
            self._filter.take_in(read._filter)
        self._conclude()
        return parts

    def _counted(self, path: Path) -> tuple[int, "Reader"]:
        reader = copy(self)
        reader._restart(0)
        return sum(len(batch.corpus) for batch, _ in reader._chosen(path)), reader

    def _alone(self, path: Path, n_before: int) -> Iterator[Batch]:
        reader = copy(self)
        reader._restart(n_before)
        return (batch for batch, _ in reader._chosen(path))

    def _restart(self, n_rows: int) -> None:
        self._n_rows = n_rows
        self._remarks = Remarks(self.reading.skip_bad_rows)
        self._filter = RowFilter(self.reading.where)
        if self._side:
            self._side.restart()

    def _chosen(self, source: Source | Table) -> Iterator[tuple[Batch, float]]:
        side = self._side

        def chosen(batch: Batch) -> Batch:
            batch = side.joined(batch) if side else batch
            return batch.take(self._filter.mask(batch.corpus)) if self.reading.where else batch

        cuts_first = side and side.names_passages
        for batch, share in self._read(source):
            yield chosen(self._cut(batch)) if cuts_first else self._cut(chosen(batch)), share

    def _conclude(self) -> None:
        self._remarks.tell(self._n_rows)
        if self._side:
            self._side.check_all_used(self.name)
        if self._n_rows:
            self._filter.check_all_found(self.name)

    def _cut(self, batch: Batch) -> Batch:
        if self.reading.passages and batch.holds != "texts":
            raise UsageError(f"{batch.corpus.name} holds {batch.holds}. `--passages` needs text.")
        if not self._passages or batch.holds != "texts":
            return batch
        strip = self.reading.strip or (self.like.tokenizer.get("strip", ()) if self.like else ())
        return replace(batch, corpus=cut_into_passages(batch.corpus, self._passages, strip))

    def _read(self, source: Source | Table) -> Iterator[tuple[Batch, float]]:
        """Batches, each with the share of the source that has been read."""
        if isinstance(source, Table):
            yield from ((batch, 0) for batch in self._texts(source))
            return
        if not Path(source).is_dir():
            with OpenFile(source, self.reading.encoding) as opened:
                yield from ((batch, opened.share_read) for batch in self._read_file(opened))
            return
        members, before = folders.list_folder(Path(source), self._remarks.skipped), self._n_rows
        if members and all(member.path.endswith(".npz") for member in members):
            batches = self._counts(load_shards(source, ["corpus"]))
        else:
            batches = self._members(members, str(source))
        yield from ((batch, min((self._n_rows - before) / len(members), 1)) for batch in batches)

    def _members(self, members: list[Member], owner: str) -> Iterator[Batch]:
        arrays = [member for member in members if member.path.endswith(".npy")]
        if self._descriptors or (members and arrays == members):
            self._remarks.skipped["other"] += len(members) - len(arrays)
            yield from self._arrays(arrays, owner)
            return
        names_columns = any(
            plain_name(name) not in ("text", "label", "id") for name in self._roles.text
        )
        tables = members if self._format else tables_among(members, owner, names_columns)
        if self._format == "document" or not tables:
            yield from self._documents(members, owner)
            return
        self._remarks.skipped["other"] += len(members) - len(tables)
        for member in tables:
            with member.as_input(owner, self.reading.encoding) as opened:
                yield from self._read_file(opened, member, partial(self._opened, tables, owner))

    def _documents(self, members: list[Member], owner: str) -> Iterator[Batch]:
        takes_any = self._format == "document"
        files = DocumentFiles(owner, self.reading.encoding, takes_any, self._remarks)
        return self._texts(files.table(members))

    def _read_file(
        self,
        opened: OpenFile,
        member: Member | None = None,
        siblings: Callable[[], Iterable[OpenFile]] = tuple,
    ) -> Iterator[Batch]:
        kind = self._kind(opened)
        if kind == "archive":
            members = folders.list_archive(opened, self._remarks.skipped)
            yield from self._members(members, opened.name)
        elif kind in ("npy", "document"):
            name = re.sub(r"\.(gz|bz2|xz)$", "", Path(opened.name).name)
            size = opened.whole().seek(0, io.SEEK_END)
            alone = [Member((name,), size, lambda: nullcontext(opened.whole()))]
            yield from (self._arrays if kind == "npy" else self._documents)(alone, opened.name)
        elif self._descriptors:
            raise CcgError(f"{opened.name} holds no descriptors. Give .npy files, or their folder.")
        elif kind in ("mtx", "npz"):
            yield from self._counts([read_stream(opened.whole(), opened.name, ["corpus"])])
        elif kind == "uci":
            yield from self._counts([count_files.read_uci(opened)])
        elif kind in ("ldac", "svmlight"):
            like = self._columns_of_pairs(kind, siblings)
            yield from self._counts([count_files.read_pairs(opened, kind == "ldac", like)])
        else:
            table = self._table(opened, kind)
            yield from self._texts(with_folder_columns(table, member) if member else table)
        self._remarks.decoded(opened.name, opened.detected)

    def _kind(self, opened: OpenFile) -> str:
        roles = self._roles
        expects_table = bool(roles.text or ((roles.label or roles.id) and not self._side))
        kind = formats.binary_format(opened) or self._format
        return kind or formats.text_format(opened, roles.wanted, expects_table)

    def _opened(self, members: list[Member], owner: str) -> Iterator[OpenFile]:
        for member in members:
            with member.as_input(owner, self.reading.encoding) as opened:
                yield opened

    def _columns_of_pairs(
        self, kind: str, siblings: Callable[[], Iterable[OpenFile]]
    ) -> Vocabulary | None:
        """The width and first index that files of word:count pairs share."""

        def inputs() -> Iterator[OpenFile]:
            for each in self.inputs if len(self.inputs) > 1 else ():
                if not isinstance(each, Table) and Path(each).is_file():
                    with OpenFile(each, self.reading.encoding) as opened:
                        yield opened

        if self._numbering is None:
            files = (each for each in chain(inputs(), siblings()) if self._kind(each) == kind)
            self._numbering = count_files.shared_numbering(files, kind == "ldac")
        settings = self._numbering.tokenizer | (self.like.tokenizer if self.like else {})
        known = self.like if self._words is None else self._words
        return Vocabulary(len(self._numbering if known is None else known), tokenizer=settings)

    def _table(self, opened: OpenFile, kind: str) -> Table:
        return formats.read_table(
            opened, kind, self._roles.wanted, self.reading.sheet, self._remarks
        )

    def _read_labels(self, source: Source) -> SideTable:
        wanted = [*self._roles.wanted, "label", "id"]
        with OpenFile(source, self.reading.encoding) as opened:
            kind = formats.binary_format(opened) or formats.text_format(opened, wanted, False)
            if kind in formats.TABLES and formats.has_header(opened, kind, wanted):
                batches = formats.read_table(
                    opened, kind, wanted, self.reading.sheet, Remarks()
                ).batches
            else:
                batches = [{"label": list(opened.lines())}]
            return SideTable(batches, opened.name, self._roles)

    def _named(
        self, columns: Columns, size: int, owner: str, is_users: bool = False
    ) -> tuple[Documents, range]:
        """A batch's ids and labels, and its rows' numbers through all the inputs."""
        rows = range(self._n_rows + 1, self._n_rows + size + 1)
        self._n_rows += size
        roles = self._roles
        # Columns that only the file of --labels has are its to find.
        asks_side = self._side is not None and not is_users
        for name in (None if self._side else roles.label, None if asks_side else roles.id):
            if name:
                find_column(columns, name, owner)
        id = first_column(columns, [*roles.id_names, "id"], owner)
        label = first_column(columns, roles.label_names, owner)
        return documents_of(columns, id, label, rows), rows

    def _texts(self, table: Table) -> Iterator[Batch]:
        if self._words is not None:
            raise UsageError(
                f"`--vocab` names the columns of counts, and {table.name} holds text. "
                "Leave it out, or use `--like`."
            )
        layout = None
        for columns in table.batches:
            layout = layout or Layout.of(columns, self._roles, table)
            size = rows_in(columns)
            columns = columns | {name: [""] * size for name in layout.texts if name not in columns}
            usable = {name: cells for name, cells in columns.items() if name != layout.false_ids}
            documents, rows = self._named(usable, size, table.name, table.is_users)
            for name in layout.texts:
                check_lengths(columns[name], table.name, rows)
            corpus = Corpus.uncounted(columns, layout.texts, documents, table.name)
            vocabulary = replace(corpus.vocabulary, reading=layout.record(self._passages))
            corpus = replace(corpus, vocabulary=vocabulary)
            yield Batch(
                corpus, "texts" if layout.texts else "counts", table.is_users, table.are_files
            )

    def _counts(self, corpora: Iterable[Corpus]) -> Iterator[Batch]:
        roles = self._roles
        for corpus in corpora:
            if self._words is not None:
                corpus = count_files.with_words(corpus, self._words, str(self.reading.vocab))
            columns, own = dict(corpus.columns), corpus.documents
            named, _ = self._named(columns, len(corpus), corpus.name)
            is_ours = bool(corpus.text_columns or own.own_ids or any(own.labels))
            if is_ours and not (roles.id and matching_columns(columns, roles.id)):
                named = replace(own, labels=named.labels)
            if any(own.labels) and not roles.label:
                named = replace(named, labels=own.labels)
            yield Batch(replace(corpus, columns=columns, documents=named), "counts")

    def _arrays(self, members: list[Member], owner: str) -> Iterator[Batch]:
        if not self._descriptors:
            raise UsageError(
                f"{owner} holds arrays of descriptors. Give `--quantize` with the number of visual "
                "words, or save counts with scipy.sparse.save_npz."
            )
        for columns, arrays in read_descriptors(members, owner):
            documents, _ = self._named(columns, len(arrays), owner)
            corpus = Corpus.uncounted(columns, (), documents, owner)
            yield Batch(corpus, "descriptors", are_files=True, descriptors=arrays)


def _read_list(source: Source, encoding: str | None) -> list[str]:
    """One entry a line. Blank lines at the end are not entries."""
    entries = [line.strip() for line in read_lines(source, encoding)]
    while entries and not entries[-1]:
        entries.pop()
    return entries
