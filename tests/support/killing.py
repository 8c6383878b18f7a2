"""A program that audits once unbroken, and then kills and restarts the same audit again and again.

Each attempt is a fork of this process, so that Python and the kernels load only once.
"""

import json
import os
import random
import signal
import sys
from pathlib import Path

import topiccheck as tc
from topiccheck.ensemble import schedule
from topiccheck.workflows import output

KILLS = 20


def attempt(source, out, options, steps):
    """Audit in a child that is killed before its given write to the disk. True if it was."""
    child = os.fork()
    if child:
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, -signal.SIGKILL)
        return bool(status)

    def counted(function):
        def call(*args):
            nonlocal steps
            steps -= 1
            if steps == 0:
                os.kill(os.getpid(), signal.SIGKILL)
            return function(*args)

        return call

    os.replace, os.fsync = counted(os.replace), counted(os.fsync)
    tc.audit(source, out=out, **options)
    os._exit(0)


def main(source, folder, options):
    output.render_report = lambda findings: ""  # its JavaScript engine does not survive a fork
    tc.audit(source, out=folder / "unbroken", jobs=1, **options)
    schedule.STRETCHES = (0.0,)  # a checkpoint wherever a run can pause
    rng = random.Random(0)
    for _ in range(KILLS):
        assert attempt(source, folder / "killed", options | {"jobs": rng.choice([1, 2])}, rng.randint(1, 7))
    assert any((folder / "killed" / "store" / "checkpoints").rglob("run-*"))
    assert not attempt(source, folder / "killed", options, 0)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), json.loads(sys.argv[3]))
