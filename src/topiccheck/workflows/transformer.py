"""The consensus model as a scikit-learn transformer."""

import warnings
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from topiccheck import limits
from topiccheck.build import corpus_from_tokens
from topiccheck.checks.topics.stability import check_stability
from topiccheck.corpus.read.counts import matrix_tokens
from topiccheck.corpus.types import Tokens
from topiccheck.ensemble.capacity import require_memory
from topiccheck.ensemble.consensus import topics_alone
from topiccheck.ensemble.fit import fit_ensemble, settings_of
from topiccheck.ensemble.workers import open_workers
from topiccheck.errors import InputError
from topiccheck.models.family import infer
from topiccheck.options import ITERATIONS, Options
from topiccheck.stages import Stages
from topiccheck.store.migrations import transformer_state


class TopicTransformer(TransformerMixin, BaseEstimator):
    """Turns counts of words, as from CountVectorizer, into shares of the consensus topics of many runs.

    The parameters are the options of audit. After fit:
    components_: float64 [topic, word], each topic's probabilities. Topics go from the largest down.
    stability_: float64 [topic], as in topics.csv. NaN with one run.
    """

    def __init__(
        self,
        topics: int = 10,
        *,
        model: str = Options.model,
        runs: int = Options.runs,
        iterations: int = ITERATIONS,
        alpha: float | None = None,
        beta: float | None = None,
        optimize_every: int = Options.optimize_every,
        exact: bool = Options.exact,
        seed: int = Options.seed,
        jobs: int | None = None,
    ) -> None:
        self.topics = topics
        self.model = model
        self.runs = runs
        self.iterations = iterations
        self.alpha = alpha
        self.beta = beta
        self.optimize_every = optimize_every
        self.exact = exact
        self.seed = seed
        self.jobs = jobs

    def fit(self, X: Any, y: Any = None) -> "TopicTransformer":
        options = Options().updated(self.get_params())
        settings = settings_of(options)
        tokens = self._tokens(X, reset=True)
        corpus = corpus_from_tokens(tokens, [], None, tokens.n_documents, options)
        with open_workers(options) as workers:
            require_memory(corpus, settings, workers)
            ensemble, pairs = fit_ensemble(corpus.tokens, settings, workers, Stages(None))
        model = ensemble.reported
        assert model.topic_word is not None
        self._run = topics_alone(model)
        self._seed = options.seed
        self.components_ = model.topic_word.dense()
        self.stability_ = check_stability(ensemble, pairs).topics["stability"].to_numpy(float)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """float64 [document, topic]. A row depends on its own counts alone. An empty one gets the prior's shares."""
        check_is_fitted(self)
        shares = infer(self._run, self._tokens(X, reset=False), self._seed).doc_topic.dense()
        return shares / shares.sum(axis=1, keepdims=True)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        OneToOneFeatureMixin.get_feature_names_out(self, input_features)  # checks that they are those of fit
        return np.array([f"topic_{topic}" for topic in range(len(self.components_))], object)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(transformer_state(state))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        return tags

    def _tokens(self, X: Any, reset: bool) -> Tokens:
        X = validate_data(self, X, accept_sparse="csr", reset=reset)
        check_non_negative(X, type(self).__name__)
        counts = sparse.csr_array(X)
        if counts.dtype.kind == "f" and (counts.data % 1).any():
            text = "Topic models need counts of words, not weights such as tf-idf. Fractions were rounded up."
            warnings.warn(text, stacklevel=3)
            counts = counts.ceil()
        tokens = matrix_tokens(counts)
        if tokens.lengths.max() > limits.MAX_DOCUMENT_TOKENS:
            raise InputError(f"A document has more than {limits.MAX_DOCUMENT_TOKENS:,} tokens, the limit. Cut it up.")
        return tokens
