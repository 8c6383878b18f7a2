"""The effects of topics' parts. Nothing shows their predictions or joint tests, which take most of the time."""

from dataclasses import replace
from functools import partial

from topiccheck.checks.trends import effects

check = replace(effects.check, run=partial(effects.check_effects, wanted=[effects.EFFECTS]), tables=[effects.EFFECTS])
