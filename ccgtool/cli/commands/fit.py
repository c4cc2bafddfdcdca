from collections import Counter
from typing import Annotated, Literal

from typer import Argument, Option

from ccgtool.cli import options
from ccgtool.cli.destinations import archive_destination, written
from ccgtool.cli.messages import counted, progress, say

_MORE = "Variants and priors"


def fit(
    corpora: Annotated[
        list[str] | None,
        Argument(
            metavar="CORPUS...",
            help="Corpora, count matrices or folders of shards. Their documents are stacked.",
        ),
    ] = None,
    output: options.ArchiveOutput = None,
    grid: Annotated[
        str | None,
        Option(
            metavar="SIZE", help="Such as 40x40, 200 or 12x12x12. By default it suits the corpus."
        ),
    ] = None,
    window: Annotated[
        str | None, Option(metavar="SIZE", help="Such as 4x4. A window of one cell gives LDA.")
    ] = None,
    ensemble: Annotated[
        int | None,
        Option(
            min=1,
            max=256,
            metavar="N",
            help="Keep N independent grids. Four classify and retrieve better than one.",
        ),
    ] = None,
    effort: options.Effort = "normal",
    holdout: Annotated[
        float,
        Option(
            metavar="FRACTION",
            help="Leave out this share of the documents, and report their perplexity.",
        ),
    ] = 0.0,
    init: Annotated[
        str | None,
        Option(metavar="MODEL", help="Continue this model on new documents, keeping its layout."),
    ] = None,
    onto: Annotated[
        str | None,
        Option(
            metavar="EMBEDDING",
            help="Learn these words on the grid of the same items' embedding in another modality.",
        ),
    ] = None,
    kind: options.Kind = None,
    weighting: Annotated[
        Literal["log", "raw"] | None,
        Option(help="log (the default) damps a count to 1 + log(count).", rich_help_panel=_MORE),
    ] = None,
    exact: Annotated[
        bool,
        Option(
            "--exact",
            help="The paper's batch EM on raw counts, with no shortcut. Slow.",
            rich_help_panel=_MORE,
        ),
    ] = False,
    beta: Annotated[
        float | None,
        Option(
            metavar="B",
            help="Added to every count of a word in a cell. By default 1 / cells.",
            rich_help_panel=_MORE,
        ),
    ] = None,
    alpha: Annotated[
        str,
        Option(
            metavar="A|learn",
            help="The Dirichlet prior on θ: at least 1, or learn.",
            rich_help_panel=_MORE,
        ),
    ] = "1",
    cluster: options.Cluster = None,
    seed: options.Seed = 0,
) -> None:
    """Fit a counting grid to a corpus. Labels are never read.

    Example: ccg fit corpus.npz --grid 40x40 --window 4x4 -o model.npz
    """
    from ccgtool.cluster import connect
    from ccgtool.data.files import load_corpora, load_embedding, load_model, save
    from ccgtool.data.torus import format_shape, parse_shape
    from ccgtool.grid.train import Record
    from ccgtool.machine import keep_freed_memory
    from ccgtool.tasks import fit as task
    from ccgtool.tasks.fit_settings import FitSettings

    grid_sides, window_sides = (
        None if size is None else parse_shape(size) for size in (grid, window)
    )
    settings = FitSettings(
        grid_sides, window_sides, kind, weighting, ensemble, effort, exact, beta,
        _number_or_word(alpha), holdout, seed,
    )  # fmt: skip
    if onto:
        settings.check_onto(continues=init is not None)

    def tag() -> str:
        if init or onto:
            return "model"
        torus = task.torus_for(load_corpora(corpora or ["-"]), settings)
        return f"{format_shape(torus.grid)}-{format_shape(torus.window)}.model"

    destination = archive_destination(output, [*(corpora or ["-"]), init, onto], tag)
    keep_freed_memory()
    steps = Counter[str]()
    corpus = load_corpora(corpora or ["-"])
    with connect(cluster) as runner, progress("Fitting") as update:

        def observe(record: Record) -> None:
            steps[str(record.torus)] += 1
            update(
                record.done, f"{record.torus}, log-likelihood {record.log_likelihood:.3f} a word"
            )

        if onto:
            model = task.fit_onto(corpus.whole(), load_embedding(onto), settings, observe)
        else:
            model = task.fit(corpus, settings, load_model(init) if init else None, observe, runner)
    save(model, destination)
    grids = counted(len(model.grids), "plain grid" if model.kind == "cg" else "grid")
    say(
        f"Fitted {grids} of {model.torus} (capacity {model.torus.capacity:,.0f}) to "
        f"{counted(model.n_documents, 'document')} and {counted(model.vocabulary.size, 'word')}, "
        f"with {model.weighting} counts and smoothing "
        f"{model.grids[0].background.min():.2g}.{written(destination)}"
    )
    if len(steps) > 1:
        rungs = ", ".join(
            f"{count // len(model.grids)} on {torus}" for torus, count in steps.items()
        )
        say(f"Steps: {rungs}.")
    if holdout:
        from ccgtool.cli.scores import perplexity_line
        from ccgtool.tasks.completion import held_out

        say(perplexity_line(held_out(model, corpus, seed=seed)))


def _number_or_word(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text.lower()
