"""Bands, change and handovers through whole audits of texts whose truth is known."""

import numpy as np
import pytest

from support.seasons import audit_texts, changing_subject, fitted_waves, own_words


def test_bands_cover_the_truth_and_only_moving_topics_move():
    random = np.random.default_rng(0)
    settings = [(30, 1, 100, 0), (150, 1, 15, 0), (10, 3, 100, 0), (150, 3, 15, 0.3), (30, 3, 60, 0.3)] * 2
    covered, moves = zip(*(fitted_waves(*setting, random) for setting in settings), strict=True)
    covered, moves = np.concatenate(covered), np.array(moves)
    assert len(covered) >= 0.8 * len(settings) * 8 * 12
    assert 0.88 <= covered.mean() <= 0.99
    assert moves[:, :4].mean() >= 0.8
    assert moves[:, 4:].mean() <= 0.08


@pytest.mark.parametrize(("gradual", "growth", "background"), [(0, 0, 0.4), (0, 0.7, 0), (1, 0, 0), (1, 0.7, 0.4)])
def test_a_subject_that_the_model_splits_is_a_handover(gradual, growth, background):
    topic_word = own_words(6, background, kept=0.4)
    found, topics = audit_texts(changing_subject(gradual, growth, topic_word, np.random.default_rng(1)), topic_word)
    assert found.handovers[["early_topic", "late_topic"]].to_numpy().tolist() == [[topics[0], topics[6]]]
    assert found.topics["next_step"][topics[[0, 6]]].str.contains("--themes").all()
    assert " ".join(map(str, sorted(topics[[0, 6]]))) in set(found.suggested_themes["topics"])


def test_unrelated_rising_and_falling_topics_with_common_words_are_no_handover():
    topic_word = own_words(6, background=0.4, kept=0)
    found, topics = audit_texts(changing_subject(False, 0, topic_word, np.random.default_rng(2)), topic_word)
    assert found.topics["moves"][topics[1:5]].all()  # two fall and two rise
    assert found.handovers.empty
