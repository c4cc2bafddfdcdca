"""Classifying documents from embeddings, corpora and kernels. Start from a `Problem`."""

from ccgtool.tasks.classify.evaluation import (
    Evaluation,
    cross_validate,
    evaluate_split,
    learning_curve,
)
from ccgtool.tasks.classify.explanation import Explainer
from ccgtool.tasks.classify.prediction import Predictions, fill, predict
from ccgtool.tasks.classify.problem import Problem, Settings
from ccgtool.tasks.classify.suggestion import suggest

__all__ = [
    "Evaluation",
    "Explainer",
    "Predictions",
    "Problem",
    "Settings",
    "cross_validate",
    "evaluate_split",
    "fill",
    "learning_curve",
    "predict",
    "suggest",
]
