from ccgtool.cli import options
from ccgtool.cli.destinations import check_report_destination
from ccgtool.cli.messages import say


def score(
    model_file: options.ModelFile,
    corpus_file: options.CorpusFile,
    output: options.ReportOutput = None,
    as_json: options.Json = False,
    seed: options.Seed = 0,
) -> None:
    """Judge a model without labels: perplexity, coherence (NPMI), diversity, and grid in use.

    Lower perplexity is better; for the others, higher is. Perplexity is measured only on documents
    that the model was not fitted to.

    Example: ccg fit corpus.npz --holdout 0.1 | ccg score - corpus.npz
    """
    from ccgtool.cli.output import Table, report, save_report
    from ccgtool.cli.scores import perplexity_line
    from ccgtool.data.files import load_model, load_shards
    from ccgtool.tasks import score as task

    check_report_destination(output, [model_file, corpus_file])
    scores = task.score(load_model(model_file), load_shards(corpus_file, ["corpus"]), seed)
    figures = {
        "perplexity": scores.held_out.perplexity,
        "unigram_perplexity": scores.held_out.unigram_perplexity,
        "npmi": scores.npmi,
        "diversity": scores.diversity,
        "grid_in_use": scores.grid_in_use,
        "held_out": scores.held_out.documents,
    }
    formats = dict(zip(figures, [",.0f", ",.0f", ".3f", ".2f", ".0%"], strict=False))
    table = Table(list(figures), [list(figures.values())], formats=formats)
    if output:
        save_report(output, table)
    say(perplexity_line(scores.held_out))
    report(table, figures, as_json)
