from pathlib import Path
from typing import Annotated

from typer import Argument

import ccgtool
from ccgtool.cli import options
from ccgtool.cli.destinations import archive_destination, note_written
from ccgtool.cli.options import flag, option, passed_to
from ccgtool.data.shard_folders import check_folder
from ccgtool.data.streams import is_piped_in

_INPUTS = (
    "Tables (CSV, TSV, .xlsx, JSON, JSON Lines, Parquet), one document a line, PDF or Word files, "
    "mail, citations, folders or archives with one subfolder for each label, or counts. "
    "Any may be gzipped; - is standard input."
)
_FORMATS = (
    "If the input is mistaken for another kind: csv, json, jsonl, lines, document (a file is one), "
    "mbox, ris, pubmed, wos, bibtex, subtitles, chat, mallet, ldac, uci or svmlight."
)
_MEANING = (
    "Also match paraphrases, by a sentence encoder that runs on this machine. "
    "It is downloaded once from the Hugging Face hub."
)
_WORDS = "Words"


def vectorize(
    inputs: Annotated[list[str] | None, Argument(metavar="INPUT...", help=_INPUTS)] = None,
    output: options.ArchiveOutput = None,
    like: Annotated[
        str | None, option("FILE", "Read and count as for this model or corpus.")
    ] = None,
    shard_size: Annotated[
        int | None, option("N", "Write a folder (-o) of files with N documents each.")
    ] = None,
    text: Annotated[
        list[str] | None,
        option("COL", "The text column, if not 'text'. Repeat to join.", "Reading"),
    ] = None,
    label: Annotated[
        str | None, option("COL", "The label column, if not 'label'.", "Reading")
    ] = None,
    id: Annotated[
        str | None, option("COL", "The id column, if not 'id'; else the row number.", "Reading")
    ] = None,
    where: Annotated[
        list[str] | None,
        option("COL=VALUE,...", "Keep the rows with one of these values. Repeatable.", "Reading"),
    ] = None,
    sheet: Annotated[str | None, option("NAME", "The sheet, by name or number.", "Reading")] = None,
    encoding: Annotated[
        str | None, option("NAME", "Such as utf-8 or cp1252; detected by default.", "Reading")
    ] = None,
    format: Annotated[str | None, option("NAME", _FORMATS, "Reading")] = None,
    vocab: Annotated[
        str | None, option("FILE", "The words of a count file, one a line.", "Reading")
    ] = None,
    labels: Annotated[
        str | None,
        option("FILE", "One label a line, or a table joined by id or by row.", "Reading"),
    ] = None,
    skip_bad_rows: Annotated[
        bool,
        flag("--skip-bad-rows", "Set malformed rows and files aside, and list them.", "Reading"),
    ] = False,
    passages: Annotated[
        int | None,
        option("WORDS", "Cut documents into passages of up to this many words.", "Reading"),
    ] = None,
    strip: Annotated[
        list[str] | None,
        option("mail|html", "Drop mail headers except the subject, or HTML tags.", _WORDS),
    ] = None,
    stop_words: Annotated[
        str | None,
        option(
            "LANG|FILE|none", "Words to drop, as in 'en,mine.txt'; by default detected.", _WORDS
        ),
    ] = None,
    stem: Annotated[
        str | None, option("LANG", "Count 'fried' and 'frying' as one word.", _WORDS)
    ] = None,
    phrases: Annotated[
        bool, flag("--phrases", "Also count set pairs such as 'stir fry'.", _WORDS)
    ] = False,
    min_df: Annotated[
        float | None,
        option("N", "Drop words in fewer documents (below 1, a share); 2 to 5 by size.", _WORDS),
    ] = None,
    max_df: Annotated[
        float | None,
        option("SHARE", "Drop words in a larger share of documents; usually 0.5.", _WORDS),
    ] = None,
    max_words: Annotated[
        int | None, option("N", "Keep only the N commonest words.", _WORDS)
    ] = None,
    quantize: Annotated[
        int | None,
        option("K", "Count the rows of .npy files, one an item, as K visual words.", _WORDS),
    ] = None,
    meaning: Annotated[str | None, option("english|NAME|FOLDER", _MEANING, "Meaning")] = None,
    vectors: Annotated[
        str | None, option("FILE", "Your own vectors: a .npy file, one row a document.", "Meaning")
    ] = None,
    cluster: options.Cluster = None,
    seed: options.Seed = 0,
) -> None:
    """Turn documents into a corpus of word counts. Every document keeps its row, id and columns.

    Example: ccg vectorize posts.csv --text body --label group -o corpus.npz
    """
    inputs = inputs or ([] if vectors and not is_piped_in() else ["-"])
    read = [*inputs, like, vectors, vocab, labels, stop_words, *(stop_words or "").split(",")]
    if shard_size is None:
        output = archive_destination(output, read, "corpus")
    elif output not in (None, "-"):
        check_folder(output, "corpus", read)
    ccgtool.vectorize(list(map(Path, inputs)) or None, **passed_to(ccgtool.vectorize, locals()))
    note_written(output)
