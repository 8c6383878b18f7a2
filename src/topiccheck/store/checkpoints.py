"""Unfinished and finished runs on disk, so that an interrupted fit goes on from where it stopped."""

import dataclasses
import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from topiccheck import kernels, models
from topiccheck.corpus.types import Tokens
from topiccheck.models.family import Settings, State
from topiccheck.models.run import Run
from topiccheck.notes import logger
from topiccheck.store.disk import explain_disk
from topiccheck.store.packing import DAMAGE, pack, unpack


def _sampler_version() -> str:
    """A digest of the code that fits, so that no change to it can resume another version's run."""
    files = sorted(file for package in (kernels, models) for file in Path(package.__path__[0]).glob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


SAMPLER_VERSION = _sampler_version()


def fit_key(tokens: Tokens, settings: Settings) -> str:
    """Equal for two fits only if they would find the same runs."""
    header = [SAMPLER_VERSION, dataclasses.asdict(settings), tokens.n_words, tokens.n_documents]
    digest = hashlib.sha256(json.dumps(header, default=float).encode())
    digest.update(np.ascontiguousarray(tokens.starts).data)
    digest.update(np.ascontiguousarray(tokens.words).data)
    return digest.hexdigest()[:20]


@dataclass
class Checkpoints:
    """The runs of one fit, a file each."""

    folder: Path
    resumed: bool = False

    def load(self, run: int) -> State | Run | None:
        path = self._path(run)
        if not path.exists():
            return None
        try:
            value = unpack(path)
        except DAMAGE:
            logger.warning("The checkpoint %s is damaged, so that run starts again.", path)
            return None
        if not self.resumed:
            logger.info("Resuming an interrupted fit from the checkpoints in %s.", self.folder)
            self.resumed = True
        return value

    def save(self, run: int, value: State | Run) -> None:
        with explain_disk(self.folder, "Then run the same command again, and it goes on from its last checkpoint."):
            self.folder.mkdir(parents=True, exist_ok=True)
            pack(value, self._path(run))

    def _path(self, run: int) -> Path:
        return self.folder / f"run-{run}.npz"
