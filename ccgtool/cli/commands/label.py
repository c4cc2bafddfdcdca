from pathlib import Path
from typing import Annotated

from typer import Argument

import ccgtool
from ccgtool.cli import options, reading
from ccgtool.cli.destinations import check_report_destination
from ccgtool.cli.options import passed_to
from ccgtool.data.ownership import REPORT_ENDINGS, SHEET_ENDINGS


def label(
    classifier: Annotated[str, Argument(metavar="CLASSIFIER", help="From ccg classify --save.")],
    inputs: reading.Inputs = None,
    as_json: options.Json = False,
    output: options.ComparisonOutput = None,
    by: options.By = None,
    period: options.Period = None,
    multi: options.Multi = None,
    mean: options.Mean = None,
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
    meaning: reading.MeaningName = None,
    vectors: reading.VectorsFile = None,
) -> None:
    """Label new documents with a saved classifier, and estimate each class's share.

    With -o, your rows come back with their labels.

    Example: ccg label classifier.npz february.csv -o labelled.csv
    """
    from ccgtool.cli.commands.classify.report import report

    inputs = inputs or ["-"]
    endings = REPORT_ENDINGS if by or mean else SHEET_ENDINGS
    check_report_destination(output, [classifier, *inputs, vocab, labels, vectors], endings)
    source = list(map(Path, inputs))
    report(ccgtool.label(**passed_to(ccgtool.label, locals())), as_json, output)
