"""The name under which a TopicTransformer that version 0.1.0 pickled looks for its topics."""

from topiccheck.models.distributions import Distributions as Shares

__all__ = ["Shares"]
