import dataclasses

import numpy as np
import pytest
from scipy import sparse

from topiccheck.checks.trends.handover import find_handovers, overlaps

from support.seasons import curves_of, draw_units, ensemble_of, own_words, succession


def handovers(trend, topic_word):
    """The handovers, where the model is the truth. A word's name is its block of forty."""
    shares, weights, time = draw_units(trend, 40, 5, np.random.default_rng(0))
    ensemble = ensemble_of(shares, shares, topic_word=topic_word)
    moving = np.flatnonzero(curves_of(ensemble, weights, time).topics["moves"])
    vocabulary = [f"block{word // 40}" for word in range(topic_word.shape[1])]
    return find_handovers(ensemble, weights, vocabulary, time, moving)


@pytest.mark.parametrize("background", [0, 0.6])
@pytest.mark.parametrize("growth", [0, 0.7, -0.7])
@pytest.mark.parametrize("gradual", [False, True])
def test_only_the_planted_pair_is_a_handover(gradual, growth, background):
    found = handovers(succession(20, gradual, growth), own_words(6, background, kept=0.4))
    (row,) = found.handovers.itertuples()
    assert (row.early_topic, row.late_topic) == (0, 6)
    assert row.overlap == pytest.approx(0.4)
    assert abs(int(row.turn) - 1910) <= 3 * gradual
    assert row.shared_words.split() == ["block7"] * 10


@pytest.mark.parametrize("other", [2, 5], ids=["both rise", "one is level"])
def test_topics_with_common_words_are_no_handover_unless_one_gives_way(other):
    order = np.arange(7)
    order[[0, other]] = other, 0
    found = handovers(succession(20), own_words(6, kept=0.6)[order])
    assert found.handovers.empty


def test_words_that_only_the_average_of_the_runs_shares_make_no_handover():
    shares, weights, time = draw_units(succession(20), 40, 5, np.random.default_rng(0))
    apart, blurred = (ensemble_of(shares, shares, topic_word=own_words(6, kept=kept)) for kept in (0, 0.4))
    moving = np.arange(7)
    consensus = dataclasses.replace(apart, reported=blurred.reported)
    given = dataclasses.replace(consensus, runs=(blurred.reported, apart.reported), anchored=True)
    assert find_handovers(consensus, weights, ["word"] * 360, time, moving).handovers.empty
    found = find_handovers(given, weights, ["word"] * 360, time, moving).handovers
    assert found["overlap"].tolist() == pytest.approx([0.4])


def test_overlap_equals_its_plain_version():
    profiles = sparse.random_array((6, 30), density=0.4, format="csr", rng=0)
    dense = profiles.toarray()
    np.testing.assert_allclose(overlaps(profiles), np.minimum(dense[:, None], dense).sum(axis=2))
