from typing import Annotated, Literal

from typer import Argument, Option

from ccgtool.cli import options
from ccgtool.cli.destinations import archive_destination, written
from ccgtool.cli.messages import counted, progress, say


def fit(
    corpora: Annotated[
        list[str] | None,
        Argument(
            metavar="CORPUS...",
            help="Corpora, count matrices or folders of shards; their documents are stacked.",
        ),
    ] = None,
    output: options.ArchiveOutput = None,
    grid: Annotated[
        str | None,
        Option(
            metavar="SIZE",
            help="Such as 40x40, 200 or 12x12x12; chosen from the corpus by default.",
        ),
    ] = None,
    window: Annotated[
        str | None, Option(metavar="SIZE", help="Such as 4x4. A window of one cell is LDA.")
    ] = None,
    ensemble: Annotated[
        int | None,
        Option(
            min=1,
            max=256,
            metavar="N",
            help="Keep N independent grids; 4 classify and retrieve better.",
        ),
    ] = None,
    effort: Literal["quick", "normal", "thorough"] = "normal",
    seed: options.Seed = 0,
) -> None:
    """Fit a counting grid to a corpus, without labels.

    Example: ccg fit corpus.npz --grid 40x40 --window 4x4 -o model.npz
    """
    from ccgtool.data.corpus import Corpus
    from ccgtool.data.files import load_corpus, save
    from ccgtool.data.torus import parse_shape
    from ccgtool.tasks import fit as task

    settings = task.FitSettings(
        grid=parse_shape(grid) if grid else None,
        window=parse_shape(window) if window else None,
        ensemble=ensemble,
        effort=effort,
        seed=seed,
    )
    destination = archive_destination(output, corpora or ["-"], "model")
    corpus = Corpus.stack([load_corpus(path) for path in corpora or ["-"]])
    with progress("Fitting") as update:
        model = task.fit(corpus, settings, observe=lambda record: update(record.done))
    save(model, destination)
    say(f"Fitted {model.torus} to {counted(len(corpus), 'document')}.{written(destination)}")
