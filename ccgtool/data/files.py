"""Opening any ccg file, bare matrix or folder of shards as a typed object, and saving one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, Generic, TypeVar

from ccgtool.data import matrices
from ccgtool.data.archive import BARE_MATRIX, MADE_BY, Archive, Source, open_source, source_name
from ccgtool.data.corpus import Corpus
from ccgtool.data.destination import writing
from ccgtool.data.embedding import Embedding
from ccgtool.data.gram import Gram
from ccgtool.data.model import Model
from ccgtool.data.vocabulary import Vocabulary
from ccgtool.errors import CcgError
from ccgtool.machine import require_memory

Stored = Corpus | Model | Embedding | Gram
Part = TypeVar("Part", Corpus, Embedding)

_READERS: dict[str, Callable[[Archive], Stored]] = {
    "corpus": Corpus.read,
    "model": Model.read,
    "embedding": Embedding.read,
    "kernel": Gram.read,
    BARE_MATRIX: lambda archive: Corpus.of(matrices.read_scipy_matrix(archive), archive.name),
}


def shard_name(index: int) -> str:
    return f"shard-{index:06d}.npz"


def shard_paths(folder: Source) -> list[Path]:
    """The files of a folder of shards, in order."""
    paths = sorted(path for path in Path(folder).glob("*.npz") if not path.name.startswith("."))
    if not paths:
        raise CcgError(f"{folder} holds no .npz shards. To read text, start with 'ccg vectorize'.")
    return paths


def load(source: Source, kinds: Sequence[str] = tuple(MADE_BY)) -> Any:
    """A Corpus, Model, Embedding or Gram. A folder of shards is stacked in memory."""
    name = source_name(source)
    if Path(source).is_dir():
        return load_shards(source, kinds).whole()
    return read_stream(open_source(source), name, kinds)


def read_stream(stream: IO[bytes], name: str, kinds: Sequence[str]) -> Any:
    """As `load`, from a seekable stream, which the result then owns."""
    if "corpus" in kinds and matrices.is_matrix_market(stream, name):
        with stream:
            return Corpus.of(matrices.read_matrix_market(stream, name), name)
    archive = Archive(stream, name)
    archive.expect(*kinds, *([BARE_MATRIX] if "corpus" in kinds else []))
    return _READERS[archive.kind](archive)


def load_corpus(source: Source) -> Corpus:
    return load(source, ["corpus"])


def load_model(source: Source) -> Model:
    return load(source, ["model"])


def load_embedding(source: Source) -> Embedding:
    return load(source, ["embedding"])


def load_vocabulary(source: Source) -> Vocabulary:
    """The words of a model, a corpus or a folder of shards, which all have the same."""
    first = shard_paths(source)[0] if Path(source).is_dir() else source
    return load(first, ["model", "corpus"]).vocabulary


def save(stored: Stored, destination: Source) -> None:
    """Write one of the four kinds of file; '-' is standard output."""
    with writing(destination) as stream:
        stored.write(stream)


class Shards(Generic[Part]):
    """A corpus or an embedding in parts, to go through any number of times.

    The files of a folder are read one at a time and not kept. A single file is one part.
    """

    def __init__(self, parts: Sequence[Part | Path], kind: str, name: str) -> None:
        self.parts: Sequence[Part | Path] = parts
        self.kind, self.name = kind, name

    def __len__(self) -> int:
        return len(self.parts)

    def __getitem__(self, index: int) -> Part:
        part = self.parts[index]
        return load(part, [self.kind]) if isinstance(part, Path) else part

    def __iter__(self) -> Iterator[Part]:
        return (self[index] for index in range(len(self)))

    def whole(self) -> Part:
        """All parts stacked in memory."""
        size = sum(part.stat().st_size for part in self.parts if isinstance(part, Path))
        require_memory(3 * size, f"Loading all of {self.name}", "Give it fewer shards.")
        parts: list[Any] = list(self)
        return replace(type(parts[0]).stack(parts), name=self.name)

    def without_columns(self) -> "Shards[Part]":
        """The same parts, in a form that is small and whole enough to send to another machine."""
        parts: list[Any] = [
            part.absolute() if isinstance(part, Path) else part for part in self.parts
        ]
        for index, part in enumerate(parts):
            if isinstance(part, Corpus):
                parts[index] = replace(part, columns={}, text_columns=())
        return Shards(parts, self.kind, self.name)


def as_shards(whole: Part | Shards[Part]) -> Shards[Part]:
    if isinstance(whole, Shards):
        return whole
    return Shards([whole], "corpus" if isinstance(whole, Corpus) else "embedding", whole.name)


def load_shards(source: Source, kinds: Sequence[str]) -> Shards[Any]:
    """A folder of shards or a single file, holding one of `kinds`: 'corpus' or 'embedding'."""
    if not Path(source).is_dir():
        return as_shards(load(source, kinds))
    paths = shard_paths(source)
    first = load(paths[0], kinds)
    if not isinstance(first, Corpus | Embedding):
        raise CcgError(
            f"{source} is a folder, and only corpora and embeddings come in shards. Name a file."
        )
    return Shards(paths, "corpus" if isinstance(first, Corpus) else "embedding", str(source))


def load_corpora(sources: Sequence[Source]) -> Shards[Corpus]:
    """The documents of several files and folders, in order. Only folders are streamed."""
    parts = [part for source in sources for part in load_shards(source, ["corpus"]).parts]
    shards: Shards[Corpus] = Shards(parts, "corpus", ", ".join(map(source_name, sources)))
    return shards if any(Path(source).is_dir() for source in sources) else as_shards(shards.whole())
