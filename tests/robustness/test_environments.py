"""Read-only folders, odd paths, the C locale and other executors."""

import multiprocessing
import os
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import topiccheck as tc

from support.studies import speeches, table_files

QUICK = {"topics": 3, "runs": 2, "iterations": 20}

# Permission bits do not stop root, so the child refuses its own writes as a read-only disk would.
READ_ONLY = """
import errno, os, sys

def refuse(event, args):
    writes = event in ("os.mkdir", "os.rename", "os.remove") or event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)
    if writes and not isinstance(args[0], int) and "read only" in os.fsdecode(args[0]):
        raise OSError(errno.EROFS, "Read-only file system", args[0])

sys.addaudithook(refuse)
"""


def run_python(code, *arguments, **environment):
    inherited = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    command = [sys.executable, "-c", READ_ONLY + code, *arguments]
    done = subprocess.run(command, env=inherited | environment, capture_output=True, timeout=900)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout


def test_a_read_only_install_without_a_cache_in_an_odd_path_under_the_c_locale(tmp_path):
    frozen, work = tmp_path / "read only é", tmp_path / "mes données"
    shutil.copytree(Path(tc.__file__).parent, frozen / "topiccheck", ignore=shutil.ignore_patterns("__pycache__"))
    installed = sorted(frozen.rglob("*"))
    work.mkdir()
    speeches().to_csv(work / "débats.csv", index=False)
    code = "from topiccheck.cli import commands; assert 'read only' in commands.__file__; commands.main()"
    flags = [f"--{name}={value}" for name, value in QUICK.items()]
    places = dict.fromkeys(["PYTHONPATH", "HOME", "XDG_CACHE_HOME"], str(frozen))
    locale = {"LANG": "C", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    run_python(code, "audit", work / "débats.csv", "--out", work / "résultat 1", *flags, **places, **locale)
    assert sorted(frozen.rglob("*")) == installed
    tc.audit(work / "débats.csv", out=work / "usual", time="auto", by="auto", **QUICK)
    assert table_files(work / "résultat 1") == table_files(work / "usual")
    assert "théâtre" in (work / "résultat 1" / "report.html").read_text("utf-8")


def test_a_result_loads_from_a_read_only_folder_even_if_it_was_left_half_placed(tmp_path):
    tc.audit(speeches(), out=tmp_path / "read only", **QUICK)
    tc.audit(speeches(), out=tmp_path / "newer", **QUICK | {"topics": 4})
    (tmp_path / "newer").rename(tmp_path / "read only" / "store" / "ready")
    printed = run_python("import topiccheck; print(len(topiccheck.load(sys.argv[1]).topics))", tmp_path / "read only")
    assert printed == f"4{os.linesep}".encode()


def test_a_process_pool_gives_the_same_tables(tmp_path):
    tc.audit(speeches(), out=tmp_path / "threads", **QUICK)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        tc.audit(speeches(), out=tmp_path / "pool", executor=pool, **QUICK)
    assert table_files(tmp_path / "pool") == table_files(tmp_path / "threads")
