from contextlib import ExitStack

import pandas as pd
from threadpoolctl import threadpool_info, threadpool_limits

import topiccheck as tc
from topiccheck.ensemble.blas import one_blas_thread

from support.generated import lda_corpus


def threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_the_threads_that_a_machine_gives_to_matrix_products_change_no_figure():
    texts, tables = lda_corpus(documents=1000, topics=20, words=600, length=150).texts(), []
    for count in 1, 3:
        with threadpool_limits(count, "blas"):
            tables.append(tc.audit(texts, topics=50, runs=4, iterations=20).topics)
    pd.testing.assert_frame_equal(*tables, check_exact=True)


def test_the_users_threads_come_back_only_when_the_last_of_two_jobs_ends():
    with threadpool_limits(3, "blas"), ExitStack() as first:
        before = threads()
        first.enter_context(one_blas_thread())
        with one_blas_thread():
            first.close()
            assert threads() <= {1}  # a Mac's own library has no threads to set
        assert threads() == before
