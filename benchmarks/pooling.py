"""Ways to pool runs, on two saved audits of the same texts with different seeds.

    python benchmarks/pooling.py FIRST SECOND [--deals 10]

The audits' runs are also dealt anew into two audits, to show how much one pair owes to chance. There a topic counts as
reproducible if it passes the test between halves, and as back if its match in the other audit correlates at 0.9.
"""

import argparse

import numpy as np
import pandas as pd

import topiccheck as tc
from topiccheck.ensemble.align import Pairs, best_match, indicator, to_correlation
from topiccheck.ensemble.pool import pool

BACK = 0.9


class Runs:
    """A way to pool takes some of the runs, and gives each of their topics a cluster, and all others -1."""

    def __init__(self, runs):
        self.pairs, self.size, every = Pairs.of([run.doc_topic for run in runs]), runs[0].n_topics, range(len(runs))
        self.covariance = np.block([[self.pairs.covariance(a, b) for b in every] for a in every])
        self.own = np.arange(len(self.covariance)).reshape(len(runs), -1)

    def compare(self, first, second):
        """[cluster of the first, cluster of the second]: their correlation."""
        a, b = (indicator(labels, self.size) for labels in (first, second))
        left, right = a.T @ self.covariance, b.T @ self.covariance
        return to_correlation(left @ b, np.diag(left @ a)[:, None], np.diag(right @ b))

    def clusters(self, runs):
        return pool(self.pairs, runs, self.size)

    def matched(self, runs, labels, second_costs=np.inf):
        """Each run in turn is matched with the sums of the others. At a cost, a cluster may take two of its topics."""
        for run in np.tile(runs, 3):
            labels[self.own[run]], alone = -1, np.full(len(labels), -1)
            alone[self.own[run]] = np.arange(self.size)
            near = self.compare(alone, labels)
            labels[self.own[run]] = best_match(np.hstack([near, near - second_costs])) % self.size
        return labels

    def one_to_one(self, runs):
        labels = np.full(len(self.covariance), -1)
        for run in runs:
            labels[self.own[run]] = best_match(self.pairs.correlation(run, runs[0]))
        return self.matched(runs, labels)

    def mix(self, runs):
        return self.matched(runs, self.clusters(runs), 0.3)

    def judge(self, way, order, random):
        first, second = map(np.sort, np.split(order, 2))
        labels, scores = way(first), []
        for _ in range(3):
            a, b = (way(np.sort(half)) for half in np.array_split(random.permutation(first), 2))
            to_a, to_b = self.compare(labels, a), self.compare(labels, b)
            scores.append(np.min([self.compare(a, b)[to_a.argmax(1), to_b.argmax(1)], to_a.max(1), to_b.max(1)], 0))
        reproducible, across = np.mean(scores, axis=0) >= BACK, self.compare(labels, way(second))
        agreement = across[np.arange(self.size), best_match(across)]
        counts = {"back": agreement >= BACK, "under 0.3": agreement < 0.3, "reproducible": reproducible}
        counts["reproducible and back"] = reproducible & counts["back"]
        return {"agreement": agreement.mean()} | {name: which.sum() for name, which in counts.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("results", nargs=2)
    parser.add_argument("--deals", type=int, default=10)
    given = parser.parse_args()
    audits = [tc.load(folder) for folder in given.results]
    found = tc.stability(audits, align="correlation")
    for audit, side in zip(audits, ("topic", "match"), strict=True):
        sound = audit.topics["verdict"].to_numpy()[found.matches[side]] == "sound"
        print(f"{(sound & (found.matches['score'] >= BACK)).sum()} of {sound.sum()} sound topics are back.")
    print(f"The two audits agree at {found.score:.3f}.")
    runs, rows = Runs([run for audit in audits for run in audit._study.ensemble.runs]), {}
    for way in (runs.clusters, runs.one_to_one, runs.mix):
        random = np.random.default_rng(0)
        deals = pd.DataFrame([runs.judge(way, random.permutation(len(runs.own)), random) for _ in range(given.deals)])
        rows[way.__name__] = {**deals.mean(), "SD of agreement": deals["agreement"].std()}
    print(pd.DataFrame(rows).round(3).to_string())


if __name__ == "__main__":
    main()
