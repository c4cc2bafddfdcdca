from typing import Annotated

import ccgtool
from ccgtool.cli import options
from ccgtool.cli.destinations import check_report_destination, save_result
from ccgtool.cli.options import option, passed_to
from ccgtool.data.ownership import REPORT_ENDINGS


def topics(
    model: options.ModelFile,
    corpus: options.CorpusOrTable,
    count: Annotated[
        int | None, option("N", "How many topics; by default it suits the corpus.")
    ] = None,
    by: options.By = None,
    period: options.Period = None,
    multi: options.Multi = None,
    mean: options.Mean = None,
    names: options.NamesSheet = None,
    write_names: Annotated[
        str | None, option("FILE", "Write a new table for --names, ready to edit.")
    ] = None,
    split: Annotated[
        list[str] | None,
        option("TOPIC", "List a topic's two parts, such as 7.1 and 7.2. Repeatable."),
    ] = None,
    top: Annotated[int, option("K", "Example documents for each topic.")] = 2,
    as_json: options.Json = False,
    output: options.ComparisonOutput = None,
) -> None:
    """List what is in a corpus: the model's topics, named by their words.

    A topic's share is its part of the average document. With -o, your rows come back with
    each one's main topic, its share of that row, and the runner-up. --by and --mean add
    95% intervals, and findings: what is rising, falling or unusual.

    Example: ccg topics model.npz corpus.npz --by date --mean rating -o report.xlsx
    """
    from ccgtool.cli.commands.topics.report import report

    check_report_destination(output, [model, corpus, names], REPORT_ENDINGS)
    found = ccgtool.topics(**passed_to(ccgtool.topics, locals()))
    save_result(found, output)
    report(found, as_json)
