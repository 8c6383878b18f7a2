"""How well independent audits agree, and how well a topic's stability predicts that fresh runs find it again.

python benchmarks/consensus.py cranfield.jsonl.gz --topics 20 --audits 4
python benchmarks/consensus.py sotu.jsonl.gz --topics 40 --split paragraph
"""

import argparse

import numpy as np
import pandas as pd

import topiccheck as tc


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("--topics", type=int, default=20)
    parser.add_argument("--split")
    parser.add_argument("--audits", type=int, default=2)
    args = parser.parse_args()
    audits = [tc.audit(args.data, topics=args.topics, split=args.split, seed=1 + n) for n in range(args.audits)]
    print("Single runs agree at", *(f"{audit.summary['stability']:.3f}" for audit in audits))
    print("Audits agree at", *(f"{score:.3f}" for score in tc.stability(audits).pairs["score"]))
    tables = []
    for audit, fresh in zip(audits, audits[1:] + audits[:1], strict=True):
        matches = tc.stability(fresh, reference=audit, align="correlation").matches
        again = matches.assign(found=matches["score"] >= 0.7).groupby("topic")[["score", "found"]].mean()
        tables.append(audit.topics.join(again, on="topic"))
    correlations = (np.corrcoef(table["stability"], table["score"])[0, 1] for table in tables)
    print("Stability against the mean match in another audit's runs: r =", *(f"{r:.3f}" for r in correlations))
    print(pd.concat(tables).groupby("stability_level")["found"].agg(topics="size", found_again="mean").round(2))


if __name__ == "__main__":
    main()
