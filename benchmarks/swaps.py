"""Whether continuity says no when it should, on saved audits with dates.

    python benchmarks/swaps.py DIR...

Sound topics are paired with the one that shares the most words with them. Then, in some of the passages from the later
half of the corpus, the two topics' tokens change places. Nothing is refitted. Last, the dates are shuffled.
"""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd

import topiccheck as tc
from topiccheck.checks.declare import Case
from topiccheck.checks.topics import continuity
from topiccheck.checks.topics.grades import CONTINUITY
from topiccheck.ensemble.workers import open_workers
from topiccheck.questions.question import Question


def related_pairs(result, n_pairs=5):
    sound = result.topics.query("verdict == 'sound'").nlargest(2 * n_pairs, "focus")["topic"].tolist()
    roots = np.sqrt(result.word_probabilities.to_numpy())
    likeness = roots @ roots.T
    while len(sound) > 1:
        pair = max(((a, b) for a in sound for b in sound if a < b), key=likeness.__getitem__)
        sound = [topic for topic in sound if topic not in pair]
        yield pair


def trials(result, random):
    """Each trial's name, with the continuity of each topic that it touched."""
    study = result._study
    model, time, table = study.ensemble.reported, study.question.time, study.corpus.table
    pairs, partner = np.array(list(related_pairs(result))), np.arange(model.n_topics, dtype=np.uint16)
    partner[pairs] = pairs[:, ::-1]

    def measure(assignments, question):
        ensemble = replace(study.ensemble, reported=replace(model, assignments=assignments))
        with open_workers(study.options) as workers:
            return continuity.check.run(Case(question, ensemble, study.options, workers)).topics["continuity"]

    late = time.moment > np.median(time.moment)
    for part in (0, 0.25, 0.5, 1):
        swapped = np.repeat(late & (random.random(len(late)) < part), study.corpus.tokens.lengths)
        assignments = np.where(swapped, partner[model.assignments], model.assignments)
        yield f"{part:.0%} swapped", measure(assignments, study.question)[pairs.ravel()]
    _, first, unit = np.unique(time.whole, return_index=True, return_inverse=True)
    dates = table[time.name].to_numpy().copy()
    dates[study.corpus.rows] = dates[study.corpus.rows][random.permutation(first)[unit]]
    shuffled = table.assign(**{time.name: dates})
    yield "Dates shuffled", measure(model.assignments, Question(replace(study.corpus, table=shuffled), study.options))


def main():
    random = np.random.default_rng(1)
    found = [dict(trials(tc.load(folder), random)) for folder in sys.argv[1:]]
    for name in found[0]:
        values = pd.concat(one[name] for one in found)
        failing = (values < CONTINUITY[1]).sum()
        print(f"{name}: {values.min():.2f} to {values.max():.2f}, {failing} of {len(values)} not sound")


if __name__ == "__main__":
    main()
