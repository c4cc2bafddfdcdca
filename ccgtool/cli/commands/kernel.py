from typing import Annotated

from typer import Option

from ccgtool.cli import comparing, messages, options
from ccgtool.cli.destinations import archive_destination, written


def kernel(
    files: comparing.Files = None,
    similarity: comparing.Similarity = "hellinger",
    of: comparing.Of = "cells",
    weighting: comparing.Weighting = "log",
    against: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="Other documents for the columns; one for each input."),
    ] = None,
    top: Annotated[
        int | None,
        Option(min=1, metavar="K", help="Keep each row's K largest values, as a sparse matrix."),
    ] = None,
    output: options.ArchiveOutput = None,
) -> None:
    """Compute the similarity of every document to every other.

    An embedding gives the grid kernel and a corpus the TF-IDF kernel. Each is scaled to a mean
    diagonal of 1, and several are averaged.

    Example: ccg kernel embedding.npz corpus.npz -o kernel.npz
    """
    from ccgtool.data.files import load, save
    from ccgtool.tasks import kernel as task
    from ccgtool.tasks.features import Measure

    files, against = files or ["-"], against or []
    destination = archive_destination(output, [*files, *against], "kernel")
    inputs = [load(file, ["embedding", "corpus", "kernel"]) for file in files]
    targets = [load(file, ["embedding", "corpus"]) for file in against]
    with messages.progress("Comparing") as progress:
        gram = task.kernel(inputs, targets, Measure(similarity, of, weighting), top, progress)
    save(gram, destination)
    unplaced = int((~gram.placed).sum())
    messages.say(
        f"A {len(gram):,} x {len(gram.columns):,} kernel"
        + (f", keeping the top {top:,} of each row." if top else ".")
        + (f" {unplaced:,} unplaced, with rows of zeros." if unplaced else "")
        + written(destination)
    )
