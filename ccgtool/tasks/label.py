"""Labelling any input with a saved classifier, a batch at a time."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from ccgtool.comparing.question import Question
from ccgtool.counting.codebook import count_descriptors
from ccgtool.counting.describing import describer_for
from ccgtool.counting.tokenizer import Tokenizer
from ccgtool.data.archive import MADE_BY
from ccgtool.data.classifier import StoredClassifier
from ccgtool.data.corpus import Corpus
from ccgtool.data.files import load
from ccgtool.data.streams import Source
from ccgtool.errors import CcgError
from ccgtool.inputs import Texts, sources_of
from ccgtool.keywords import public
from ccgtool.machine import in_stream
from ccgtool.readers.reader import Reader, Reading
from ccgtool.readers.roles import Roles
from ccgtool.tasks.classify.answers import Batches
from ccgtool.tasks.classify.saving import Classifier


def load_any(source: Source, kinds: Sequence[str] = tuple(MADE_BY)) -> Any:
    """A Corpus, Model, Embedding, Gram or Classifier. A folder of shards is stacked in memory."""
    found = load(source, kinds)
    return Classifier(**vars(found)) if isinstance(found, StoredClassifier) else found


@public()
def label(
    classifier: Classifier | Source,
    source: Source | Sequence[Source] | Texts | Corpus,
    *,
    text: str | Sequence[str] = (),
    label: str | None = None,
    id: str | None = None,
    where: str | Sequence[str] = (),
    sheet: str | None = None,
    encoding: str | None = None,
    format: str | None = None,
    vocab: Source | None = None,
    labels: Source | None = None,
    skip_bad_rows: bool = False,
    passages: int | None = None,
    meaning: Any = None,
    vectors: Any = None,
    by: str | Sequence[str] = (),
    period: str | None = None,
    mean: str | None = None,
    multi: str | None = None,
) -> Any:
    """`Batches` of predictions for whatever `vectorize` reads; with a comparison, just one."""
    saved = (
        classifier if isinstance(classifier, Classifier) else load_any(classifier, ["classifier"])
    )
    vocabulary = saved.vocabulary
    is_given = meaning is not None or vectors is not None
    if is_given and not saved.origin:
        raise CcgError(
            f"{saved.name} learnt from words alone. Leave out `--meaning` and `--vectors`."
        )
    describer = describer_for(meaning, vectors, saved.origin, saved.name) if is_given else None
    roles = Roles(text, label, id, needs_text=saved.known_terms is not None)
    reading = Reading(
        roles, where, format, encoding, sheet, vocab, labels, passages, (), skip_bad_rows
    )

    def corpora() -> Iterator[Corpus]:
        if isinstance(source, Corpus):
            yield source
            return
        reader = Reader(sources_of(source), reading, vocabulary, vocabulary.codebook is not None)
        count = 0
        for batch in reader:
            corpus = batch.corpus
            if batch.holds == "descriptors":
                corpus = count_descriptors(corpus, batch.descriptors, vocabulary)
            if len(corpus):
                count += len(corpus)
                yield describer(corpus, Tokenizer.of(vocabulary)) if describer else corpus
        if not count:
            raise CcgError(f"{reader.name} holds no documents. Check that it is the right file.")
        if describer:
            describer.conclude(count)

    # An encoder keeps all threads busy by itself.
    batches = Batches((map if saved.origin else in_stream)(saved.labelled, corpora()))
    if by or period or mean:
        return batches.whole(partial(Question.of, by=by, period=period, mean=mean, multi=multi))
    return batches
