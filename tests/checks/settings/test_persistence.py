import numpy as np

from topiccheck.checks.settings.persistence import trace_lineages
from topiccheck.models.distributions import Distributions


def test_a_topic_persists_under_another_number_and_a_split_one_ends():
    fine = np.random.default_rng(0).dirichlet(np.full(9, 0.2), 2000)
    coarse = np.column_stack([fine[:, 0], fine[:, 1:5].sum(axis=1), fine[:, 5:].sum(axis=1)])
    first, second = trace_lineages([Distributions.from_matrix(coarse), Distributions.from_matrix(fine[:, ::-1])])
    assert list(first["lineage"]) == [0, 1, 2]
    assert list(second["lineage"]) == [3, 4, 5, 6, 7, 8, 9, 10, 0]
    assert list(second["parent"]) == [2, 2, 2, 2, 1, 1, 1, 1, 0]
