"""What a file holds, and its matrix for other tools. Shards are read one at a time."""

import gzip
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from xxhash import xxh3_64_intdigest

from ccgtool.data.classifier import StoredClassifier
from ccgtool.data.columns import usual_spellings
from ccgtool.data.corpus import Corpus
from ccgtool.data.destination import ending_of, writing
from ccgtool.data.embedding import Embedding
from ccgtool.data.files import Shards, kind_of
from ccgtool.data.gram import Gram
from ccgtool.data.matrix_market import write_matrix_market
from ccgtool.data.meaning import Meaning
from ccgtool.data.model import Model
from ccgtool.data.ownership import MATRIX_ENDINGS, MATRIX_MARK, SHEET_ENDINGS
from ccgtool.data.rows import Rows
from ccgtool.data.sheets import Sheet
from ccgtool.data.streams import OpenFile, Source
from ccgtool.data.vectors import Vectors
from ccgtool.data.vocabulary import Vocabulary
from ccgtool.errors import CcgError, UsageError
from ccgtool.inputs import Given, opened
from ccgtool.keywords import public
from ccgtool.reporting import note

Opened = Shards[Any] | Model | Gram | StoredClassifier
Facts = dict[str, Any]


def _facts(file: Opened) -> Facts:
    """The kind and sizes of a file, as JSON values."""
    if isinstance(file, Model):
        return {
            "kind": "model",
            "n_documents": file.n_documents,
            "n_words": file.vocabulary.size,
            **_grid_facts(file, len(file.grids)),
            "weighting": file.weighting,
            **_meaning_facts(file.meaning),
            **_word_facts(file.vocabulary),
        }
    if isinstance(file, StoredClassifier):
        return {
            "kind": "classifier",
            "classes": file.classes,
            "n_terms": len(file.known_terms.codes) if file.known_terms else 0,
            **({"multi": file.separator} if file.separator else {}),
            **({"meaning": str(file.origin)} if file.origin else {}),
        }
    if isinstance(file, Gram):
        return {
            "kind": "kernel",
            "n_documents": len(file),
            "n_columns": len(file.columns),
            "sparse": isinstance(file.matrix, Rows),
            **_label_facts(Counter(file.documents.labels)),
        }
    labels: Counter[str] = Counter()
    n_empty, total, columns = 0, 0.0, dict[str, None]()
    for part in _agreeing(file):
        labels.update(part.documents.labels)
        n_empty += int((~part.placed).sum())
        total += float(_matrix(part).data.sum(dtype=float))
        columns |= dict.fromkeys(part.columns if isinstance(part, Corpus) else ())
    facts = {"kind": file.kind, "n_documents": labels.total()}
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
    shards = {"n_shards": len(file)} if file.is_folder else {}
    return facts | _meaning_facts(part.vectors) | _label_facts(labels) | shards


def _meaning_facts(holder: Meaning | Vectors | None) -> Facts:
    return {"meaning": str(holder.origin)} if holder else {}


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
                "Make shards with `ccg vectorize --shard-size`, or with `--like`."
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
    counts = Counter[str]()
    for label, name in usual_spellings(labels).items():
        counts[name] += labels[label]
    return {"n_labelled": counts.total(), "label_counts": dict(sorted(counts.items()))}


def list_words(file: Opened) -> dict[str, list[Any]]:
    """Columns with a row for each word, in the order of the matrix."""
    if isinstance(file, Model):
        return {"word": file.vocabulary.names, "idf": file.idf.tolist()}
    if not isinstance(file, Shards) or file.kind != "corpus":
        raise CcgError(f"{file.name} holds no words. Ask its corpus or its model.")
    frequency: Any = 0
    tokens: Any = 0
    for part in _agreeing(file):
        frequency += part.counts.column_lengths()
        tokens += part.counts.column_sums()
    counts = tokens if (tokens % 1).any() or tokens.max(initial=0) > 2**53 else tokens.astype(int)
    return {
        "word": part.vocabulary.names,
        "documents": frequency.tolist(),
        "tokens": counts.tolist(),
    }


