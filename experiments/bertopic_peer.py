"""BERTopic, from a file to each document's topic. It runs in an environment of its own.

    bertopic_peer.py FILE.jsonl.gz OUTPUT.npz [TOPICS]
    bertopic_peer.py FILE.jsonl.gz OUTPUT.npy ENCODER

The first runs it at its defaults. With TOPICS, it also saves the vectors, the topics after placing
its outliers, and those of k-means with that count. The second only saves an encoder's vectors.
"""

import gzip
import json
import sys

import numpy as np

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def main(source: str, output: str, more: str = "") -> None:
    from sentence_transformers import SentenceTransformer

    with gzip.open(source) as lines:
        texts = [json.loads(line)["text"] for line in lines]
    if output.endswith(".npy"):
        return np.save(output, SentenceTransformer(more).encode(texts))
    from bertopic import BERTopic
    from sklearn.cluster import KMeans

    vectors = SentenceTransformer(ENCODER).encode(texts)
    model = BERTopic()
    found = {"defaults": model.fit_transform(texts, vectors)[0]}
    if more:
        placed = found["defaults"]
        if -1 in placed:
            placed = model.reduce_outliers(texts, placed, strategy="embeddings", embeddings=vectors)
        k_means = BERTopic(hdbscan_model=KMeans(int(more), n_init=10, random_state=0))
        found |= {"placed": placed, "k_means": k_means.fit_transform(texts, vectors)[0]}
        found["vectors"] = vectors
    np.savez(output, **found)


if __name__ == "__main__":
    main(*sys.argv[1:])
