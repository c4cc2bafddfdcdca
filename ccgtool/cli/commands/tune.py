from typing import Annotated

import ccgtool
from ccgtool.cli import options
from ccgtool.cli.destinations import archive_destination, check_report_destination, note_written
from ccgtool.cli.options import flag, option, passed_to
from ccgtool.cli.output import print_json, show
from ccgtool.data.ownership import ROW_ENDINGS
from ccgtool.errors import UsageError

_SAVE = "The best model, fitted to all documents (.npz); or the table (.csv, .tsv, .xlsx, .jsonl)."


def tune(
    corpus: options.CorpusFile = "-",
    grid: Annotated[
        str | None, option("SIZES", "Such as 24x24,40x40. By default, four around fit's choice.")
    ] = None,
    window: Annotated[
        str | None, option("SIZES", "Such as 3x3,4x4. Each is tried on every grid it fits.")
    ] = None,
    use_labels: Annotated[
        bool, flag("--use-labels", "Judge by validation accuracy, not held-out perplexity.")
    ] = False,
    output: Annotated[str | None, options.output(_SAVE)] = None,
    kind: options.Kind = None,
    effort: options.Effort = "normal",
    cluster: options.Cluster = None,
    as_json: options.Json = False,
    seed: options.Seed = 0,
) -> None:
    """Try several grids and windows, and keep the best.

    Example: ccg tune corpus.npz --grid 16x16,24x24 --window 3x3,4x4 -o model.npz
    """
    if output == "-":
        raise UsageError("Standard output carries the table. Name a file for the model.")
    if output and not output.lower().endswith(ROW_ENDINGS):
        archive_destination(output, [corpus], "model")
    else:
        check_report_destination(output, [corpus])
    trials = ccgtool.tune(**passed_to(ccgtool.tune, locals()))
    note_written(output)
    if not as_json:
        return show(trials.sheet(), capacity=".0f", accuracy=".1%", perplexity=",.0f")
    rows = [
        {
            "grid": torus.grid,
            "window": torus.window,
            "capacity": torus.capacity,
            trials.measure: value,
        }
        for torus, value in trials
    ]
    print_json({"best": rows[0], "measure": trials.measure, "trials": rows})
