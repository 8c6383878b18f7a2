"""Default audits by this checkout beside another's: their time, their memory, and how good their topics are.

    python benchmarks/audits.py CORPORA OTHER --keep FOLDER

CORPORA holds the corpora as JSON Lines, and OTHER is another checkout of topiccheck. Both fit the same tokens, with the
same seeds, on one core. Finished audits stay in FOLDER, so the same command goes on where it stopped. Needs Linux.

Each corpus is read as in a default audit. A twentieth is held out, and five small subjects are planted in the rest.
"""

import argparse
import hashlib
import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import numpy as np

from topiccheck.build import build_corpus
from topiccheck.checks.heldout.perplexity import completion_perplexity
from topiccheck.checks.topics.convergence import LIMITS, check_convergence
from topiccheck.checks.topics.focus import focus
from topiccheck.checks.topics.grades import FOCUS_PART, FOCUS_QUANTILE, REPRODUCIBILITY
from topiccheck.checks.topics.labels import check_labels, indicators
from topiccheck.checks.topics.reproducibility import score_halves, split_runs
from topiccheck.corpus.types import Tokens
from topiccheck.ensemble.align import best_match, compare_columns
from topiccheck.ensemble.consensus import build_ensemble
from topiccheck.ensemble.fit import choose_settings
from topiccheck.ensemble.workers import open_workers
from topiccheck.models.distributions import Distributions
from topiccheck.options import Options
from topiccheck.store.packing import pack, unpack

HERE = Path(__file__).resolve().parents[1]
CORPORA = {"newsgroups": "20news.jsonl.gz", "sotu": "sotu.jsonl.gz", "hansard": "hansard-commons.jsonl.gz"}
FOUND, BACK = 0.7, 0.9  # the correlations from which a planted subject is found, and a topic has come back
SUBJECTS, SUBJECT_SHARE, SUBJECT_WORDS = 5, 0.002, 200


def plant(tokens):
    """The tokens with small subjects in them, and each document's share of those [document, subject].

    A subject takes over half the tokens of some random documents. Its words are ordinary ones of middling frequency.
    """
    random, words = np.random.default_rng(0), tokens.words.copy()
    middling = np.argsort(-np.bincount(words), kind="stable")[500:8000]
    weights = 1 / np.arange(5, SUBJECT_WORDS + 5)
    size = SUBJECT_SHARE * len(words)
    hosts, shares = iter(random.permutation(tokens.n_documents)), np.zeros((tokens.n_documents, SUBJECTS))
    for subject in range(SUBJECTS):
        own, planted = random.choice(middling, SUBJECT_WORDS, replace=False), 0
        while planted < size:
            document = next(hosts)
            first, end = tokens.starts[document : document + 2]
            count = min((end - first) // 2, int(size / 10))  # so that no subject is one long document
            places = first + random.choice(end - first, count, replace=False)
            words[places] = random.choice(own, count, p=weights / weights.sum())
            shares[document, subject], planted = count / (end - first), planted + count
    return replace(tokens, words=words), shares


def prepare(source, target):
    """Save a corpus's tokens, with all that the scores need."""
    options = Options(holdout=0.05, jobs=1)
    corpus = build_corpus(source, options)[0]
    tokens, planted = plant(corpus.tokens)
    labels = corpus.table["label"].to_numpy(str)[corpus.rows] if "label" in corpus.table else []
    np.savez(
        target,
        **vars(tokens),
        topics=choose_settings(corpus, options)[0].topics,
        planted=planted,
        labels=labels,
        held_words=corpus.holdout.words,
        held_starts=corpus.holdout.starts,
    )


def audit(checkout, corpus, seed):
    """The file of one audit's runs, which are fitted unless this very code has fitted them before."""
    source = checkout / "src"
    files = sorted(file for part in ("kernels", "models") for file in (source / "topiccheck" / part).glob("*.py"))
    version = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:8]
    target = corpus.with_name(f"{corpus.stem}-{version}-seed{seed}.npz")
    if not target.exists():
        command = [sys.executable, Path(__file__).with_name("one_audit.py"), corpus]
        environment = os.environ | {"PYTHONPATH": str(source), "OPENBLAS_NUM_THREADS": "1"}
        with tempfile.TemporaryDirectory() as scratch:  # a tiny fit compiles the kernels, which is not to be timed
            subprocess.run([*command, Path(scratch, "short.npz"), "0", "2"], env=environment, check=True)
        subprocess.run([*command, target, str(seed)], env=environment, check=True)
    return target


