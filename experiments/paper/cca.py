"""The retrieval baseline: regularised CCA between the LSA spaces of two modalities.

Its settings are chosen on a tenth of the training pairs. It reads FOLDER/{a,b}.{train,test}.npz,
writes FOLDER/cca.csv, and prints what `ccg retrieve --paired --json` would.
"""

import json
import sys
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize

from ccgtool.data.files import load_corpus

SETTINGS = list(product((100, 300, 1000), (0.03, 0.3, 3, 10)))  # Dimensions, and ridge.


def lsa(train: Any, test: Any) -> tuple[np.ndarray, np.ndarray]:
    svd = TruncatedSVD(min(1000, train.shape[1] - 1), n_iter=2, random_state=0)
    reduce = make_pipeline(TfidfTransformer(sublinear_tf=True), svd).fit(train)
    return reduce.transform(train), reduce.transform(test)


def ranks(
    train: list[np.ndarray], test: list[np.ndarray], dimensions: int, ridge: float
) -> np.ndarray:
    """From 0, for the partner of each row of side b among the rows of side a."""
    whitened = []
    for known, new in zip(train, test, strict=True):
        known, new = (
            rows[:, :dimensions] - known[:, :dimensions].mean(axis=0) for rows in (known, new)
        )
        variances, axes = np.linalg.eigh(known.T @ known / len(known))
        whiten = axes / np.sqrt(variances + ridge * variances.mean())
        whitened.append((known @ whiten, new @ whiten))
    (a, new_a), (b, new_b) = whitened
    left, correlations, right = np.linalg.svd(a.T @ b, full_matrices=False)
    scores = normalize(new_b @ right.T * correlations) @ normalize(new_a @ left * correlations).T
    own = scores.diagonal()[:, None]
    return (scores > own).sum(axis=1) + ((scores == own).sum(axis=1) - 1) / 2


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    sides = [
        lsa(
            *(load_corpus(folder / f"{side}.{part}.npz").counts.csr() for part in ("train", "test"))
        )
        for side in "ab"
    ]
    train, test = map(list, zip(*sides, strict=True))
    is_held = np.random.default_rng(0).random(len(train[0])) < 0.1
    inner, held = ([side[mask] for side in train] for mask in (~is_held, is_held))
    found = ranks(
        train, test, *min(SETTINGS, key=lambda setting: ranks(inner, held, *setting).mean())
    )
    inspected = np.arange(len(found) + 1)
    curve = np.c_[inspected / len(found), (found >= inspected[:, None]).mean(axis=1)]
    np.savetxt(folder / "cca.csv", curve, "%.6g", ",", header="inspected,error", comments="")
    area = 100 * found.mean() / (len(found) - 1)
    print(
        json.dumps(
            {"auc": area, "recall_at_1": (found < 1).mean(), "recall_at_10": (found < 10).mean()}
        )
    )
