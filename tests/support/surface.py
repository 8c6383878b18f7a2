"""A program that uses our public names, and lists all that it meets: arguments, flags, files, columns and keys.

Run with a release, it writes that release's list: python tests/support/surface.py tests/fixtures/surface-COMMIT.json.gz
"""

import gzip
import inspect
import json
import random
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import pandas as pd
import typer
from typer.testing import CliRunner

import topiccheck as tc
from topiccheck.cli.commands import app

SUBJECTS = ["ship sail harbour navy fleet", "corn wheat harvest farm bread", "court judge trial jury verdict"]
FIT = {"runs": 3, "iterations": 40, "replications": 10, "jobs": 1, "time": "year", "by": "party"}
LATER = {"themes": {"Land": [1, 2]}, "effects": "party + year", "keywords": {"Navy": ["ship", "sail"]}}


def texts():
    rows = range(240)
    words = [" ".join(random.Random(n).choices(SUBJECTS[n % 3].split(), k=30)) for n in rows]
    party = [("Whig", "Tory")[n // 4 % 2] for n in rows]
    return pd.DataFrame({"text": words, "year": [1800 + n // 8 for n in rows], "party": party})


def inside(name, value):
    """The name, and those of the columns, keys or arguments in the value."""
    yield name
    if isinstance(value, pd.DataFrame):
        yield from (f"{name}[{column}]" for column in value.columns)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from inside(f"{name}[{key}]", item)
    elif inspect.isroutine(value) or inspect.isclass(value):
        with suppress(ValueError):  # an exception has no signature
            for place, one in enumerate(inspect.signature(value).parameters.values()):
                if one.kind is one.POSITIONAL_OR_KEYWORD:
                    yield f"{name}(argument {place} is {one.name})"
                if one.kind is not one.VAR_KEYWORD:
                    yield f"{name}({one.name}{'' if one.default is one.empty else '='})"


def members(name, value):
    for member in dir(value):
        if not member.startswith("_"):
            yield from inside(f"{name}.{member}", getattr(value, member))


def files(name, folder):
    for path in filter(Path.is_file, folder.iterdir()):
        read = {".csv": pd.read_csv, ".json": lambda path: json.loads(path.read_bytes())}.get(path.suffix, str)
        yield from inside(f"{name}/{path.name}", read(path))


def charts(name, result):
    try:
        result.chart("no such chart")
    except tc.InputError as error:  # it lists the charts
        for word in str(error).replace(",", " ").replace(".", " ").replace('"', " ").split():
            with suppress(tc.InputError):
                result.chart(word, **({"topic": 0} if isinstance(result, tc.Result) else {}))
                yield f"{name}.chart({word})"
            with suppress(tc.InputError):
                result.chart(word)
                yield f"{name}.chart({word}) of all"


def surface(folder):
    for name in [*tc.__all__, "TopicTransformer"]:
        if name not in ("Result", "Comparison"):  # users get these, and never make them
            yield from inside(name, getattr(tc, name))
    for name, command in typer.main.get_command(app).commands.items():
        yield from (f"topiccheck {name} {flag}" for one in command.params for flag in one.opts if flag[0] == "-")
    frame, later = texts(), LATER if hasattr(tc.Result, "themes") else {}
    frame.to_csv(folder / "texts.csv", index=False)
    result = tc.audit(frame, topics=3, holdout=0.2, label="party", out=folder / "audit", **FIT, **later)
    comparison = tc.compare(frame, topics=[2, 3], out=folder / "compare", **FIT)
    yield from members("Result", tc.load(folder / "audit").ask(names={0: "Navy"}))
    yield from members("Comparison", comparison)
    yield from charts("Result", result)
    yield from charts("Comparison", comparison)
    yield from members("stability()", tc.stability([result, result]))
    yield from inside("apply()", result.apply(frame[:5]))
    shares = result.documents.filter(regex=r"^topic_\d")
    tc.check(shares, corpus=frame, out=folder / "check", **FIT)
    (folder / "commands").mkdir()
    for command in (
        ["report", folder / "audit", "--period", "decade"],
        ["apply", folder / "audit", folder / "texts.csv", "--out", folder / "commands/applied.csv"],
        ["export", folder / "audit", "--format", "pyldavis", "--out", folder / "commands/model.json"],
        ["export", folder / "audit", "--format", "mallet", "--out", folder / "mallet"],
        ["passages", folder / "audit", "--topic", "0", "--out", folder / "commands/passages.csv"],
    ):
        yield f"topiccheck {command[0]} ends with {CliRunner().invoke(app, list(map(str, command))).exit_code}"
    for name in ("audit", "compare", "check", "commands", "mallet"):
        yield from files(name, folder / name)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        found = sorted(one for one in set(surface(Path(scratch))) if not one.endswith("ends with 2"))
    Path(sys.argv[1]).write_bytes(gzip.compress(json.dumps(found).encode(), mtime=0))
