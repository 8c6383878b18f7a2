import pandas as pd
import pytest

from topiccheck.errors import InputError
from topiccheck.judgements.names import read_labels
from topiccheck.options import Options

from support.inputs import saved

NAMES = ["Navy", "", "Corn, café"]


@pytest.mark.parametrize(
    "content",
    [
        'topic,name\n0,Navy\n2,"Corn, café"\n',
        "My topics\r\nTopic ;words;Name\r\n2.0;corn;Corn, café\r\n1;x;\r\n0;ships;Navy\r\n".encode("utf-16"),
        '0,Navy\n2,"Corn, café"\n',
        "topic_0: Navy\nTopic 2 Corn, café\n",
        '{"0": "Navy", "2": "Corn, café"}',
    ],
)
def test_names_from_a_file(tmp_path, content):
    assert read_labels(saved(tmp_path, "names.txt", content), "name", 3, Options()) == {0: NAMES[0], 2: NAMES[2]}


@pytest.mark.parametrize(
    "source",
    [NAMES, {0: "Navy", "2": "Corn, café"}, pd.Series(NAMES), pd.DataFrame({"topic": range(3), "name": NAMES})],
)
def test_names_from_python(source):
    assert read_labels(source, "name", 4, Options()) == {0: NAMES[0], 2: NAMES[2]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("topic,name\n3,Navy", "topics are 0 to 2"),
        ("0,Navy\n0,Army", "two names"),
        ("a,b\n0,Navy", "needs topic and name"),
    ],
)
def test_faulty_names_are_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_labels(saved(tmp_path, "names.csv", content), "name", 3, Options())