def list_documents(file: Opened) -> Iterator[tuple[str, str]]:
    """Each document's id and label."""
    if isinstance(file, Model | StoredClassifier):
        raise CcgError(
            f"{file.name} is a {kind_of(file)}, which holds no documents. Ask its corpus."
        )
    parts = [file] if isinstance(file, Gram) else file
    return (
        row for part in parts for row in zip(part.documents.ids, part.documents.labels, strict=True)
    )


def vocabulary_path(matrix_path: Source) -> Path:
    """Where `export_matrix` puts the words: counts.mtx.gz gives counts.vocab.txt."""
    path = Path(matrix_path)
    return path.with_name(f"{path.name[: path.name.lower().rindex('.mtx')]}.vocab.txt")


def export_matrix(file: Opened, destination: Source) -> None:
    """Write counts or θ as Matrix Market, with any words beside it."""
    if not isinstance(file, Shards):
        raise CcgError(
            f"Only a corpus or an embedding is saved as .mtx, and {file.name} is neither."
        )
    height = n_entries = 0
    for part in _agreeing(file):
        height, n_entries = height + len(part), n_entries + len(_matrix(part).data)
    words = part.vocabulary.words if isinstance(part, Corpus) else None
    ending = ending_of(destination, MATRIX_ENDINGS)
    with ExitStack() as stack:
        stream: Any = stack.enter_context(writing(destination, ending))
        comment = MATRIX_MARK
        if words is not None:
            lines = "".join(" ".join(word.split()) + "\n" for word in words).encode(
                errors="replace"
            )
            _check_companion(destination, lines)
            stack.enter_context(writing(vocabulary_path(destination), None)).write(lines)
            comment += _signature(lines)
        if ending.endswith(".gz"):
            stream = stack.enter_context(gzip.GzipFile("", "wb", 3, stream, mtime=0))
        write_matrix_market(
            stream, map(_matrix, file), (height, _matrix(part).width), n_entries, comment
        )
    if words is not None:
        note(f"The words are in {vocabulary_path(destination)}.")


@public()
def info(
    file: Given, *, words: bool = False, documents: bool = False, output: Source | None = None
) -> Facts:
    """The kind and sizes of an object or a file; on request also its words, ids and labels.

    `output` gets the rows of `listing`, or as .mtx the matrix, with its words beside it.
    """
    file = opened(file)
    if output and ending_of(output, SHEET_ENDINGS + MATRIX_ENDINGS) in MATRIX_ENDINGS:
        export_matrix(file, output)
    elif output:
        listing(file, words, documents).save(output)
    facts = _facts(file)
    if words:
        facts["words"] = list_words(file)["word"]
    if documents:
        rows = list(list_documents(file))
        facts |= {"ids": [row[0] for row in rows], "labels": [row[1] for row in rows]}
    return facts


def listing(file: Opened, words: bool, documents: bool) -> Sheet:
    """A row for each word, each document, or else each fact."""
    if words and documents:
        raise UsageError(
            "Words and documents do not fit in one table. Ask for one, or use `--json`."
        )
    if documents:
        return Sheet(["id", "label"], list_documents(file))
    if words:
        columns = list_words(file)
        return Sheet(list(columns), zip(*columns.values(), strict=True))
    facts = _facts(file).items()
    return Sheet(
        ["fact", "value"],
        [(key, _shown(key, value)) for key, value in facts if key != "label_counts"],
    )


def _shown(key: str, value: Any) -> str:
    if isinstance(value, list):
        return ("x" if key in ("grid", "window") else ", ").join(map(str, value))
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def _signature(words: bytes) -> bytes:
    return f", with the words {xxh3_64_intdigest(words):016x}".encode()


def _check_companion(matrix_path: Source, words: bytes) -> None:
    """The user never named the file of words, so our matrix must vouch for an old one."""
    path = vocabulary_path(matrix_path)
    if not path.exists() or (found := path.read_bytes()) == words:
        return
    if Path(matrix_path).exists():
        with OpenFile(matrix_path) as matrix:
            if _signature(found) in matrix.head():
                return
    raise CcgError(
        f"The words would replace {path}, which ccg did not write. Name another file with `-o`."
    )
