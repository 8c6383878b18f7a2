"""How much of a large corpus each sweep visits. The fit follows it, and the methods describe it."""

from typing import NamedTuple


class Stage(NamedTuple):
    sweeps: int
    share: float  # of the tokens
    stay: int  # sweeps before half of the sample is replaced


# A fit of 1,000 sweeps. A shorter fit leaves out the first sweeps, and a longer one stretches every stage.
STAGES = (Stage(660, 1 / 16, 10), Stage(160, 1 / 8, 10), Stage(80, 1 / 4, 20), Stage(40, 1 / 2, 20), Stage(60, 1, 60))
TOKENS_PER_TOPIC, ENOUGH = 3500, 1 / 4  # a sample has at least this many tokens per topic, or else this share of all
DENSITY = 2400  # a longer document gives every sample its share of its tokens

# Documents that are new to a sample are spread over too many topics, so the estimates of alpha come out too high, and
# the topics would stay blurred. From so many sweeps before the end of a fit of 1,000, only this part of alpha is used.
ALPHA_USED = (340, 0.75), (100, 0.25), (30, 1.0)

# A rare word's few tokens hold each other in whatever topic a small sample gave them. A higher beta sets them free.
LOOSENED = 100, 40  # beta is higher between these many sweeps before the end of a fit of 1,000
LOOSENING, LOOSENING_PER_TOKEN = 0.06, 0.1  # what is added to beta, and the most that all those additions come to
DOCUMENTS_PER_TOPIC = 50  # with fewer, neither prior is changed, since the small topics would die out
