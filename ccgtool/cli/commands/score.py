import ccgtool
from ccgtool.cli import options
from ccgtool.cli.destinations import check_report_destination, save_result
from ccgtool.cli.output import print_json, show


def score(
    model: options.ModelFile,
    corpus: options.CorpusOrTable,
    output: options.ReportOutput = None,
    as_json: options.Json = False,
    seed: options.Seed = 0,
) -> None:
    """Judge a model without labels: perplexity, coherence (NPMI), diversity, and grid in use.

    Lower perplexity is better; for the others, higher is. Perplexity is measured only on documents
    that the model was not fitted to.

    Example: ccg fit corpus.npz --holdout 0.1 | ccg score - corpus.npz
    """
    check_report_destination(output, [model, corpus])
    scores = ccgtool.score(model, corpus, seed)
    save_result(scores, output)
    if as_json:
        return print_json(scores.sheet().records()[0])
    show(
        scores.sheet(),
        perplexity=",.0f",
        unigram_perplexity=",.0f",
        npmi=".3f",
        diversity=".2f",
        grid_in_use=".0%",
    )
