from typing import Annotated

from typer import Argument, Option

from ccgtool.cli import destinations, messages, options


def vectorize(
    inputs: Annotated[list[str] | None, Argument()] = None,
    output: options.ArchiveOutput = None,
    text: Annotated[list[str] | None, Option()] = None,
    label: str | None = None,
    id: str | None = None,
    where: Annotated[list[str] | None, Option()] = None,
    min_df: float | None = None,
    max_df: float | None = None,
    max_words: int | None = None,
    stop_words: str | None = None,
    stem: str | None = None,
    like: str | None = None,
) -> None:
    """Turn documents into word counts.

    Example: ccg vectorize posts.csv --text body --label group -o corpus.npz
    """
    from ccgtool.data.files import load, save
    from ccgtool.text.columns import Roles
    from ccgtool.text.pruning import Thresholds
    from ccgtool.text.sources import Reading
    from ccgtool.text.vectorize import Wording, vectorize_files

    inputs = inputs or ["-"]
    destination = destinations.archive_destination(output, [*inputs, like], "corpus")
    corpus, summary = vectorize_files(
        inputs,
        Reading(Roles(text or (), label, id), where or ()),
        Wording(stop_words, stem, thresholds=Thresholds(min_df, max_df, max_words)),
        load(like, ["model", "corpus"]).vocabulary if like else None,
    )
    save(corpus, destination)
    messages.say(str(summary))
