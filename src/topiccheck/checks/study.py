"""A finished audit or check: what was asked, of which documents, with which runs, and what was found."""

from dataclasses import dataclass

from topiccheck.checks.findings import Findings
from topiccheck.corpus.types import Corpus
from topiccheck.ensemble.types import Ensemble
from topiccheck.models.distributions import Distributions
from topiccheck.notes import Note
from topiccheck.options import Options


@dataclass(frozen=True)
class Study:
    options: Options  # with the choices made for the user filled in
    corpus: Corpus
    ensemble: Ensemble
    findings: Findings
    holdout_shares: Distributions | None = None  # [held-out document, topic], under the reported model
    input_notes: tuple[Note, ...] = ()  # those of the notes that came before the checks
