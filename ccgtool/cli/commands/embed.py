from pathlib import Path
from typing import Annotated

import ccgtool
from ccgtool.cli import options
from ccgtool.cli.destinations import archive_destination, note_written
from ccgtool.cli.options import option
from ccgtool.data.shard_folders import check_folder, names_folder

_STEPS = (
    "Inference steps. The default, 2, compares documents best; 16 gives each a few sharp windows."
)


def embed(
    model: options.ModelFile,
    corpus: options.CorpusOrTable,
    output: Annotated[
        str | None, options.output("The .npz to write; for shards, a folder.")
    ] = None,
    steps: Annotated[int | None, option("N", _STEPS)] = None,
    cluster: options.Cluster = None,
) -> None:
    """Place documents on a model's grid: one row of θ for each.

    A folder of shards is embedded shard by shard. Run the command again to resume it.

    Example: ccg embed model.npz corpus.npz -o embedding.npz
    """
    if output and Path(corpus).is_dir() and names_folder(output):
        check_folder(output, "embedding", [corpus, model])
    else:
        output = archive_destination(output, [corpus, model], "embedding")
    ccgtool.embed(model, corpus, steps, output=output, cluster=cluster)
    note_written(output)
