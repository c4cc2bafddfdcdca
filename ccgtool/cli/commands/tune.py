from typing import Annotated

from typer import Option

from ccgtool.cli import options
from ccgtool.cli.destinations import written
from ccgtool.cli.messages import counted, progress, say
from ccgtool.errors import UsageError


def tune(
    corpus_file: options.CorpusFile = "-",
    grid: Annotated[
        str,
        Option(
            metavar="SIZES",
            help="Such as 24x24,40x40. By default, four around fit's choice.",
            show_default=False,
        ),
    ] = "",
    window: Annotated[
        str,
        Option(
            metavar="SIZES",
            help="Such as 3x3,4x4. Each is tried on every grid it fits.",
            show_default=False,
        ),
    ] = "",
    use_labels: Annotated[
        bool, Option("--use-labels", help="Judge by validation accuracy, not held-out perplexity.")
    ] = False,
    output: Annotated[
        str | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="The best model, fitted to all documents (.npz); or the table (.csv, .tsv, "
            ".jsonl).",
        ),
    ] = None,
    kind: options.Kind = None,
    effort: options.Effort = "normal",
    cluster: options.Cluster = None,
    as_json: options.Json = False,
    seed: options.Seed = 0,
) -> None:
    """Try several grids and windows, and keep the best.

    Example: ccg tune corpus.npz --grid 16x16,24x24 --window 3x3,4x4 -o model.npz
    """
    from ccgtool.cli.output import Table, report, save_report
    from ccgtool.cluster import connect
    from ccgtool.data.destination import check_destination
    from ccgtool.data.files import load_shards, save
    from ccgtool.data.torus import format_shape, parse_shape
    from ccgtool.tasks import tune as task
    from ccgtool.tasks.fit import fit
    from ccgtool.tasks.fit_settings import FitSettings

    grids, windows = (
        [parse_shape(size) for size in sizes.split(",") if sizes] for sizes in (grid, window)
    )
    if output == "-":
        raise UsageError("Standard output carries the table. Name a file for the model.")
    if output:
        check_destination(output, [corpus_file])
    corpus, settings = (
        load_shards(corpus_file, ["corpus"]),
        FitSettings(kind=kind, effort=effort, seed=seed),
    )
    with connect(cluster) as runner, progress("Tuning") as update:
        trials = task.tune(corpus, grids, windows, use_labels, settings, runner, update)
    measure = "accuracy" if use_labels else "perplexity"
    table = Table(
        ["grid", "window", "capacity", measure],
        [
            [format_shape(t.torus.grid), format_shape(t.torus.window), t.torus.capacity, t.value]
            for t in trials
        ],
        formats={"capacity": ".0f", "accuracy": ".1%", "perplexity": ",.0f"},
    )
    if output and output.lower().endswith((".csv", ".tsv", ".jsonl")):
        save_report(output, table)
    elif output:
        save(fit(corpus, task.settings_for(trials[0].torus, settings)), output)
    say(
        f"The best of {counted(len(trials), 'size')} by {measure} is "
        f"{trials[0].torus}.{written(output or '-')}"
    )
    rows = [
        {
            "grid": t.torus.grid,
            "window": t.torus.window,
            "capacity": t.torus.capacity,
            measure: t.value,
        }
        for t in trials
    ]
    report(table, {"best": rows[0], "measure": measure, "trials": rows}, as_json)
