"""ccg vectorize: documents to word counts."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ccgtool.cli import destinations, messages, options
from ccgtool.cli.messages import counted
from ccgtool.errors import UsageError

if TYPE_CHECKING:
    from ccgtool.text.job import Summary


def _in(panel: str, metavar: str, help: str, *names: str, **limits: Any) -> Any:
    return Option(*names, metavar=metavar, help=help, rich_help_panel=panel, **limits)


_INPUTS = (
    "Tables (CSV, TSV, .xlsx, JSON, JSON Lines, Parquet), one document a line, folders or archives "
    "with one subfolder for each label, or counts. Any may be gzipped; - is standard input."
)
_FORMATS = (
    "If the input is mistaken for another kind: csv, json, jsonl, lines, document (a file is one), "
    "mallet, ldac, uci or svmlight."
)


def vectorize(
    inputs: Annotated[list[str] | None, Argument(metavar="INPUT...", help=_INPUTS)] = None,
    output: options.ArchiveOutput = None,
    like: Annotated[
        str | None, Option(metavar="FILE", help="Use the words of this model or corpus.")
    ] = None,
    shard_size: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Write a folder (-o) of files with N documents each."),
    ] = None,
    text: Annotated[
        list[str] | None, _in("Reading", "COL", "The text column, if not 'text'. Repeat to join.")
    ] = None,
    label: Annotated[str | None, _in("Reading", "COL", "The label column, if not 'label'.")] = None,
    id: Annotated[
        str | None, _in("Reading", "COL", "The id column, if not 'id'; else the row number.")
    ] = None,
    where: Annotated[
        list[str] | None,
        _in("Reading", "COL=VALUE,...", "Keep the rows with one of these values. Repeatable."),
    ] = None,
    sheet: Annotated[str | None, _in("Reading", "NAME", "The sheet, by name or number.")] = None,
    encoding: Annotated[
        str | None, _in("Reading", "NAME", "Such as utf-8 or cp1252; detected by default.")
    ] = None,
    format: Annotated[str | None, _in("Reading", "NAME", _FORMATS)] = None,
    vocab: Annotated[
        str | None, _in("Reading", "FILE", "The words of a count file, one a line.")
    ] = None,
    labels: Annotated[
        str | None, _in("Reading", "FILE", "One label a line, or a table joined by id or by row.")
    ] = None,
    strip: Annotated[
        list[str] | None,
        _in("Words", "mail|html", "Drop mail headers except the subject, or HTML tags."),
    ] = None,
    stop_words: Annotated[
        str | None,
        _in("Words", "LANG|FILE|none", "Words to drop, as in 'en,mine.txt'; by default detected."),
    ] = None,
    stem: Annotated[
        str | None, _in("Words", "LANG", "Count 'fried' and 'frying' as one word.")
    ] = None,
    phrases: Annotated[
        bool, _in("Words", "", "Also count set pairs such as 'stir fry'.", "--phrases")
    ] = False,
    min_df: Annotated[
        float | None,
        _in("Words", "N", "Drop words in fewer documents (below 1, a share); 1 to 5 by size."),
    ] = None,
    max_df: Annotated[
        float | None,
        _in("Words", "SHARE", "Drop words in a larger share of documents; usually 0.5."),
    ] = None,
    max_words: Annotated[
        int | None, _in("Words", "N", "Keep only the N commonest words.", min=1)
    ] = None,
    quantize: Annotated[
        int | None,
        _in("Words", "K", "Count the rows of .npy files, one an item, as K visual words.", min=1),
    ] = None,
    cluster: options.Cluster = None,
    seed: options.Seed = 0,
) -> None:
    """Turn documents into a corpus of word counts. Every document keeps its row, id and columns.

    Example: ccg vectorize posts.csv --text body --label group -o corpus.npz
    """
    from ccgtool.cluster import connect
    from ccgtool.data.files import load_vocabulary, save
    from ccgtool.data.folders import check_folder
    from ccgtool.machine import in_stream
    from ccgtool.text.columns import Roles
    from ccgtool.text.pruning import Thresholds
    from ccgtool.text.sources import Reading
    from ccgtool.text.vectorize import Wording, vectorize_files, vectorize_to_shards

    inputs = inputs or ["-"]
    read = [*inputs, like, vocab, labels, stop_words, *(stop_words or "").split(",")]
    if shard_size is None:
        output = destinations.archive_destination(output, read, "corpus")
    elif output in (None, "-"):
        raise UsageError("--shard-size writes a folder. Name it with -o.")
    else:
        check_folder(output, read)
    reading = Reading(
        Roles(text or (), label, id), where or (), format, encoding, sheet, vocab, labels
    )
    thresholds = Thresholds(min_df, max_df, max_words)
    wording = Wording(stop_words, stem, phrases, strip or (), thresholds, quantize, seed)
    known = load_vocabulary(like) if like else None
    with connect(cluster) as runner, messages.progress("Counting words") as progress:
        how = reading, wording, known, progress, runner if cluster else in_stream
        if shard_size is None:
            corpus, summary = vectorize_files(inputs, *how)
        else:
            summary = vectorize_to_shards(inputs, output, shard_size, *how)
    if shard_size is None:
        save(corpus, output)
    messages.say("\n".join(_sentences(summary, bool(like))) + destinations.written(output))


def _sentences(summary: "Summary", is_like: bool) -> list[str]:
    from ccgtool.text.stop_words import LANGUAGES

    said, limits, dropped = list(summary.notes), summary.thresholds, []
    if skipped := [counted(n, f"{why} file") for why, n in sorted(summary.skipped.items()) if n]:
        said.append(f"Skipped {' and '.join(skipped)}.")
    if summary.n_repeated_ids:
        said.append(
            f"Repeated ids: {counted(summary.n_repeated_ids, 'row')} with the id of an earlier "
            f"one, such as {summary.repeated_id[:60]!r}. All are kept, and none merged."
        )
    if summary.languages:
        dropped.append(f"{' and '.join(map(LANGUAGES.__getitem__, summary.languages))} stop words")
    if limits.min_df and limits.min_df != 1:
        dropped.append(f"words in under {_documents(limits.min_df)}")
    if limits.max_df and limits.max_df != 1:
        dropped.append(f"words in over {_documents(limits.max_df)}")
    if dropped:
        said.append(f"Dropped {', '.join(dropped)}.")
    if is_like and summary.n_tokens_read:
        said.append(
            f"{summary.n_tokens / summary.n_tokens_read:.1%} of the tokens are known words."
        )
    shards = f" in {counted(summary.n_shards, 'shard')}" if summary.n_shards else ""
    said.append(
        f"Kept {counted(summary.n_documents, 'document')}{shards}, "
        f"{counted(summary.n_words, 'word')} "
        f"and {counted(round(summary.n_tokens), 'token')}; {counted(summary.n_empty, 'row')} empty."
    )
    return said


def _documents(limit: float) -> str:
    return f"{100 * limit:g}% of the documents" if limit < 1 else f"{limit:g} documents"
