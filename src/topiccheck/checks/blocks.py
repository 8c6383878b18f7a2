"""The blocks whose words were not counted, as a table for users to look through."""

from dataclasses import replace

from topiccheck.checks.declare import Case, Table, declare
from topiccheck.checks.findings import Findings
from topiccheck.corpus.uncounted import block_table
from topiccheck.questions.where import rows_to_keep

BLOCKS = Table(
    "blocks",
    "kind texts words text",
    "The blocks that many texts repeat, and the quoted lines, whose words were not counted.",
    "with rows",
)


@declare("passages", tables=[BLOCKS], reads=["subset", "no_texts"])
def check(case: Case) -> Findings:
    """It quotes the texts, so it keeps to the rows that a question's --where keeps."""
    corpus, conditions = case.corpus, replace(case.options, where=case.options.subset)
    if corpus.uncounted is None:
        return Findings()
    kept = rows_to_keep(corpus.table, corpus.source, conditions, []) if conditions.where else None
    return Findings(blocks=block_table(corpus, kept))
