"""Audit BERTopic on the UK party manifestos twice, and see whether two audits agree better than two single runs.

    pip install bertopic
    python examples/bertopic_manifestos.py uk-manifestos.jsonl.gz --out bertopic

Each seed's labels are kept in --out, so a second call fits nothing. To set the audits beside the people who coded
the manifestos, give their folders to benchmarks/coders.py with --result.
"""

import argparse
import functools
from pathlib import Path

import numpy as np
from bertopic import BERTopic
from sentence_transformers import SentenceTransformer
from umap import UMAP

import topiccheck as tc

RUNS = 8


@functools.cache
def embed(texts):
    return SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2").encode(list(texts))


def bertopic(texts, seed):
    umap = UMAP(n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", random_state=seed)
    return BERTopic(umap_model=umap).fit(texts, embed(tuple(texts)))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("manifestos")
    parser.add_argument("--out", type=Path, default="bertopic")
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    (arguments.out / "labels").mkdir(parents=True, exist_ok=True)
    runs = []

    def remembered(texts, seed):
        path = arguments.out / "labels" / f"{seed}.npy"
        if not path.exists():
            np.save(path, bertopic(texts, seed).topics_)
        runs.append(np.load(path))
        return runs[-1]

    options = {"model": remembered, "runs": RUNS, "time": "year", "unit": "manifesto", "jobs": arguments.jobs}
    audits = [tc.audit(arguments.manifestos, seed=n, out=arguments.out / f"audit-{n}", **options) for n in (1, 2)]
    sizes, outliers = [labels.max() + 1 for labels in runs], np.mean(np.array(runs) < 0)
    print(f"Single runs found {min(sizes)} to {max(sizes)} topics, and left {outliers:.0%} of the passages in none.")
    for audit in audits:
        print(f"An audit reports {len(audit.topics)} topics:", audit.topics["verdict"].value_counts().to_dict())
    for title, models in (("single runs", runs), ("audits", audits)):
        found = tc.stability(models)
        close = (found.matches["score"] >= 0.9).mean()
        print(f"Two {title} agree at {found.score:.3f}, and {close:.0%} of their matched topics at 0.9 or more.")


if __name__ == "__main__":
    main()
