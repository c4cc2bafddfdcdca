"""What a file holds, and its matrix for other tools. Shards are read one at a time."""

import gzip
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from ccgtool.data.corpus import Corpus
from ccgtool.data.destination import writing
from ccgtool.data.embedding import Embedding
from ccgtool.data.files import Shards, as_shards, load, load_shards
from ccgtool.data.gram import Gram
from ccgtool.data.matrices import write_matrix_market
from ccgtool.data.model import Model
from ccgtool.data.rows import Rows
from ccgtool.data.streams import Source
from ccgtool.data.vocabulary import Vocabulary
from ccgtool.errors import CcgError

Opened = Shards[Any] | Model | Gram
Facts = dict[str, Any]


def open_any(source: Source) -> Opened:
    if Path(source).is_dir():
        return load_shards(source, ["corpus", "embedding"])
    stored = load(source)
    return as_shards(stored) if isinstance(stored, Corpus | Embedding) else stored


def describe(opened: Opened) -> Facts:
    """The kind and sizes of a file, as JSON values."""
    if isinstance(opened, Model):
        return {
            "kind": "model",
            "n_documents": opened.n_documents,
            "n_words": opened.vocabulary.size,
            **_grid_facts(opened, len(opened.grids)),
            "weighting": opened.weighting,
            **_word_facts(opened.vocabulary),
        }
    if isinstance(opened, Gram):
        return {
            "kind": "kernel",
            "n_documents": len(opened),
            "n_columns": len(opened.columns),
            "sparse": isinstance(opened.matrix, Rows),
            **_label_facts(Counter(opened.documents.labels)),
        }
    labels: Counter[str] = Counter()
    n_empty, total, columns = 0, 0.0, dict[str, None]()
    for part in _agreeing(opened):
        labels.update(part.documents.labels)
        n_empty += int((_matrix(part).lengths == 0).sum())
        total += float(_matrix(part).data.sum(dtype=float))
        columns |= dict.fromkeys(part.columns if isinstance(part, Corpus) else ())
    facts = {"kind": opened.kind, "n_documents": labels.total()}
    if isinstance(part, Embedding):
        facts |= {"n_unplaced": n_empty, **_grid_facts(part, part.n_grids)}
    else:
        facts |= {
            "n_words": part.vocabulary.size,
            "n_tokens": int(total) if total.is_integer() else total,
            "n_empty": n_empty,
            "columns": list(columns),
            "text_columns": list(part.text_columns),
            **_word_facts(part.vocabulary),
        }
    shards = {"n_shards": len(opened)} if isinstance(opened.parts[0], Path) else {}
    return facts | _label_facts(labels) | shards


def _agreeing(shards: Shards[Any]) -> Iterator[Any]:
    """The parts, which must have the same columns to be one corpus or embedding."""
    first = None
    for part in shards:
        first = part if first is None else first
        if isinstance(part, Embedding):
            first.require_same_grid(part)
        elif (part.vocabulary.size, part.vocabulary.words) != (
            first.vocabulary.size,
            first.vocabulary.words,
        ):
            raise CcgError(
                f"{first.name} and {part.name} have different words. "
                "Make shards with 'ccg vectorize --shard-size', or with --like."
            )
        yield part


def _matrix(part: Corpus | Embedding) -> Rows:
    return part.counts if isinstance(part, Corpus) else part.theta


def _grid_facts(owner: Model | Embedding, n_grids: int) -> Facts:
    return {
        "grid": list(owner.torus.grid),
        "window": list(owner.torus.window),
        "capacity": owner.torus.capacity,
        "n_grids": n_grids,
        "model_kind": owner.kind,
        "identity": owner.identity,
    }


def _word_facts(vocabulary: Vocabulary) -> Facts:
    if vocabulary.codebook is not None:
        return {"n_features": vocabulary.codebook.shape[1]}
    if "rules" not in (settings := vocabulary.tokenizer):
        return {"has_words": vocabulary.words is not None}
    used = {key: settings[key] for key in ("stem", "phrases", "strip") if settings[key]}
    return {"n_stop_words": len(settings["stop_words"]), **used}


def _label_facts(labels: Counter[str]) -> Facts:
    counts = {label: count for label, count in sorted(labels.items()) if label}
    return {"n_labelled": sum(counts.values()), "label_counts": counts}


def list_words(opened: Opened) -> dict[str, list[Any]]:
    """Columns with a row for each word, in the order of the matrix."""
    if isinstance(opened, Model):
        return {"word": opened.vocabulary.names, "idf": opened.idf.tolist()}
    if isinstance(opened, Gram) or opened.kind != "corpus":
        raise CcgError(f"{opened.name} holds no words. Ask its corpus or its model.")
    frequency, tokens = np.int64(0), np.float64(0)
    for part in _agreeing(opened):
        frequency, tokens = (
            frequency + part.counts.column_lengths(),
            tokens + part.counts.column_sums(),
        )
    counts = tokens if (tokens % 1).any() or tokens.max(initial=0) > 2**53 else tokens.astype(int)
    return {
        "word": part.vocabulary.names,
        "documents": frequency.tolist(),
        "tokens": counts.tolist(),
    }


def list_documents(opened: Opened) -> Iterator[tuple[str, str]]:
    """Each document's id and label."""
    if isinstance(opened, Model):
        raise CcgError(f"{opened.name} is a model, which holds no documents. Ask its corpus.")
    parts = [opened] if isinstance(opened, Gram) else opened
    return (
        row for part in parts for row in zip(part.documents.ids, part.documents.labels, strict=True)
    )


def vocabulary_path(matrix_path: Source) -> Path:
    """Where `export_matrix` puts the words: counts.mtx.gz gives counts.vocab.txt."""
    path = Path(matrix_path)
    return path.with_name(f"{path.name[: path.name.lower().rindex('.mtx')]}.vocab.txt")


def export_matrix(opened: Opened, destination: Source) -> list[Source]:
    """Write counts or θ as Matrix Market, with any words beside it. Returns the files written."""
    if not isinstance(opened, Shards):
        raise CcgError(
            f"Only a corpus or an embedding is saved as .mtx, and {opened.name} is neither."
        )
    height = n_entries = 0
    for part in _agreeing(opened):
        height, n_entries = height + len(part), n_entries + len(_matrix(part).data)
    words = part.vocabulary.words if isinstance(part, Corpus) else None
    with ExitStack() as stack:
        if words is not None:
            lines = "".join(" ".join(word.split()) + "\n" for word in words)
            beside = stack.enter_context(writing(vocabulary_path(destination)))
            beside.write(lines.encode(errors="replace"))
            beside.flush()
        stream: Any = stack.enter_context(writing(destination))
        if str(destination).lower().endswith(".gz"):
            stream = stack.enter_context(gzip.GzipFile("", "wb", 3, stream, mtime=0))
        write_matrix_market(stream, map(_matrix, opened), (height, _matrix(part).width), n_entries)
    return [destination] if words is None else [destination, vocabulary_path(destination)]
