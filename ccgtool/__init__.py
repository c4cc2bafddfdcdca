"""Componential counting grids: a topic model that is also a map.

Each public name is imported when first used, so that the command starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

_HOMES = {
    "api": "classify embed figure fit from_counts info kernel map topics tune vectorize",
    "data.corpus": "Corpus",
    "data.embedding": "Embedding",
    "data.files": "Shards load load_shards save",
    "data.gram": "Gram",
    "data.model": "Model",
    "data.torus": "Torus",
    "data.vocabulary": "Vocabulary",
    "errors": "CcgError UsageError",
    "estimators": "ComponentialCountingGrid CountingGrid",
    "machine": "limit_threads",
    "tasks.classify": "Explainer Problem evaluate_split fill learning_curve predict suggest",
    "tasks.features": "Measure",
    "tasks.retrieve": "rank_pairs retrieve",
    "tasks.score": "score",
    "tasks.search": "search",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}

if TYPE_CHECKING:
    from ccgtool.api import classify as classify
    from ccgtool.api import embed as embed
    from ccgtool.api import figure as figure
    from ccgtool.api import fit as fit
    from ccgtool.api import from_counts as from_counts
    from ccgtool.api import info as info
    from ccgtool.api import kernel as kernel
    from ccgtool.api import map as map
    from ccgtool.api import topics as topics
    from ccgtool.api import tune as tune
    from ccgtool.api import vectorize as vectorize
    from ccgtool.data.corpus import Corpus as Corpus
    from ccgtool.data.embedding import Embedding as Embedding
    from ccgtool.data.files import Shards as Shards
    from ccgtool.data.files import load as load
    from ccgtool.data.files import load_shards as load_shards
    from ccgtool.data.files import save as save
    from ccgtool.data.gram import Gram as Gram
    from ccgtool.data.model import Model as Model
    from ccgtool.data.torus import Torus as Torus
    from ccgtool.data.vocabulary import Vocabulary as Vocabulary
    from ccgtool.errors import CcgError as CcgError
    from ccgtool.errors import UsageError as UsageError
    from ccgtool.estimators import ComponentialCountingGrid as ComponentialCountingGrid
    from ccgtool.estimators import CountingGrid as CountingGrid
    from ccgtool.machine import limit_threads as limit_threads
    from ccgtool.tasks.classify import Explainer as Explainer
    from ccgtool.tasks.classify import Problem as Problem
    from ccgtool.tasks.classify import evaluate_split as evaluate_split
    from ccgtool.tasks.classify import fill as fill
    from ccgtool.tasks.classify import learning_curve as learning_curve
    from ccgtool.tasks.classify import predict as predict
    from ccgtool.tasks.classify import suggest as suggest
    from ccgtool.tasks.features import Measure as Measure
    from ccgtool.tasks.retrieve import rank_pairs as rank_pairs
    from ccgtool.tasks.retrieve import retrieve as retrieve
    from ccgtool.tasks.score import score as score
    from ccgtool.tasks.search import search as search
else:
    __all__ = [name for name in _HOME_OF if name != "map"]  # `import *` must not hide the builtin.

    def __getattr__(name: str) -> object:
        if name not in _HOME_OF:
            raise AttributeError(f"module 'ccgtool' has no attribute {name!r}")
        return getattr(import_module(f"ccgtool.{_HOME_OF[name]}"), name)

    def __dir__() -> list[str]:
        return [*_HOME_OF, "__version__"]
