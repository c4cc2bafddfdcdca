from pathlib import Path
from typing import Annotated

from typer import Option

from ccgtool.cli import options
from ccgtool.cli.destinations import archive_destination, written
from ccgtool.cli.messages import counted, progress, say


def embed(
    model_file: options.ModelFile,
    corpus_file: options.CorpusFile,
    output: Annotated[
        str | None,
        Option("--output", "-o", metavar="FILE", help="The .npz to write; for shards, a folder."),
    ] = None,
    steps: Annotated[
        int | None,
        Option(
            min=1,
            metavar="N",
            help="Inference steps. "
            "The default, 2, compares documents best; 16 gives each a few sharp windows.",
        ),
    ] = None,
    cluster: options.Cluster = None,
) -> None:
    """Place documents on a model's grid: one row of θ for each.

    A folder of shards is embedded shard by shard. Run the command again to resume it.

    Example: ccg embed model.npz corpus.npz -o embedding.npz
    """
    from ccgtool.cluster import connect
    from ccgtool.data.files import load_model, load_shards
    from ccgtool.data.folders import check_folder
    from ccgtool.tasks.embed_shards import embed_to

    inputs = [corpus_file, model_file]
    is_file = output in (None, "-", "/dev/stdout", "/dev/null") or str(output).endswith(".npz")
    if as_folder := Path(corpus_file).is_dir() and not is_file:
        check_folder(destination := str(output), inputs)
    else:
        destination = archive_destination(output, inputs, "embedding")
    model, corpus = load_model(model_file), load_shards(corpus_file, ["corpus"])
    with connect(cluster) as runner, progress("Embedding") as update:
        done = embed_to(destination, model, corpus, steps, as_folder, runner, update)
    summary = f"Placed {counted(done.documents - done.unplaced, 'document')} on {model.torus}"
    if done.unplaced:
        summary += f"; {done.unplaced:,} unplaced, with no known word"
    if done.known_tokens < done.tokens:
        summary += f"; the model knows {done.known_tokens / done.tokens:.1%} of the tokens"
    if done.resumed_shards:
        summary += f"; resumed after {counted(done.resumed_shards, 'shard')}"
    say(f"{summary}.{written(destination)}")
