from typing import Annotated

import ccgtool
from ccgtool.cli import options
from ccgtool.cli.destinations import archive_destination, note_written
from ccgtool.cli.options import option, passed_to


def kernel(
    files: options.Files = None,
    similarity: options.Similarity = "hellinger",
    of: options.Of = "cells",
    weighting: options.Weighting = "log",
    against: Annotated[
        list[str] | None, option("FILE", "Other documents for the columns; one for each input.")
    ] = None,
    top: Annotated[
        int | None, option("K", "Keep each row's K largest values, as a sparse matrix.")
    ] = None,
    approximate: options.Approximate = False,
    output: options.ArchiveOutput = None,
) -> None:
    """Compute the similarity of every document to every other.

    An embedding gives the grid kernel and a corpus the TF-IDF kernel. Each is scaled to a mean
    diagonal of 1, and several are averaged.

    Example: ccg kernel embedding.npz corpus.npz -o kernel.npz
    """
    files = files or ["-"]
    destination = archive_destination(output, [*files, *(against or [])], "kernel")
    ccgtool.save(ccgtool.kernel(files, **passed_to(ccgtool.kernel, locals())), destination)
    note_written(destination)
