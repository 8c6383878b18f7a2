import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

from support.resources import corpus_path

SCRIPT = Path(__file__).parents[2] / "examples" / "hansard_xml.py"

VOLUME = """<?xml version="1.0" encoding="UTF-8"?>
<hansard>
<houselords><date format="1806-01-20"/><p><member>Lord Eldon</member> <membercontribution>No.</membercontribution></p>
</houselords>
<housecommons>
<title>HOUSE OF COMMONS.</title><date format="1806-01-21">Tuesday</date>
<p>The house met.</p>
<p><member>Mr. <col>12</col>Fox</member> <membercontribution>spoke of the<image src="x"/>
<col>13</col>n<i>av</i>y<lb/>and &#x00A3;5.</membercontribution></p>
<debates><section><title>CORN<lb/>LAWS.</title>
<p><member>Mr. Western</member><membercontribution> rose.</membercontribution></p>
<p><membercontribution>He went on.</membercontribution></p>
<p>The house divided.</p>
<section><p><member>Mr. Baring</member><membercontribution> replied.</membercontribution></p></section>
</section></debates>
</housecommons>
</hansard>"""


def convert(out, *volumes):
    return subprocess.run([sys.executable, SCRIPT, *volumes, "--out", out], capture_output=True, text=True)


def read(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_a_small_volume(tmp_path):
    (tmp_path / "S1V0099P0.xml").write_text(VOLUME)
    convert(tmp_path / "out.jsonl", tmp_path / "S1V0099P0.xml").check_returncode()
    assert [list(speech.values()) for speech in read(tmp_path / "out.jsonl")] == [
        ["S1V0099-0001", "S1V0099", "1806-01-21", "Mr. Fox", "", "spoke of the navy and £5."],
        ["S1V0099-0002", "S1V0099", "1806-01-21", "Mr. Western", "CORN LAWS.", "rose. He went on."],
        ["S1V0099-0003", "S1V0099", "1806-01-21", "Mr. Baring", "CORN LAWS.", "replied."],
    ]


def test_a_truncated_volume_is_named_and_nothing_is_written(tmp_path):
    (tmp_path / "cut.xml").write_text(VOLUME[:300])
    done = convert(tmp_path / "out.jsonl", tmp_path / "cut.xml")
    assert done.returncode == 2
    assert "cut.xml" in done.stderr
    assert not (tmp_path / "out.jsonl").exists()


def test_volumes_from_the_archive(tmp_path):
    volumes = [corpus_path(f"raw/{name}P0.xml.gz") for name in ("S1V0006", "S2V0010")]
    convert(tmp_path / "out.jsonl", *volumes).check_returncode()
    speeches = read(tmp_path / "out.jsonl")
    assert Counter(speech["volume"] for speech in speeches) == {"S1V0006": 1079, "S2V0010": 1309}
    assert {speech["date"][:4] for speech in speeches} == {"1805", "1806", "1824"}  # the archive misdates a day
    assert "concurrence of the house. For those, brilliant" in speeches[1]["text"]  # across column 14
