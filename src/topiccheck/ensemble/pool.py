"""Clustering the pooled topics of many runs. A run may give a cluster two of its topics, or none."""

import numpy as np
from scipy import sparse

from topiccheck import kernels
from topiccheck.ensemble.align import Pairs, indicator

SHARPNESS = 3  # a medoid gains this power of its correlation with a topic, so that loose matches count for little
PASSES = 20


def pool(pairs: Pairs, runs: np.ndarray, n_topics: int, started: int = 0) -> np.ndarray:
    """int64 [pooled topic]: its cluster, or -1 if it is like none or its run is not among `runs`.

    Each run's first `started` topics began from keywords, and make up the cluster of their number.
    """
    own = np.concatenate([np.arange(len(pairs.means[run])) for run in runs])
    items = own + np.repeat(np.array(pairs.offsets)[runs], [len(pairs.means[run]) for run in runs])
    labels, free = np.full(pairs.offsets[-1], -1), items[own >= started]
    labels[items] = own
    if len(free):
        cluster = _cluster(pairs.graph[free][:, free], min(n_topics - started, len(free)))
        labels[free] = np.where(cluster < 0, -1, cluster + started)
    return labels


def _cluster(graph: sparse.csr_array, n_topics: int) -> np.ndarray:
    """The clusters grow by spherical k-means from the topics that best stand for the others."""
    gains = (graph.data.astype(float) ** SHARPNESS * 2**20).astype(np.int64)
    medoids = kernels.medoids.choose_medoids(
        graph.indptr.astype(np.int64), graph.indices.astype(np.int64), gains, n_topics
    )
    cluster = np.full(graph.shape[0], -1)
    cluster[medoids] = np.arange(n_topics)
    for _ in range(PASSES):
        members = indicator(cluster, n_topics)
        nearness = graph @ members
        nearness.data /= np.sqrt(np.maximum(nearness.multiply(members).sum(axis=0), 1e-9))[nearness.indices]
        entries = nearness.tocoo()
        rising = np.argsort(entries.data, kind="stable")
        before, cluster = cluster, np.full(graph.shape[0], -1)
        cluster[entries.row[rising]] = entries.col[rising]  # of several assignments the last stands
        cluster[medoids] = np.arange(n_topics)
        if np.array_equal(before, cluster):
            break
    return cluster
