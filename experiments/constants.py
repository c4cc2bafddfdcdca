"""What each constant of the schedule is worth: fits without it, on long and short texts."""

from collections.abc import Iterator
from dataclasses import replace
from unittest.mock import patch

import numpy as np
from judging import judge, split
from measuring import timed, workspace

import ccgtool
from ccgtool.grid import learner, schedule

CORPORA = (
    "bbc:400",
    "ag-news:400",
    "banking77",
    "stack-titles",
    "ag-news",
    "news-same",
    "bbc",
    "speeches",
    "news-all",
    "imdb",
)


def _in_recipes(*names, **values):
    """In those that are named, or else in all."""
    recipes = {
        name: replace(schedule.RECIPES[name], **values) for name in names or schedule.RECIPES
    }
    return patch.dict(schedule.RECIPES, recipes)


WITHOUT = {
    "Nothing": lambda: patch.dict(schedule.RECIPES),
    "Growing from a small grid": lambda: patch.object(schedule, "FIRST_CAPACITY", np.inf),
    "The sketch stage": lambda: patch.object(schedule, "SKETCH_CAPACITY", 0),
    "Larger batches for a large corpus": lambda: patch.object(schedule, "LARGE_CORPUS", np.inf),
    "More sweeps of a small corpus": lambda: patch.object(schedule, "MOST_SWEEPS", 1),
    "More steps on a tiny corpus": lambda: patch.object(schedule, "MOST_PATIENCE", 1),
    "Smaller batches of short texts": lambda: patch.object(schedule, "SHORT_DOCUMENT", 0),
    "Fewer steps for short texts": lambda: patch.object(schedule, "INFERENCE_STEPS", (6, 6)),
    "A large corpus's brief start": lambda: patch.multiple(
        schedule, BRIEF_SKETCH=1, BRIEF_LAYOUT=1
    ),
    "A smallest batch": lambda: patch.object(schedule, "FEWEST_IN_BATCH", 1),
    "Blending batches": lambda: _in_recipes(rate=1),
    "Taking the smoothing away": lambda: _in_recipes(smoothing=1),
    "Batches that follow the corpus": lambda: _in_recipes(share=0),
    "Common words first": lambda: _in_recipes(n_words=None),
    "Fewer strips in the layout": lambda: _in_recipes(
        "layout", "gather", "sharpen", "count", keep=12
    ),
    "More strips for the detail": lambda: _in_recipes("detail", keep=12),
    "Evening out the cells": lambda: patch.object(
        learner.Learner, "boost", lambda self: np.ones(self.torus.size)
    ),
}


def worth(names=CORPORA, changes=WITHOUT) -> Iterator[list[object]]:
    """Accuracy, perplexity, NPMI and seconds at 40x40/4x4, as the mean of two seeds."""
    path = workspace("quality") / "model.npz"
    for change in changes:
        cells = []
        for corpus in map(split, names):
            train = ccgtool.load(corpus.train)
            figures = []
            for seed in range(2):
                with WITHOUT[change]():
                    seconds, model = timed(lambda: ccgtool.fit(train, "40x40", "4x4", seed=seed))  # noqa: B023
                ccgtool.save(model, path)
                figures.append([*judge(path, corpus)[:3], seconds])
            cells.append("{:.1f}, {:,.0f}, {:.2f}, {:.1f} s".format(*np.mean(figures, axis=0)))
        yield [change, *cells]
