"""Every document's shares of the coded subjects, and the same for new texts."""

from collections.abc import Collection
from dataclasses import fields

import numpy as np
import pandas as pd

from topiccheck.checks.declare import Case, Need, Table, declare
from topiccheck.checks.findings import Findings
from topiccheck.checks.subjects.codes import MIN_CODED, Codes, read_codes
from topiccheck.checks.subjects.correction import Evidence
from topiccheck.checks.subjects.features import Features, describe, survey
from topiccheck.checks.subjects.learner import Model, learn
from topiccheck.corpus.types import Corpus
from topiccheck.models.distributions import Distributions

CODED = Need(lambda case: any(case.coding.codes.values()))
DOCUMENTS = Table("subject_documents", "id", "Each document's learned shares of the coded subjects.", "with rows")


@declare("subjects", "Learning the subjects", needs=[CODED], tables=[DOCUMENTS], reads=["coding", "embeddings"])
def check(case: Case) -> Findings:
    corpus, seed = case.corpus, case.options.seed
    codes = read_codes(case.coding, corpus)
    if len(codes.documents) < MIN_CODED or not codes.subjects:
        return Findings()
    features = describe(corpus, case.ensemble.reported.doc_topic, case.embeddings.get(case.options.embeddings))
    learned = learn(features, survey(features, case.ensemble, corpus.weights, seed), codes, corpus.weights, seed)
    table = with_shares(corpus.table[["id"]], corpus.rows, learned.shares, codes.subjects)
    arrays = vars(learned.model) | {"idf": features.idf, "unseen": learned.unseen[:, :-1]}
    summary = {"subjects": {"names": codes.subjects, "embeddings": case.options.embeddings}}
    return Findings({DOCUMENTS.name: table}, {f"subjects/{name}": one for name, one in arrays.items()}, summary)


def learned_names(findings: Findings) -> list[str]:
    """[subject]. There are none until enough is coded."""
    return list(findings.summary.get("subjects", {}).get("names", ()))


def learned_shares(findings: Findings, corpus: Corpus) -> np.ndarray:
    """float64 [document, subject], also for a corpus that a question has narrowed."""
    return findings.tables[DOCUMENTS.name].iloc[corpus.rows, 1:].to_numpy(float)


def evidence_of(findings: Findings, codes: Codes) -> Evidence:
    drawn = codes.drawn
    return Evidence(findings.arrays["subjects/unseen"], codes.chances, codes.documents[drawn], codes.shares[drawn, :-1])


def with_subjects(
    table: pd.DataFrame, findings: Findings, corpus: Corpus, doc_topic: Distributions, embeddings: np.ndarray | None
) -> pd.DataFrame:
    """The table of a corpus of new texts, with what the stored learner makes of them."""
    model = Model(*(findings.arrays[f"subjects/{part.name}"] for part in fields(Model)))
    features = Features(corpus.tokens, doc_topic, embeddings, findings.arrays["subjects/idf"])
    blocks = [np.empty((0, len(model.base))), *(model.shares(features.of(block)) for block in features.blocks())]
    return with_shares(table, corpus.rows, np.vstack(blocks), learned_names(findings))


def with_shares(table: pd.DataFrame, rows: np.ndarray, shares: np.ndarray, names: list[str]) -> pd.DataFrame:
    """With a column for each subject, from shares[document, subject + 1]. It is empty where a row is not modelled."""
    values = np.full((len(table), len(names)), np.nan, np.float32)
    values[rows] = shares[:, :-1]
    columns = [_column(name, table.columns) for name in names]
    return pd.concat([table.reset_index(drop=True), pd.DataFrame(values, columns=columns)], axis=1)


def _column(name: str, taken: Collection[str]) -> str:
    return f"{name} (learned)" if name in taken else name
