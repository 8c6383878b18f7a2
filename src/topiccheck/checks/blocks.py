"""The blocks whose words were not counted, as a table for users to look through."""

import numpy as np

from topiccheck.checks.declare import Case, Table, declare
from topiccheck.checks.findings import Findings
from topiccheck.corpus.uncounted import block_table

BLOCKS = Table(
    "blocks",
    "kind texts words text",
    "The blocks that many texts repeat, and the quoted lines, whose words were not counted.",
    "with rows",
)


@declare("passages", tables=[BLOCKS], reads=["no_texts"], subset=True)
def check(case: Case) -> Findings:
    """The table quotes the texts, so under a question's --where it covers only the documents that are kept."""
    corpus = case.corpus
    if corpus.uncounted is None:
        return Findings()
    kept = np.isin(np.arange(len(corpus.table)), corpus.rows) if case.options.subset else None
    return Findings(blocks=block_table(corpus, kept))
