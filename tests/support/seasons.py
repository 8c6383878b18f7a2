"""Shares and texts whose true trends are known."""

import numpy as np
import pandas as pd

import topiccheck as tc
from topiccheck.checks.declare import Case
from topiccheck.checks.trends.curves import check_curves
from topiccheck.corpus.types import Corpus, Tokens, Variable
from topiccheck.ensemble.types import Ensemble
from topiccheck.models.distributions import Distributions
from topiccheck.models.run import Run
from topiccheck.options import Options
from topiccheck.questions.question import Question

from support.generated import made_up_words


def years(period, unit=None, name="year"):
    """A time variable from each document's period. Its labels count from 1900."""
    period = np.asarray(period, np.int32)
    unit = np.arange(len(period)) if unit is None else unit
    steps = np.arange(period.max() + 1)
    labels = [str(1900 + step) for step in steps]
    starts = 1900.0 + steps
    return Variable(name, labels, period, period, unit, labels, starts, steps < 0, "year", starts + 1, starts + 0.5)


def groups(group, name="party"):
    group = np.asarray(group, np.int32)
    return Variable(name, [f"g{index}" for index in range(group.max() + 1)], group, group, np.arange(len(group)))


def ensemble_of(*matrices, topic_word=None, matches=None):
    """Runs with these shares, of which the first is reported."""
    words = None if topic_word is None else Distributions.from_matrix(topic_word)
    runs = tuple(
        Run(rows if isinstance(rows, Distributions) else Distributions.from_matrix(rows), words) for rows in matrices
    )
    matches = np.tile(np.arange(runs[0].n_topics), (len(runs), 1)) if matches is None else np.array(matches)
    return Ensemble(runs[0], runs, matches, anchored=False)


def curves_of(ensemble, weights, time, *groupings):
    """What the check of curves finds, with whether each topic `moves`."""
    found = check_curves(ensemble, weights, time, time.unit, groupings, Options())
    found.topics["moves"] = found.topics["curve_fdr"] <= Options.fdr_threshold
    return found


