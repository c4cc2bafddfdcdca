"""Putting held-out perplexity into words."""

from ccgtool.cli.messages import counted
from ccgtool.tasks.completion import Completion


def perplexity_line(result: Completion) -> str:
    left_out = counted(result.training_documents, "training document")
    if result.perplexity is None:
        return (
            f"No perplexity: apart from {left_out}, no document has two known words. "
            "Score new documents, or fit with --holdout 0.1."
        )
    return (
        f"Held-out perplexity {result.perplexity:,.0f} (unigram {result.unigram_perplexity:,.0f}) "
        f"on {counted(result.documents, 'document')}, leaving out {left_out}."
    )
