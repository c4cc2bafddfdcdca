"""Placing a corpus on a model's grids, whole or shard by shard."""

from functools import partial
from pathlib import Path
from typing import Any

from ccgtool import __version__
from ccgtool.cluster import connect
from ccgtool.data.corpus import Corpus, Coverage
from ccgtool.data.destination import check_destination
from ccgtool.data.embedding import Embedding
from ccgtool.data.files import Shards, load_shards, save
from ccgtool.data.model import Model
from ccgtool.data.shard_folders import names_folder, shard_name, writing_folder
from ccgtool.data.streams import Source
from ccgtool.errors import CcgError
from ccgtool.grid.placing import embedding_of
from ccgtool.inputs import CorpusLike, ModelLike, corpus_of, model_of
from ccgtool.keywords import public
from ccgtool.machine import Runner, require_memory
from ccgtool.reporting import counted, note, progress, watching

_BYTES_PER_ROW = 4000  # About what θ takes for one document on one grid.


@public()
def embed(
    model: ModelLike,
    corpus: CorpusLike,
    steps: int | None = None,
    *,
    output: Source | None = None,
    cluster: str | None = None,
) -> Any:
    """An `Embedding`: θ for each document. It is also saved if `output` is given.

    From a folder of shards, an `output` that is not a file becomes a folder too, and the result
    is its `Shards`. A run that was interrupted is then resumed.
    """
    model = model_of(model)
    if output and not names_folder(output):
        check_destination(output, "embedding")
    shards = corpus_of(corpus, model).mapped(Corpus.without_columns)
    with connect(cluster) as runner:
        if output and shards.is_folder and names_folder(output):
            files = [
                (path.name, path.stat().st_size, path.stat().st_mtime_ns)
                for path in map(Path, map(str, shards.parts))
            ]
            grids = [grid.fingerprint() for grid in model.grids]
            with writing_folder(
                output, "embedding", repr((__version__, grids, model.identity, steps, files))
            ) as folder:
                if done := len(list(folder.glob("shard-*"))):
                    note(f"Resumed after {counted(done, 'shard')}.")
                _embed_shards(model, shards, steps, runner, folder)
            return load_shards(output)
        row = len(model.grids) * min(_BYTES_PER_ROW, 8 * model.torus.size)
        require_memory(
            2 * len(shards) * len(shards[0]) * row,
            f"One embedding of {shards.name}",
            "Vectorize with `--shard-size`, and give `-o` a folder.",
        )
        embedding = Embedding.stack(_embed_shards(model, shards, steps, runner, None))
    if output:
        save(embedding, output)
    return embedding


def _embed_shards(
    model: Model, shards: Shards[Corpus], steps: int | None, runner: Runner, folder: Path | None
) -> list[Embedding]:
    parts = []
    coverage = Coverage()
    tasks = enumerate(shards.singly())
    for part, known in runner(partial(_embed_shard, model, steps, folder), tasks):
        parts.append(part)
        coverage += known
        progress(len(parts) / len(shards))
    if not coverage.documents:
        raise CcgError(f"{shards.name} has no documents. Check the command that wrote it.")
    if coverage.unknown_tokens:
        coverage.require_known_words(shards.name, model.name)
    coverage.note()
    note(f"Placed {counted(coverage.documents - coverage.unplaced, 'document')} on {model.torus}.")
    return parts


def _embed_shard(
    model: Model, steps: int | None, folder: Path | None, task: tuple[int, Shards[Corpus]]
) -> tuple[Embedding | None, Coverage]:
    """Returns the embedding, or saves it if there is a folder."""
    index, (corpus,) = task
    if folder is None:
        return embedding_of(model, corpus, steps), Coverage.of(corpus)
    if not (path := folder / shard_name(index)).exists():
        with watching(None):
            save(embedding_of(model, corpus, steps), path)
    return None, Coverage.of(corpus)