def waves(n_periods, n_topics, swing, random):
    """[period, topic]: true trends of unequal size. Half of the topics rise and fall, and the later half are flat."""
    size = random.lognormal(0, 0.6, n_topics)
    trend = np.tile(size / size.sum(), (n_periods, 1))
    moving = trend[:, : n_topics // 2]
    phase = np.linspace(0, 2 * np.pi, n_periods)[:, None] + np.linspace(0, 2 * np.pi, moving.shape[1], endpoint=False)
    wave = moving * np.exp(swing * np.sin(phase))
    moving[:] = wave * moving[0].sum() / wave.sum(axis=1, keepdims=True)
    return trend


def dirichlet(means, concentration, random):
    """A draw around each row of means. The lower the concentration, the more skewed the shares."""
    draws = random.gamma(concentration * means + 1e-12) + 1e-300
    return draws / draws.sum(axis=1, keepdims=True)


def draw_units(trend, units, concentration, random, spread=0.0, parts=1):
    """Shares [document, topic], lengths and the time variable, with `units` in each period.

    Units' lengths are log-normal with SD `spread`. Each unit has `parts` documents, which scatter around it.
    """
    period = np.repeat(np.arange(len(trend)), units)
    unit = np.repeat(np.arange(len(period)), parts)
    shares = dirichlet(trend[period], concentration, random)[unit]
    if parts > 1:
        shares = dirichlet(shares, 5, random)
    return shares, np.ceil(100 * random.lognormal(0, spread, len(period)))[unit], years(period[unit], unit)


def own_words(n_topics, background=0.0, kept=None):
    """[topic, word]: each topic has 40 words of its own, and gives `background` to 40 that all topics share.

    With `kept`, a last row is added: topic 0 in later words, with only that share of its own words' weight in common.
    """
    zipf = 1 / np.arange(3, 43)
    blocks = np.eye(n_topics + 1, n_topics + 3)
    blocks[[0, -1], -2] = kept or 0
    blocks[[0, -1], [0, n_topics]] -= kept or 0
    blocks *= 1 - background
    blocks[:, -1] = background
    return np.kron(blocks, zipf / zipf.sum())[: n_topics + (kept is not None)]


def succession(n_periods, gradual=False, growth=0.0):
    """[period, topic] for six subjects, where the first passes from topic 0 to topic 6, midway or over the whole span.

    Topics 1 and 3 fall away as 2 and 4 rise, and 5 is level. The first subject's weight grows by exp(2 * growth).
    """
    time = np.linspace(-1, 1, n_periods)
    late = (time + 1) / 2 if gradual else 1.0 * (time > 0)
    subject, step = 1.5 * np.exp(growth * time), 1.9 * (time > 0) + 0.05
    columns = [subject * (1 - late), 1.05 - time, 1.05 + time, 2 - step, step, np.ones(n_periods), subject * late]
    return np.column_stack(columns) / np.sum(columns, axis=0)[:, None]


def write_texts(shares, lengths, time, topic_word, random):
    """A frame of year, unit and text, with each document's words drawn from its shares."""
    words = np.array(made_up_words(topic_word.shape[1]))
    counts = random.multinomial(lengths.astype(int), shares @ topic_word)
    texts = [" ".join(random.permutation(words.repeat(row))) for row in counts]
    return pd.DataFrame({"year": 1900 + time.codes, "unit": time.unit, "text": texts})


def changing_subject(gradual, growth, topic_word, random):
    """The texts of `succession`. A document treats the first subject in its year's mix of early and late words."""
    trend = succession(20, gradual, growth)
    subjects = np.column_stack([trend[:, 0] + trend[:, 6], trend[:, 1:6]])
    shares, lengths, time = draw_units(subjects, 30, 1.5, random, spread=0.4)
    sides = shares[:, :1] * (trend[:, [0, 6]] / subjects[:, :1])[time.codes]
    return write_texts(np.column_stack([sides[:, 0], shares[:, 1:], sides[:, 1]]), lengths, time, topic_word, random)


def audit_texts(frame, topic_word, runs=4):
    """A quick audit's findings, and the reported topic that is closest to each true one."""
    effort = {"runs": runs, "iterations": 200, "replications": 10, "jobs": 1}
    study = tc.audit(frame, time="year", period="year", unit="unit", topics=len(topic_word), **effort)._study
    truth = pd.DataFrame(topic_word, columns=made_up_words(topic_word.shape[1]))[study.corpus.vocabulary].to_numpy()
    return study.findings, np.minimum(truth[:, None], study.ensemble.reported.topic_word.dense()).sum(axis=2).argmax(
        axis=1
    )


def fitted_waves(units, concentration, length, background, random):
    """Audit texts on eight `waves`. Gives whether each band drawn holds the truth, and whether each topic moves."""
    trend, topic_word = waves(12, 8, 1, random), own_words(8, background)
    shares, lengths, time = draw_units(trend, units, concentration, random, spread=0.5)
    frame = write_texts(shares, np.ceil(lengths * length / 100), time, topic_word, random)
    found, topics = audit_texts(frame, topic_word)
    low, high = found.curves[["low", "high"]].to_numpy().reshape(8, 12, 2)[topics].T
    return ((low <= trend) & (trend <= high))[~np.isnan(low)], found.topics["moves"].to_numpy()[topics]


def case_of(columns, shares, weights, /, runs=(), **options):
    """What a check is given for these columns and shares [document, topic]. The shares are also the first run."""
    table = pd.DataFrame(columns).astype("str")
    table = pd.concat([pd.DataFrame({"id": table.index.astype("str"), "tokens": 1, "dropped": ""}), table], axis=1)
    rows, starts = np.arange(len(table)), np.append(0, np.cumsum(weights)).astype(np.int64)
    corpus, options = (
        Corpus(table, rows, rows, Tokens(np.zeros(starts[-1], np.int32), starts, 1), ["word"]),
        Options(**options),
    )
    return Case(Question(corpus, options), ensemble_of(shares, *runs), options, None)


def sizes_of(n_topics, random):
    """[topic]: mean shares, of which the largest is about ten times the smallest."""
    sizes = random.lognormal(0, 0.6, n_topics)
    return sizes / sizes.sum()


def sampled(means, lengths, concentration, random):
    """[unit, topic]: the shares of each unit's tokens, where its own shares are a Dirichlet draw around its means."""
    return random.multinomial(lengths.astype(int), dirichlet(means, concentration, random)) / lengths[:, None]


def planted_effects(n_units, spread, concentration, random, n_topics=20):
    """A case with the formula "party + age", and the true effects [topic, term]. Half of the topics have none.

    Each unit is one document. Lengths are log-normal around 500 tokens, with SD `spread`.
    """
    party, age = np.arange(n_units) % 2, random.uniform(0, 1, n_units)
    sizes, half = sizes_of(n_topics, random), n_topics // 2
    effects = np.zeros((n_topics, 2))
    effects[:half] = sizes[:half, None] * random.uniform(-0.3, 0.3, (half, 2))
    effects[:half] -= np.outer(sizes[:half], effects.sum(axis=0)) / sizes[:half].sum()
    lengths = np.ceil(500 * random.lognormal(0, spread, n_units))
    shares = sampled(sizes + np.column_stack([party, age]) @ effects.T, lengths, concentration, random)
    columns = {"party": np.array(["con", "lab"])[party], "age": age}
    return case_of(columns, shares, lengths, effects="party + age"), effects


def planted_curves(period, lengths, concentration, random, speaker=None, n_topics=20):
    """The time variable, shares [unit, topic] and the true curves [period, topic]. The later half of them are flat.

    The others are, in turn, a steady change, a wave of one cycle, and a bump that lasts a quarter of the time.
    With speaker[unit], each speaker leans to the same topics throughout.
    """
    time, half = np.linspace(0, 1, period.max() + 1)[:, None], n_topics // 2
    shapes = [
        random.choice([-1, 1], half) * (time - 0.5),
        0.6 * np.sin(2 * np.pi * (time + random.random(half))),
        np.exp(-(((time - random.uniform(0.2, 0.8, half)) / 0.12) ** 2)),
    ]
    trend = np.tile(sizes_of(n_topics, random), (len(time), 1))
    moving = trend[:, :half] * np.exp(np.choose(np.arange(half) % 3, shapes))
    trend[:, :half] = moving * trend[0, :half].sum() / moving.sum(axis=1, keepdims=True)
    means = trend[period]
    if speaker is not None:  # a third of each text is on the speaker's own mix, which on average is the truth too
        own = dirichlet(np.tile(trend.mean(axis=0), (speaker.max() + 1, 1)), 4, random)
        means, trend = (2 * means + own[speaker]) / 3, (2 * trend + trend.mean(axis=0)) / 3
    return years(period), sampled(means, lengths, concentration, random), trend


def planted_episode(period, start, factor, tail, random, n_topics=20):
    """Log-normal shares [unit, topic] and lengths. Topic 0 is small, but `factor` times that in three periods."""
    means = np.append(0.01, sizes_of(n_topics - 1, random)) * random.lognormal(0, tail, (len(period), n_topics))
    means[(period >= start) & (period < start + 3), 0] *= factor
    lengths = np.ceil(2000 * random.lognormal(0, 0.7, len(period)))
    return random.multinomial(lengths.astype(int), means / means.sum(axis=1, keepdims=True)) / lengths[:, None], lengths
