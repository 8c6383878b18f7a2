"""How the live page words a message that was written for the terminal."""

import ast
import re
from pathlib import Path

import pytest

import topiccheck
from topiccheck.corpus.columns import listing
from topiccheck.live.messages import said, with_controls
from topiccheck.options import RULES, flag
from topiccheck.report.prose.advice import advice, in_plain_words, without_orders

from support.live import FOR_THE_TERMINAL

SOURCE = Path(topiccheck.__file__).parent
# These speak to a terminal alone, or of the other programs and the files that are run in one.
NEVER_IN_THE_PAGE = ("cli/", "interop/tools/mallet_export", "interop/tools/mallet_words", "interop/recognise")
NEVER_IN_THE_PAGE += ("interop/tools/mallet_state", "workflows/sharing/replication_folder", "report/prose/advice")
# Patterns, and parts of a message. tests/live/test_plain_words.py sees those messages whole.
NO_MESSAGES = re.compile(
    r"\(\?|\[a-z\]|<code>|^topiccheck (report|passages) DIR|^DIR$|\(7 --ordinary\)|MALLET's --output-doc-topics"
)


def texts_in(node):
    """Every string but the docstrings, with 7 for whatever is put into one."""
    if isinstance(node, ast.JoinedStr):
        yield "".join(part.value if isinstance(part, ast.Constant) else "7" for part in node.values)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        for child in ast.iter_child_nodes(node):
            yield from texts_in(child)


def test_no_message_in_the_source_keeps_a_flag_or_a_command():
    paths = [
        path for path in SOURCE.rglob("*.py") if not path.relative_to(SOURCE).as_posix().startswith(NEVER_IN_THE_PAGE)
    ]
    texts = {text for path in paths for text in texts_in(ast.parse(path.read_bytes()))}
    texts = {text.replace("compare 7 --topics 7.", "compare DIR --topics 7,10,14.") for text in texts}
    messages = [text for text in texts if FOR_THE_TERMINAL.search(text) and not NO_MESSAGES.search(text)]
    assert len(messages) > 250
    messages += [f"{flag(name)} must be 7, but is 8." for name in RULES]
    left = [plain for plain in map(in_plain_words, messages) if FOR_THE_TERMINAL.search(plain)]
    assert not left, "\n".join(["Give these a label or an idiom in report/prose/advice.py:", *left])


@pytest.mark.parametrize(
    ("message", "plain", "controls"),
    [
        ("Try --iterations 2000.", "Try 2,000 iterations.", [("iterations", "2000")]),
        ("If so, divide it: topiccheck report DIR --divide 9.", "If so, divide it.", [("divide", "9")]),
        ("If it is, add --decimal comma.", "If it is, set “Decimal mark” to comma.", [("decimal", "comma")]),
        ("Try --text full speech.", "Try setting “Texts” to full speech.", [("text", "full speech")]),
        ("Leave out --lemmas.", "Untick “Count words under their dictionary form”.", [("lemmas", "off")]),
        ("More --runs would settle it.", "More runs would settle it.", [("runs", None)]),
        ("--effects asks for too much.", "The formula asks for too much.", [("effects", None)]),
        ("Cannot read /home/ann/my texts/a.csv.", "Cannot read a.csv.", []),
    ],
)
def test_a_flag_becomes_a_control_with_its_choice(message, plain, controls):
    assert in_plain_words(message) == plain
    assert [(words.option, words.value) for words in advice(message) if words.option] == controls


def test_the_users_own_text_stays_as_it_is():
    own = ["--runs 3", "/usr/local/bin", "topiccheck undo takes that back", "a--by"]
    for message in [f"It has: {listing(own)}.", *(f'"{one}" is empty.' for one in own), "It is '--by', or --mine."]:
        assert in_plain_words(message) == message
    shown = with_controls('<b> is odd, so fit again without them: --more-stopwords "<i>,a&b".')
    assert shown == (
        '&lt;b&gt; is odd, so fit again <a class="advice" href="#refit?at=more-stopwords&amp;value=%3Ci%3E%2Ca%26b">'
        "without them</a>."
    )


def test_an_error_names_no_folder_of_the_server(tmp_path):
    error = PermissionError(13, "Denied", str(tmp_path / "study" / "store" / "log.db"))
    assert said(f'{error}. "{tmp_path}" is full.', tmp_path)["text"].endswith(f"'log.db'. \"{tmp_path.name}\" is full.")


def test_a_warning_in_the_methods_gives_no_orders():
    warning = (
        'Only 3 units have "Use. It". Intervals are wide. Merge groups. If need be, name a finer --unit. Try more.'
    )
    assert without_orders(warning) == 'Only 3 units have "Use. It". Intervals are wide.'
