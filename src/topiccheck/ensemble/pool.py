"""Clustering the pooled topics of many runs. A run may give a cluster two of its topics, or none."""

import numpy as np

from topiccheck.ensemble.align import Pairs, indicator
from topiccheck.kernels.medoids import choose_medoids

SHARPNESS = 3  # a medoid gains this power of its correlation with a topic, so that loose matches count for little
PASSES = 20


def pool(pairs: Pairs, runs: np.ndarray, n_topics: int, started: int = 0) -> np.ndarray:
    """int64 [pooled topic]: its cluster, or -1 if it is like none or its run is not among `runs`.

    The clusters grow by spherical k-means from the topics that best stand for the others. The first `started` clusters
    grow from the most typical of the runs' topics of that number, which began from keywords.
    """
    own = np.concatenate([np.arange(len(pairs.means[run])) for run in runs])
    items = own + np.repeat(np.array(pairs.offsets)[runs], [len(pairs.means[run]) for run in runs])
    graph, n_topics = pairs.graph[items][:, items], min(n_topics, len(items))
    gains = (graph.data.astype(float) ** SHARPNESS * 2**20).astype(np.int64)
    edges = graph.indptr.astype(np.int64), graph.indices.astype(np.int64), gains
    kin = [np.flatnonzero(own == topic) for topic in range(started)]
    typical = np.array([one[graph[one][:, one].power(SHARPNESS).sum(axis=1).argmax()] for one in kin], np.int64)
    medoids = choose_medoids(*edges, typical, n_topics)
    cluster = np.full(len(items), -1)
    cluster[medoids] = np.arange(n_topics)
    for _ in range(PASSES):
        members = indicator(cluster, n_topics)
        nearness = graph @ members
        nearness.data /= np.sqrt(np.maximum(nearness.multiply(members).sum(axis=0), 1e-9))[nearness.indices]
        entries = nearness.tocoo()
        rising = np.argsort(entries.data, kind="stable")
        before, cluster = cluster, np.full(len(items), -1)
        cluster[entries.row[rising]] = entries.col[rising]  # of several assignments the last stands
        cluster[medoids] = np.arange(n_topics)
        if np.array_equal(before, cluster):
            break
    labels = np.full(pairs.offsets[-1], -1)
    labels[items] = cluster
    return labels