def score(corpus, file):
    """One audit's figures, its consensus's shares, and each topic's reproducibility and whether it is sound."""
    if (kept := file.with_suffix(".scores")).exists():
        return unpack(kept)
    fitted, arrays = unpack(file), dict(np.load(corpus))
    tokens, runs = Tokens(arrays["words"], arrays["starts"], int(arrays["n_words"])), fitted["runs"]
    held_out = Tokens(arrays["held_words"], arrays["held_starts"], tokens.n_words)
    with open_workers(Options(jobs=1)) as workers:
        ensemble, pairs = build_ensemble(runs, tokens, 1, workers)
    shares, n_topics = ensemble.reported.doc_topic, ensemble.reported.n_topics
    members = pairs.adder(np.concatenate([ensemble.members(run) for run in range(len(runs))]), n_topics)
    halves = score_halves(pairs, members, np.ones(n_topics, int), split_runs(pairs, n_topics, 0, 1), n_topics)
    reproducibility, focused = np.minimum(*halves).mean(axis=0), focus(shares, tokens.lengths.astype(float))
    sound = (reproducibility >= REPRODUCIBILITY[1]) & (focused >= FOCUS_PART * np.quantile(focused, FOCUS_QUANTILE))
    planted = Distributions.from_matrix(arrays["planted"])
    found = [compare_columns(planted, model.doc_topic)[1].max(axis=1) >= FOUND for model in (ensemble.reported, *runs)]
    figures = {
        "CPU-seconds of the fit": fitted["seconds"],
        "Peak memory of the fit, MiB": fitted["memory"],
        "Held-out perplexity": completion_perplexity(ensemble.reported, held_out, 1),
        "That of a single run": np.mean([completion_perplexity(run, held_out, 1) for run in (runs[0], runs[-1])]),
        "Small subjects found by the audit": found[0].mean(),
        "By a single run": np.mean(found[1:]),
        "Sound topics": sound.sum(),
        "Fits that count as settled": check_convergence(runs, LIMITS["sliding"]).summary["converged"],
    }
    if len(arrays["labels"]):
        names, codes = np.unique(arrays["labels"], return_inverse=True)
        labels = check_labels(shares, codes, list(names), Options()).summary
        figures |= {"Correlation with the labels": labels["label_correlation"]}
        nearest = compare_columns(shares, indicators(codes, len(names)))[1].max(axis=0)
        figures |= {"That of each label's closest topic": nearest.mean()}
        figures |= {"Labels predicted": labels["label_accuracy"]}
    figures = {name: float(value) for name, value in figures.items()}
    pack({"figures": figures, "shares": shares, "reproducibility": reproducibility, "sound": sound}, kept)
    return unpack(kept)


def between(first, second):
    """How well the topics of one audit come back in another, and how well their reproducibility foretold it."""
    correlation = compare_columns(first["shares"], second["shares"])[1]
    nearest, foretold = correlation.max(axis=1), first["reproducibility"]
    back = nearest[first["sound"]] >= BACK
    return {
        "Agreement between audits": correlation[range(len(nearest)), best_match(correlation)].mean(),
        "Sound topics that come back": back.sum(),
        "Their share of the sound topics": back.mean(),
        "Return less reproducibility": np.mean(nearest - foretold),
        "Correlation of the two": np.corrcoef(nearest, foretold)[0, 1],
    }


def summarise(audits):
    """Each figure's mean over the audits, or over their pairs."""
    rows = [one["figures"] for one in audits], [between(*pair) for pair in permutations(audits, 2)]
    return {name: np.mean([row[name] for row in part]) for part in rows if part for name in part[0]}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("other", type=Path)
    parser.add_argument("--keep", type=Path, required=True)
    parser.add_argument("--corpus", nargs="+", choices=CORPORA, default=list(CORPORA))
    parser.add_argument("--audits", type=int, default=3, help="by each checkout. Three audits make three pairs.")
    args = parser.parse_args()
    args.keep.mkdir(parents=True, exist_ok=True)
    for name in args.corpus:
        if not (corpus := args.keep / f"{name}.npz").exists():
            prepare(args.corpora / CORPORA[name], corpus)
        audits = [], []
        for seed in range(1, args.audits + 1):  # in turns, so that a busy hour slows both
            for checkout, own in zip((args.other.resolve(), HERE), audits, strict=True):
                own.append(score(corpus, audit(checkout, corpus, seed)))
        theirs, ours = map(summarise, audits)
        print(f"\n| {name}, {args.audits} audits each | The other | This one | Ratio |\n|---|---|---|---|")
        for figure, value in ours.items():
            ratio = f"{value / theirs[figure]:.3f}" if theirs[figure] > 0 else ""
            print(f"| {figure} | {theirs[figure]:.4g} | {value:.4g} | {ratio} |", flush=True)


if __name__ == "__main__":
    main()
