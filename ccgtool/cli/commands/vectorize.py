from pathlib import Path
from typing import Annotated

import ccgtool
from ccgtool.cli import options, reading
from ccgtool.cli.destinations import archive_destination, note_written
from ccgtool.cli.options import flag, option, passed_to
from ccgtool.data.shard_folders import check_folder
from ccgtool.data.streams import is_piped_in

_WORDS = "Words"


def vectorize(
    inputs: reading.Inputs = None,
    output: options.ArchiveOutput = None,
    like: Annotated[
        str | None, option("FILE", "Read and count as for this model or corpus.")
    ] = None,
    shard_size: Annotated[
        int | None, option("N", "Write a folder (-o) of files with N documents each.")
    ] = None,
    text: reading.Text = None,
    label: reading.Label = None,
    id: reading.Id = None,
    where: reading.Where = None,
    sheet: reading.SheetName = None,
    encoding: reading.Encoding = None,
    format: reading.Format = None,
    vocab: reading.Vocab = None,
    labels: reading.Labels = None,
    skip_bad_rows: reading.SkipBadRows = False,
    passages: reading.Passages = None,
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
    meaning: reading.MeaningName = None,
    vectors: reading.VectorsFile = None,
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
