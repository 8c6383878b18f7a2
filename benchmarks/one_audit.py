"""Fit the runs of a default audit on one core, and save them with their CPU time and the peak memory.

audits.py calls this with the source of one checkout or another on the PYTHONPATH.
"""

import sys
import time
from pathlib import Path

import numpy as np
from tools import own_peak

from topiccheck.corpus.types import Tokens
from topiccheck.ensemble.fit import settings_of
from topiccheck.ensemble.schedule import fit_runs
from topiccheck.ensemble.workers import open_workers
from topiccheck.options import Options
from topiccheck.store.packing import pack


def main(corpus, target, seed, iterations=None):
    with np.load(corpus) as arrays:
        tokens, topics = Tokens(arrays["words"], arrays["starts"], int(arrays["n_words"])), int(arrays["topics"])
    options = Options(topics=topics, seed=int(seed), iterations=iterations and int(iterations), jobs=1)
    with open_workers(options) as workers:
        start = time.process_time()
        runs = fit_runs(tokens, settings_of(options), workers)
        seconds = time.process_time() - start
    pack({"seconds": seconds, "memory": own_peak(), "runs": runs}, Path(target))


if __name__ == "__main__":
    main(*sys.argv[1:])
