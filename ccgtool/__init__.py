"""Componential counting grids: a topic model that is also a map.

Each public name is imported when first used, so that the command starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.2.0"

_HOMES = {
    "atlas.figure": "Figure figure",
    "atlas.page": "Map map",
    "data.corpus": "Corpus",
    "data.embedding": "Embedding",
    "data.files": "Shards load_shards save",
    "data.gram": "Gram",
    "data.model": "Model",
    "data.torus": "Torus",
    "data.vocabulary": "Vocabulary",
    "errors": "CcgError UsageError",
    "estimators": "ComponentialCountingGrid CountingGrid",
    "inputs": "from_counts",
    "machine": "limit_threads",
    "tasks.classify": (
        "Explainer Problem audit classify cross_validate evaluate_split fill learning_curve "
        "predict suggest train"
    ),
    "tasks.classify.answers": "Answer Batches Predictions",
    "tasks.classify.auditing": "Suspect Suspects",
    "tasks.classify.evaluation": "Evaluation LearningCurve",
    "tasks.classify.saving": "Classifier",
    "tasks.classify.suggestion": "Suggestion Suggestions",
    "tasks.classify.totals": "Share",
    "tasks.embed": "embed",
    "tasks.fit": "fit",
    "tasks.info": "info",
    "tasks.kernel": "kernel",
    "tasks.label": "label load",
    "tasks.retrieve": "Match Matches retrieve",
    "tasks.retrieve.pairs": "PairRanks rank_pairs",
    "tasks.score": "Scores score",
    "tasks.search": "Island Search search",
    "tasks.topics": "Topic Topics topics",
    "tasks.tune": "Trial Trials tune",
    "tasks.vectorize": "vectorize",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}
_CALLED_THERE = {
    "figure": "make_figure",
    "load": "load_any",
    "map": "make_map",
    "topics": "find_topics",
}

if TYPE_CHECKING:
    from ccgtool.atlas.figure import Figure
    from ccgtool.atlas.figure import make_figure as figure
    from ccgtool.atlas.page import Map
    from ccgtool.atlas.page import make_map as map
    from ccgtool.data.corpus import Corpus
    from ccgtool.data.embedding import Embedding
    from ccgtool.data.files import Shards, load_shards, save
    from ccgtool.data.gram import Gram
    from ccgtool.data.model import Model
    from ccgtool.data.torus import Torus
    from ccgtool.data.vocabulary import Vocabulary
    from ccgtool.errors import CcgError, UsageError
    from ccgtool.estimators import ComponentialCountingGrid, CountingGrid
    from ccgtool.inputs import from_counts
    from ccgtool.machine import limit_threads
    from ccgtool.tasks.classify import (
        Explainer,
        Problem,
        audit,
        classify,
        cross_validate,
        evaluate_split,
        fill,
        learning_curve,
        predict,
        suggest,
        train,
    )
    from ccgtool.tasks.classify.answers import Answer, Batches, Predictions
    from ccgtool.tasks.classify.auditing import Suspect, Suspects
    from ccgtool.tasks.classify.evaluation import Evaluation, LearningCurve
    from ccgtool.tasks.classify.saving import Classifier
    from ccgtool.tasks.classify.suggestion import Suggestion, Suggestions
    from ccgtool.tasks.classify.totals import Share
    from ccgtool.tasks.embed import embed
    from ccgtool.tasks.fit import fit
    from ccgtool.tasks.info import info
    from ccgtool.tasks.kernel import kernel
    from ccgtool.tasks.label import label
    from ccgtool.tasks.label import load_any as load
    from ccgtool.tasks.retrieve import Match, Matches, retrieve
    from ccgtool.tasks.retrieve.pairs import PairRanks, rank_pairs
    from ccgtool.tasks.score import Scores, score
    from ccgtool.tasks.search import Island, Search, search
    from ccgtool.tasks.topics import Topic, Topics
    from ccgtool.tasks.topics import find_topics as topics
    from ccgtool.tasks.tune import Trial, Trials, tune
    from ccgtool.tasks.vectorize import vectorize


__all__ = [name for name in _HOME_OF if name != "map"]  # `import *` must not hide the builtin.


def __getattr__(name: str) -> object:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'ccgtool' has no attribute {name!r}")
    return getattr(import_module(f"ccgtool.{_HOME_OF[name]}"), _CALLED_THERE.get(name, name))


def __dir__() -> list[str]:
    return [*_HOME_OF, "__version__"]
