"""Embedding a corpus part by part, into a folder or into one file."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ccgtool import __version__
from ccgtool.data.archive import Source
from ccgtool.data.corpus import Corpus
from ccgtool.data.embedding import Embedding
from ccgtool.data.files import Shards, load_corpus, save, shard_name
from ccgtool.data.folders import writing_folder
from ccgtool.data.model import Model
from ccgtool.errors import CcgError
from ccgtool.machine import Runner, require_memory
from ccgtool.tasks.embed import BYTES_PER_ROW, embed


@dataclass(frozen=True)
class Coverage:
    """How much of a corpus the model could place."""

    documents: int = 0
    unplaced: int = 0
    tokens: float = 0.0
    known_tokens: float = 0.0
    resumed_shards: int = 0

    def __add__(self, other: Coverage) -> Coverage:
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Coverage(*(a + b for a, b in pairs))


def _embed_part(
    model: Model, steps: int | None, task: tuple[Corpus | Path, Path | None]
) -> tuple[Embedding | None, Coverage]:
    """Returns the embedding, or saves it if the task names a file."""
    source, target = task
    corpus = load_corpus(source) if isinstance(source, Path) else source
    matched = corpus.matched_to(model.vocabulary, model.name)
    tokens, known = (float(side.counts.data.sum(dtype=float)) for side in (corpus, matched))
    unplaced, is_done = int((matched.counts.lengths == 0).sum()), bool(target and target.exists())
    coverage = Coverage(len(corpus), unplaced, tokens, known, is_done)
    if target is None:
        return embed(model, matched, steps), coverage
    if not is_done:
        save(embed(model, matched, steps), target)
    return None, coverage


def embed_to(
    destination: Source,
    model: Model,
    corpus: Shards[Corpus],
    steps: int | None = None,
    as_folder: bool = False,
    runner: Runner = map,
    progress: Callable[[float], None] = lambda share: None,
) -> Coverage:
    """Embed and save. A folder is written shard by shard, and an interrupted run is resumed."""
    sources = corpus.without_columns().parts

    def run(targets: list[Path] | list[None]) -> tuple[list[Embedding], Coverage]:
        parts, total = [], Coverage()
        results = runner(partial(_embed_part, model, steps), zip(sources, targets, strict=True))
        for done, (part, coverage) in enumerate(results, start=1):
            parts += [] if part is None else [part]
            total += coverage
            progress(done / len(sources))
        if not total.documents:
            raise CcgError(f"{corpus.name} has no documents. Check the command that wrote it.")
        if total.tokens and not total.known_tokens:
            raise CcgError(
                f"{corpus.name} has no word that {model.name} knows. "
                "Check that it is the right corpus, and vectorize it with --like."
            )
        return parts, total

    if not as_folder:
        needed = (
            2
            * len(sources)
            * len(corpus[0])
            * len(model.grids)
            * min(BYTES_PER_ROW, 8 * model.torus.size)
        )
        require_memory(
            needed,
            f"One embedding of {corpus.name}",
            "Vectorize with --shard-size, and give -o a folder.",
        )
        parts, total = run([None] * len(sources))
        save(Embedding.stack(parts), destination)
        return total
    files = [
        (path.name, path.stat().st_size, path.stat().st_mtime_ns)
        for path in sources
        if isinstance(path, Path)
    ]
    job = repr(
        (__version__, [grid.fingerprint() for grid in model.grids], model.identity, steps, files)
    )
    with writing_folder(destination, job if files else None) as folder:
        return run([folder / shard_name(index) for index in range(len(sources))])[1]
