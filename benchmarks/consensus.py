"""How well independent audits agree, and whether their verdicts hold in one another. Seeds are taken in pairs.

python benchmarks/consensus.py cranfield.jsonl.gz --topics 20
python benchmarks/consensus.py uk-manifestos.jsonl.gz --topics 30 --time year --unit manifesto --out audits
python benchmarks/consensus.py sotu.jsonl.gz --topics 25 --time year --split paragraph --where "year>=1945"
"""

import argparse
from itertools import combinations
from pathlib import Path

import numpy as np

import topiccheck as tc


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("--seeds", type=int, nargs="+", default=range(11, 17))
    parser.add_argument("--out", type=Path, help="a folder that keeps each audit, under its seed")
    for flag in ("--topics", "--split", "--time", "--unit", "--where", "--jobs"):
        parser.add_argument(flag)
    options = vars(parser.parse_args())
    seeds, out = options.pop("seeds"), options.pop("out")
    every = []
    for pair in zip(seeds[::2], seeds[1::2], strict=True):
        audits = [tc.audit(**options, seed=seed, out=out and out / str(seed)) for seed in pair]
        every += audits
        found = tc.stability(audits, align="correlation")
        back = found.matches["score"].to_numpy() >= 0.9
        first, second = (
            audit.topics["verdict"].to_numpy()[found.matches[side]]
            for audit, side in zip(audits, ("topic", "match"), strict=True)
        )
        sound = first == "sound", second == "sound"
        changed = (sound[0] != sound[1]) & back
        print(
            f"Seeds {pair}: runs agree at {audits[0].summary['stability']:.3f}, and audits at {found.score:.3f}.",
            f"Sound: {sound[0].sum()} and {sound[1].sum()}, with {sum((one & back).sum() for one in sound)} back.",
            f"Of {back.sum()} topics that are back, {changed.sum()} change between sound and not,",
            f"{(changed & ((first == 'unreliable') | (second == 'unreliable'))).sum()} of them to unreliable,",
            f"and {(changed & close_calls(audits, found.matches)).sum()} with a close call in either audit.",
            flush=True,
        )
    print_all_pairs(every)


def print_all_pairs(audits):
    """Pairs that share an audit are not independent, so the standard error comes from leaving out each in turn."""
    pairs = list(combinations(range(len(audits)), 2))
    values = np.array([tc.stability([audits[n] for n in pair], align="correlation").score for pair in pairs])
    print(f"All {len(pairs)} pairs agree at {values.mean():.3f}, from {values.min():.2f} to {values.max():.2f}.")
    if len(audits) > 2:
        without = [values[[one not in pair for pair in pairs]].mean() for one in range(len(audits))]
        print(f"The standard error of that mean is {np.sqrt((len(audits) - 1) * np.var(without)):.3f}.")


def close_calls(audits, matches):
    first, second = (audit.topics["close_call"].to_numpy() for audit in audits)
    return first[matches["topic"]] | second[matches["match"]]


if __name__ == "__main__":
    main()
