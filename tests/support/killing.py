"""A program that audits once unbroken, and then kills and restarts the same audit again and again.

Each attempt is a fork of this process, so that Python and the kernels load only once. Windows has no fork, so there
each is a new Python, and there are fewer.
"""

import json
import multiprocessing
import os
import random
import sys
from pathlib import Path

import topiccheck as tc
from topiccheck.ensemble import schedule
from topiccheck.report.page import audit

START, KILLS = ("spawn", 4) if os.name == "nt" else ("fork", 20)
KILLED = 9


def audit_until(source, out, options, steps):
    """End at once, with no cleaning up, before the given write to the disk."""

    def counted(function):
        def call(*args):
            nonlocal steps
            steps -= 1
            if steps == 0:
                os._exit(KILLED)
            return function(*args)

        return call

    schedule.STRETCHES = (0.0,)  # a checkpoint wherever a run can pause
    os.replace, os.fsync = counted(os.replace), counted(os.fsync)
    tc.audit(source, out=out, **options)
    os._exit(0)


def attempt(*arguments):
    """True if the audit was killed."""
    child = multiprocessing.get_context(START).Process(target=audit_until, args=arguments)
    child.start()
    child.join()
    assert child.exitcode in (0, KILLED)
    return child.exitcode == KILLED


def main(source, folder, options):
    audit.render_report = lambda findings: ""  # its JavaScript engine does not survive a fork
    tc.audit(source, out=folder / "unbroken", jobs=1, **options)
    rng = random.Random(0)
    for _ in range(KILLS):
        assert attempt(source, folder / "killed", options | {"jobs": rng.choice([1, 2])}, rng.randint(1, 7))
    assert any((folder / "killed" / "store" / "checkpoints").rglob("run-*"))
    assert not attempt(source, folder / "killed", options, 0)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), json.loads(sys.argv[3]))
