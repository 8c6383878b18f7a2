"""Whether continuity says no when it should, on a saved audit with dates.

    python benchmarks/swaps.py DIR

Sound topics are paired with the one that shares the most words with them. Then, in some of the passages from the later
half of the corpus, the two topics' tokens change places. Nothing is refitted. Last, the dates are shuffled.
"""

import sys
from dataclasses import replace

import numpy as np

import topiccheck as tc
from topiccheck.checks.declare import Case
from topiccheck.checks.topics import continuity
from topiccheck.checks.topics.grades import CONTINUITY
from topiccheck.ensemble.workers import open_workers
from topiccheck.questions.variables import read_variables


def related_pairs(result, n_pairs=5):
    sound = result.topics.query("verdict == 'sound'").nlargest(2 * n_pairs, "focus")["topic"].tolist()
    roots = np.sqrt(result.word_probabilities.to_numpy())
    likeness = roots @ roots.T
    while len(sound) > 1:
        pair = max(((a, b) for a in sound for b in sound if a < b), key=likeness.__getitem__)
        sound = [topic for topic in sound if topic not in pair]
        yield pair


def main():
    result, random = tc.load(sys.argv[1]), np.random.default_rng(1)
    study = result._study
    model, time = study.ensemble.reported, read_variables(study.corpus, study.options)[0][0]
    pairs, partner = np.array(list(related_pairs(result))), np.arange(model.n_topics, dtype=np.uint16)
    partner[pairs] = pairs[:, ::-1]

    def report(name, assignments, time, topics):
        ensemble = replace(study.ensemble, reported=replace(model, assignments=assignments))
        with open_workers(study.options) as workers:
            values = continuity.check.run(Case(study.question, ensemble, study.options, workers)).topics
        values = values["continuity"][topics]
        failing = (values < CONTINUITY[1]).sum()
        print(f"{name}: {values.min():.2f} to {values.max():.2f}, {failing} of {len(values)} not sound")

    late = time.moment > np.median(time.moment)
    for part in (0, 0.25, 0.5, 1):
        swapped = np.repeat(late & (random.random(len(late)) < part), study.corpus.tokens.lengths)
        report(
            f"{part:.0%} swapped", np.where(swapped, partner[model.assignments], model.assignments), time, pairs.ravel()
        )
    first = np.unique(time.unit, return_index=True)[1]
    shuffled = replace(time, moment=random.permutation(time.moment[first])[time.unit])
    report("Dates shuffled", model.assignments, shuffled, np.arange(model.n_topics))


if __name__ == "__main__":
    main()
