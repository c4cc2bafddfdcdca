"""How far meaning should lead words, judged without labels.

Where short documents have close paraphrases, their subjects are what an encoder tells apart
best. Elsewhere subjects go by names and jargon, which words catch better.
"""

import numpy as np

from ccgtool.data.corpus import Corpus
from ccgtool.data.embedding import Embedding
from ccgtool.data.vectors import directions

_SAMPLE, _NEIGHBOURS = 2000, 5
_DISTANT, _CLOSE = 0.5, 0.7  # Cosines with the nearest, at which words or meaning lead in full.
_SHORT, _LONG = 25, 60  # Distinct words in a document; a long one's words speak for themselves.
_LEAD_IF_LONG = 0.45
MOST_LEAD = 2
_NOISE, _SOUND = 0.03, 0.15  # How much closer than by chance, as a part of the room there is.
_COPY = 0.98
LEAST_LEAD = 0.01


def lead_of(points: np.ndarray, usual_length: float, random: np.random.Generator) -> float:
    """0 would be words alone; at 1, meaning helps words; at 2, words help meaning.

    It takes centred vectors of length 1, and the number of words in an average document.
    """
    if not usual_length:
        return MOST_LEAD
    sample = points[random.permutation(len(points))[:_SAMPLE]]
    closeness = _closeness(sample)
    by_chance = _closeness(directions(random.permuted(sample, axis=0)))
    trust = np.interp((closeness - by_chance) / (1 - by_chance), (_NOISE, _SOUND), (LEAST_LEAD, 1))
    if_short = np.interp(closeness, (_DISTANT, _CLOSE), (1, MOST_LEAD))
    return float(trust * np.interp(usual_length, (_SHORT, _LONG), (if_short, _LEAD_IF_LONG)))


def _closeness(sample: np.ndarray) -> float:
    nearness = sample @ sample.T
    nearness[nearness > _COPY] = 0
    # A smaller sample has fewer neighbours as near.
    count = max(1, round(_NEIGHBOURS * len(sample) / _SAMPLE))
    return float(np.partition(nearness, -count, axis=1)[:, -count:].mean())


def lead_in(part: Corpus | Embedding) -> float:
    """An embedding has its model's."""
    if isinstance(part, Embedding):
        return part.lead
    if part.vectors is None or not part.vectors.filled.any():
        return 0
    random = np.random.default_rng(0)
    sample = part.vectors.take(random.permutation(np.flatnonzero(part.vectors.filled))[:_SAMPLE])
    return lead_of(sample.around(sample.centre), float(part.counts.lengths.mean()), random)


def between(where_it_helps: float, where_it_leads: float, lead: float) -> float:
    """A weight of meaning."""
    return float(np.interp(lead, (0, 1, MOST_LEAD), (0, where_it_helps, where_it_leads)))
