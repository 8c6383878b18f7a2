from types import SimpleNamespace

import pandas as pd

from topiccheck.checks.topics.common_words import check, common_words

from support.notes import note


def test_only_words_with_weight_in_most_topics_are_common():
    rows = []
    for topic in range(6):
        own = {f"own{topic}": 0.3, "herr": 0.2 * (topic < 5), "half": 0.1 * (topic < 3), "filler": 0.001}
        rows += [(topic, word, p) for word, p in sorted(own.items(), key=lambda pair: -pair[1])]
    table = pd.DataFrame(rows, columns=["topic", "word", "probability"])
    assert common_words(table).to_dict() == {"herr": 5}
    text = note(check.run(SimpleNamespace(found=SimpleNamespace(topic_words=table))), "common-words")
    assert "herr (5 of 6)" in text
    assert text.endswith('--more-stopwords "herr".')
