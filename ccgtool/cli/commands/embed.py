from typing import Annotated

from typer import Option

from ccgtool.cli import options
from ccgtool.cli.destinations import archive_destination, written
from ccgtool.cli.messages import counted, say


def embed(
    model_file: options.ModelFile,
    corpus_file: options.CorpusFile,
    output: options.ArchiveOutput = None,
    steps: Annotated[int | None, Option(min=1, metavar="N", help="Inference steps.")] = None,
) -> None:
    """Place documents on a model's grid.

    Example: ccg embed model.npz corpus.npz -o embedding.npz
    """
    from ccgtool.data.files import load_corpus, load_model, save
    from ccgtool.tasks import embed as task

    destination = archive_destination(output, [corpus_file, model_file], "embedding")
    embedding = task.embed(load_model(model_file), load_corpus(corpus_file), steps)
    save(embedding, destination)
    say(f"Placed {counted(len(embedding), 'document')}.{written(destination)}")
