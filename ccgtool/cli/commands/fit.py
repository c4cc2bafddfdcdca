from typing import Annotated, Literal

from typer import Argument

import ccgtool
from ccgtool.cli import options
from ccgtool.cli.destinations import archive_destination, note_written
from ccgtool.cli.options import flag, option, passed_to

_MORE = "Variants and priors"
_CORPORA = "Corpora, count matrices or folders of shards. Their documents are stacked."
_ONTO = "Learn these words on the grid of the same items' embedding in another modality."


def fit(
    corpora: Annotated[
        list[str] | None,
        Argument(metavar="CORPUS...", help=_CORPORA, callback=options.expand_wildcards),
    ] = None,
    output: options.ArchiveOutput = None,
    grid: Annotated[
        str | None,
        option("SIZE", "Such as 40x40, 200 or 12x12x12. By default it suits the corpus."),
    ] = None,
    window: Annotated[
        str | None, option("SIZE", "Such as 4x4. A window of one cell gives LDA.")
    ] = None,
    ensemble: Annotated[
        int | None,
        option("N", "Keep N independent grids. Four classify and retrieve better than one."),
    ] = None,
    effort: options.Effort = "normal",
    holdout: Annotated[
        float,
        option("FRACTION", "Leave out this share of the documents, and report their perplexity."),
    ] = 0.0,
    init: Annotated[
        str | None, option("MODEL", "Continue this model on new documents, keeping its layout.")
    ] = None,
    onto: Annotated[str | None, option("EMBEDDING", _ONTO)] = None,
    kind: options.Kind = None,
    weighting: Annotated[
        Literal["log", "raw"] | None,
        option("", "log (the default) damps a count to 1 + log(count).", _MORE),
    ] = None,
    exact: Annotated[
        bool, flag("--exact", "The paper's batch EM on raw counts, with no shortcut. Slow.", _MORE)
    ] = False,
    beta: Annotated[
        float | None,
        option("B", "Added to every count of a word in a cell. By default 1 / cells.", _MORE),
    ] = None,
    alpha: Annotated[
        str | None,
        option("A|learn", "The Dirichlet prior on θ: at least 1 (the default), or learn.", _MORE),
    ] = None,
    cluster: options.Cluster = None,
    seed: options.Seed = 0,
) -> None:
    """Fit a counting grid to a corpus. Labels are never read.

    Example: ccg fit corpus.npz --grid 40x40 --window 4x4 -o model.npz
    """
    corpora = corpora or ["-"]

    def size() -> str:
        from ccgtool.tasks.fit import torus_for

        return "" if init or onto else f"{torus_for(corpora, grid, window)}.".replace("/", "-")

    destination = archive_destination(output, [*corpora, init, onto], "model", size)
    ccgtool.save(ccgtool.fit(corpora, **passed_to(ccgtool.fit, locals())), destination)
    note_written(destination)
