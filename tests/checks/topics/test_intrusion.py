import numpy as np
import pandas as pd
import pytest

import topiccheck as tc
from topiccheck.checks.topics.intrusion import JOINT, word_sets

from support.notes import note


def test_each_topic_is_scored_by_its_own_sets():
    random = np.random.default_rng(0)
    planted = {first: [first + letter + "x" for letter in "abcdefghijkl"] for first in ("aa", "bb", "cc")}
    texts = [" ".join(random.choice(words, 30)) for words in planted.values() for _ in range(30)]
    result = tc.audit(texts, topics=3, runs=2, iterations=50, jobs=1)
    sets = word_sets(result._study.ensemble.reported.topic_word, result._study.corpus.vocabulary, 1)
    rows = []
    for words in sets:
        kinds = pd.Series([word[:2] for word in words])
        assert kinds.value_counts().tolist() == [5, 1]
        own = kinds.mode()[0]
        finds = own != "cc"
        rows.append((JOINT.join(words), next(word for word in words if word.startswith(own) != finds).upper()))
    rows.append(("one | two | three | four | five | six", "six"))
    asked = result.ask(codes=pd.DataFrame(rows, columns=["text", "subjects"]).assign(id="", kind="words"))
    table = asked.intrusion.set_axis(asked.topics["words"].str[:2]).sort_index()
    assert table[["answers", "found"]].to_numpy().tolist() == [[2, 2], [2, 2], [2, 0]]
    assert table["low"]["aa"] == pytest.approx(2 / (2 + 1.96**2), abs=1e-4)
    assert "1 answer" in note(asked, "word-test-of-other-topics")
