"""Opening any ccg file, bare matrix or folder of shards as a typed object, and saving one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import IO, Any, Generic, TypeVar

from ccgtool.data.archive import BARE_MATRIX, MADE_BY, Archive
from ccgtool.data.classifier import StoredClassifier
from ccgtool.data.corpus import Corpus
from ccgtool.data.destination import writing
from ccgtool.data.documents import Documents
from ccgtool.data.embedding import Embedding
from ccgtool.data.gram import Gram
from ccgtool.data.matrix_market import read_matrix_market, starts_matrix_market
from ccgtool.data.model import Model
from ccgtool.data.shard_folders import check_whole
from ccgtool.data.streams import OpenFile, Source, open_source, source_name
from ccgtool.errors import CcgError, UsageError
from ccgtool.machine import require_memory

Stored = Corpus | Model | Embedding | Gram | StoredClassifier
Shard = TypeVar("Shard", Corpus, Embedding)

_KINDS: dict[type, str] = {
    Corpus: "corpus",
    Model: "model",
    Embedding: "embedding",
    Gram: "kernel",
    StoredClassifier: "classifier",
}

_READERS: dict[str, Callable[[Archive], Stored]] = {
    "corpus": Corpus.read,
    "model": Model.read,
    "embedding": Embedding.read,
    "kernel": Gram.read,
    "classifier": StoredClassifier.read,
    BARE_MATRIX: lambda archive: Corpus.of(archive.scipy_matrix(), archive.name),
}


def kind_of(given: object) -> str:
    """That of one of our files, or else the name of the type."""
    kinds = (name for kind, name in _KINDS.items() if isinstance(given, kind))
    return next(kinds, type(given).__name__)


def shard_paths(folder: Source) -> list[Path]:
    """The files of a folder of shards, in order."""
    paths = sorted(path for path in Path(folder).glob("*.npz") if not path.name.startswith("."))
    if not paths:
        raise CcgError(f"{folder} holds no .npz shards. To read text, start with `ccg vectorize`.")
    check_whole(folder, paths)
    return paths


def load(source: Source, kinds: Sequence[str] = tuple(MADE_BY)) -> Any:
    """A Corpus, Model, Embedding or Gram. A folder of shards is stacked in memory."""
    name = source_name(source)
    if Path(source).is_dir():
        return load_shards(source, kinds).whole()
    return read_stream(open_source(source), name, kinds)


def read_stream(stream: IO[bytes], name: str, kinds: Sequence[str]) -> Any:
    """As `load`, from a seekable stream, which it closes."""
    with OpenFile(name, file=stream) as opened:
        if "corpus" in kinds and starts_matrix_market(opened.head()):
            return Corpus.of(read_matrix_market(opened.content(), name), name)
        stream.seek(0)
        archive = Archive(stream, name)
        archive.expect(*kinds, *([BARE_MATRIX] if "corpus" in kinds else []))
        return _READERS[archive.kind](archive)


def load_corpus(source: Source) -> Corpus:
    return load(source, ["corpus"])


def save(stored: Stored, destination: Source) -> None:
    """Write any of ccg's files; '-' is standard output."""
    if not isinstance(stored, Stored):
        raise UsageError(
            f"A {type(stored).__name__} is not saved this way. Use its own save method."
        )
    with writing(destination, kind_of(stored)) as stream:
        stored.write(stream)


class Shards(Generic[Shard]):
    """A corpus or an embedding in parts, to go through any number of times.

    The files of a folder are read one at a time and not kept. A single file is one part.
    """

    def __init__(
        self,
        parts: Sequence[Shard | Path],
        kind: str,
        name: str,
        changes: Sequence[Callable[[Any], Any]] = (),
    ) -> None:
        self.parts: Sequence[Shard | Path] = parts
        self.kind = kind
        self.name = name
        self._changes = changes  # For each file, once it is read.

    def __len__(self) -> int:
        return len(self.parts)

    def __getitem__(self, index: int) -> Shard:
        part = self.parts[index]
        if not isinstance(part, Path):
            return part
        return reduce(lambda shard, change: change(shard), self._changes, load(part, [self.kind]))

    def __iter__(self) -> Iterator[Shard]:
        return (self[index] for index in range(len(self)))

    @property
    def is_folder(self) -> bool:
        return any(isinstance(part, Path) for part in self.parts)

    def whole(self) -> Shard:
        """All parts stacked in memory."""
        size = sum(part.stat().st_size for part in self.parts if isinstance(part, Path))
        require_memory(3 * size, f"Loading all of {self.name}", "Give it fewer shards.")
        parts: list[Any] = list(self)
        return replace(type(parts[0]).stack(parts), name=self.name)

    def documents(self) -> Documents:
        return Documents.stack([shard.identified for shard in self])

    def mapped(self, change: Callable[[Any], Any]) -> "Shards[Shard]":
        """Each part after `change`: at once if it is in memory, and else whenever it is read."""
        parts = [part.absolute() if isinstance(part, Path) else change(part) for part in self.parts]
        return Shards(parts, self.kind, self.name, [*self._changes, change])

    def singly(self) -> list["Shards[Shard]"]:
        """Each part on its own, still unread, as one task for another thread or machine."""
        return [Shards([part], self.kind, self.name, self._changes) for part in self.parts]


def as_shards(whole: Any) -> Shards[Any]:
    """A corpus or an embedding, whole or in shards already."""
    return whole if isinstance(whole, Shards) else Shards([whole], kind_of(whole), whole.name)


def load_shards(source: Source, kinds: Sequence[str] = ("corpus", "embedding")) -> Shards[Any]:
    """A folder of shards or a single file, holding one of `kinds`: 'corpus' or 'embedding'."""
    if not Path(source).is_dir():
        return as_shards(load(source, kinds))
    paths = shard_paths(source)
    first = load(paths[0], kinds)
    if not isinstance(first, Corpus | Embedding):
        raise CcgError(
            f"{source} is a folder, and only corpora and embeddings come in shards. Name a file."
        )
    return Shards(paths, kind_of(first), str(source))
