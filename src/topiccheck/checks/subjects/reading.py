"""Whether a topic or theme measures a subject, as far as the coded passages show."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from topiccheck.checks.subjects.codes import AVERAGED, MIN_CODED, Codes, as_count, gaps_advice
from topiccheck.corpus.columns import counted

CONFIRMED, NOT_CONFIRMED, NOT_ENOUGH = "confirmed", "not confirmed", "not enough"
PRESENT = 0.25  # a passage belongs to its largest topic, and to any other with this share
MIN_PASSAGES = 5  # of a subject, for a correlation, and of a topic, to say what it is about
TO_JUDGE = 10  # with this many coded passages of a topic, poor figures refute it even if their intervals are wide
PRECISE, SURELY_PRECISE = 0.7, 0.6  # the least precision, and the least lower end of its interval
FOLLOWS = 0.5  # the least correlation
RIVAL = 0.15  # a topic joins two subjects if this part of its passages has another subject, and lacks the named one
AIMED_YIELD = 4  # in a draw that is aimed at a topic, about this many times its share of the passages belong to it
MOST_NEEDED = 300  # passages, in one further draw
Z = special.ndtri(0.975)


@dataclass(frozen=True)
class Interval:
    """A value with its 95% interval."""

    value: float = np.nan
    low: float = np.nan
    high: float = np.nan


class Tested(NamedTuple):
    outcome: str  # or "" for a topic without a name
    reason: str
    needed: int = 0  # about how many more passages, in a draw that is aimed at it, would settle it


@dataclass(frozen=True)
class CodedMeasure:
    """A topic or theme in the coded passages."""

    shares: np.ndarray  # [coded]
    holds: np.ndarray  # bool [coded]: the passage belongs to it
    codes: Codes

    @classmethod
    def of(cls, doc_topic: np.ndarray, members: list[int], codes: Codes) -> "CodedMeasure":
        """Return the measure that is the sum of these `members` of doc_topic[coded, topic]."""
        shares = doc_topic[:, members].sum(axis=1)
        return cls(shares, (shares > 0) & (shares >= doc_topic.max(axis=1).clip(max=PRESENT)), codes)

    def tested_on(self, subject: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Return its shares, `holds`, the codes and the weights, in the passages that test it for this subject."""
        tested = self.codes.weights[:, subject] > 0
        ticked, weights = self.codes.ticked[tested, subject], self.codes.weights[tested, subject]
        return self.shares[tested], self.holds[tested], ticked, weights

    def counts(self, subject: int) -> tuple[float, float, float]:
        """Return how many tested passages both belong to it and have the subject, only belong, and only have it.

        Precision and recall are ratios of these, unless the passages are weighted.
        """
        _, holds, ticked, _ = self.tested_on(subject)
        return ticked[holds].sum(), (1 - ticked[holds]).sum(), ticked[~holds].sum()

    def is_weighted(self, subject: int) -> bool:
        """Return whether the passages' weights make its precision or recall other than the ratios of its counts."""
        (both, extra, missed), figures = self.counts(subject), self.figures(subject)
        totals = {"precision": both + extra, "recall": both + missed}
        return any(total and abs(figures[name].value - both / total) > 1e-4 for name, total in totals.items())

    def figures(self, subject: int) -> dict[str, Interval]:
        shares, holds, ticked, weights = self.tested_on(subject)
        figures = {
            "correlation": correlation(shares, ticked, weights),
            "precision": proportion(ticked, weights * holds),
            "recall": proportion(holds, weights * ticked),
        }
        return figures if len(shares) >= MIN_CODED else dict.fromkeys(figures, Interval())

    def judge(self, name: str, subject: int | None, was_asked: bool = True) -> Tested:
        """Test the measure's name against the codes. `subject` is the coded subject of that name, if there is one.

        If there is none, `was_asked` says whether any coder had that name to choose.
        """
        tested = self._judge(name, subject, was_asked)
        if subject is None or np.isnan(self.figures(subject)["precision"].value):
            return tested
        is_whole = all(count.is_integer() for count in self.counts(subject))
        return tested if is_whole else tested._replace(reason=f"{tested.reason} {AVERAGED}")

    def _judge(self, name: str, subject: int | None, was_asked: bool) -> Tested:
        weights = self.codes.weights if subject is None else self.codes.weights[:, [subject]]
        tested = weights.any(axis=1) if weights.size else np.ones(len(weights), bool)
        if tested.sum() < MIN_CODED:
            outcome, gaps = NOT_ENOUGH if name else "", self.codes.sample.gaps
            if gaps:
                cause = "The codes have gaps, so they may show only what a coder picked out."
                return Tested(outcome, f"{cause} {gaps_advice(gaps)}", self._needed(0))
            return Tested(outcome, f"A test needs {MIN_CODED} coded passages, and has {tested.sum()}.", self._needed(0))
        if subject is not None:
            return self._judge_named(name, subject)
        parts, count = self._parts(np.ones(len(self.shares))), int((self.holds & tested).sum())
        known = [place for place in np.argsort(-parts, kind="stable")[:2] if parts[place] >= RIVAL]
        listed = " and ".join(self._are_about(place, parts[place], count) for place in known)
        about = f"Of its {count} coded passages, {listed}." if known and count >= MIN_PASSAGES else ""
        if not name:
            return Tested("", about)
        unused = f'No passage was coded as "{name}".' if was_asked else f'No coder was asked about "{name}".'
        if about and parts.max() >= 0.5:
            remedy = "If that is what you mean, give it that name. Renaming the subject then renames both."
            if was_asked:
                return Tested(NOT_CONFIRMED, f"{unused} {about} {remedy}")
            about += f" {remedy}"
        return Tested(NOT_ENOUGH, f"{unused} {about}".strip(), self._needed(0))

    def _judge_named(self, name: str, subject: int) -> Tested:
        more, (_, holds, _, weights) = "Code more, in a sample that --topic aims at it.", self.tested_on(subject)
        if not holds.any():
            return Tested(NOT_ENOUGH, f"None of the coded passages belongs to it. {more}", self._needed(0))
        follows, precision, recall = self.figures(subject).values()
        others = self._parts(1 - self.codes.ticked[:, subject]) * (np.arange(len(self.codes.subjects)) != subject)
        rival, joins = f'"{self.codes.subjects[others.argmax()]}"', others.max() >= RIVAL
        count = int(holds.sum())
        found = f"Of its {counted(count, 'coded passage')}, {self._are_about(subject, precision.value, count)}"
        if precision.value >= PRECISE and precision.low >= SURELY_PRECISE and follows.value >= FOLLOWS and not joins:
            return Tested(CONFIRMED, f"{found}, and it finds {recall.value:.0%} of that subject's passages.")
        size = effective_size(weights * holds)
        if precision.high < PRECISE or (size >= TO_JUDGE and (precision.value < PRECISE or joins)):
            if not joins:
                return Tested(NOT_CONFIRMED, f"{found}, and {PRECISE:.0%} is needed. Use the coded subject instead.")
            remedy = "Divide it, or name it for both." if precision.value >= RIVAL else "Give it another name."
            return Tested(NOT_CONFIRMED, f"{found}, and {others.max():.0%} are about {rival} instead. {remedy}")
        if follows.high < FOLLOWS or (size >= TO_JUDGE and follows.value < FOLLOWS):
            if precision.value < PRECISE:
                return Tested(NOT_CONFIRMED, f"{found}, and its shares do not follow the codes. Give it another name.")
            reason = (
                f"{found}, but it finds only {recall.value:.0%} of that subject's passages, and its correlation with "
                f"the codes is under {FOLLOWS}. Give it a narrower name, or add it to others in a theme."
            )
            return Tested(NOT_CONFIRMED, reason)
        return Tested(
            NOT_ENOUGH, f"{found}, which is too few passages to tell. {more}", self._needed(size, precision.value)
        )

    def _are_about(self, subject: int, part: float, count: int) -> str:
        """Say how many of its `count` passages have the subject, and which `part` that is once they are weighted."""
        both, extra, _ = self.counts(subject)
        weighted = "" if f"{both / (both + extra):.0%}" == f"{part:.0%}" else ", weighted by their chances in the draw"
        verb = "is" if both == 1 else "are"
        asked = "" if round(both + extra) == count else f" of the {both + extra:,.0f} asked"
        return f'{as_count(both)}{asked} {verb} about "{self.codes.subjects[subject]}" ({part:.0%}{weighted})'

    def _needed(self, size: float, precision: float = 0.8) -> int:
        """Estimate how many aimed passages would lift Wilson's interval over its bar, after `size` coded ones."""
        likely = (max(precision, PRECISE) * size + 0.8 * TO_JUDGE) / (size + TO_JUDGE)
        wanted = Z**2 * SURELY_PRECISE * (1 - SURELY_PRECISE) / (likely - SURELY_PRECISE) ** 2
        passages = (wanted - size) / np.clip(AIMED_YIELD * self.shares.mean(), 0.01, 0.6)
        return int(np.clip(10 * np.ceil(passages / 10), MIN_CODED, MOST_NEEDED))

    def _parts(self, counts: np.ndarray) -> np.ndarray:
        """Return the share of this measure's passages that have each subject.

        A yes is multiplied by its passage's counts[coded], and a passage with NaN there is left out.
        """
        weights = self.codes.weights * ~np.isnan(counts)[:, None]
        own = weights * self.holds[:, None] * (np.count_nonzero(weights, axis=0) >= MIN_CODED)
        return np.nansum(own * counts[:, None] * self.codes.ticked, axis=0) / np.maximum(own.sum(axis=0), 1e-300)


def effective_size(weights: np.ndarray) -> float:
    """Return Kish's effective size: the number of equal weights that would be as precise."""
    return float(weights.sum() ** 2 / max(weights @ weights, 1e-300))


def proportion(values: np.ndarray, weights: np.ndarray) -> Interval:
    """Return the weighted mean of values from 0 to 1, with Wilson's interval."""
    if not weights.any():
        return Interval()
    mean, size = float(np.clip(weights @ values / weights.sum(), 0, 1)), effective_size(weights)
    middle, reach = mean + Z**2 / size / 2, Z * np.sqrt(mean * (1 - mean) / size + (Z / size / 2) ** 2)
    return Interval(mean, *np.clip(np.array([middle - reach, middle + reach]) / (1 + Z**2 / size), 0, 1))


def correlation(shares: np.ndarray, coded: np.ndarray, weights: np.ndarray) -> Interval:
    """Return Pearson's weighted correlation. A subject is rare, so the interval is a jackknife's, on Fisher's scale."""
    fewer = min(np.count_nonzero(coded), np.count_nonzero(coded < 1))
    if fewer < MIN_PASSAGES:
        return Interval()
    x, y = (values - weights @ values / weights.sum() for values in (shares, coded))
    terms = weights * np.array([np.ones(len(x)), x, y, x * x, y * y, x * y])
    # The sums over all passages, and then without each in turn.
    total, of_x, of_y, xx, yy, xy = terms.sum(axis=1, keepdims=True) - np.pad(terms, ((0, 0), (1, 0)))
    spread = np.sqrt(np.maximum(xx - of_x**2 / total, 0) * np.maximum(yy - of_y**2 / total, 0))
    if spread[0] < 1e-9:
        return Interval()
    found = np.clip((xy - of_x * of_y / total) / np.maximum(spread, 1e-9), -1, 1)
    fisher = np.arctanh(found * (1 - 1e-9))
    reach = special.stdtrit(fewer - 1, 0.975) * np.sqrt((len(x) - 1) * fisher[1:].var())
    low, high = np.tanh([fisher[0] - reach, fisher[0] + reach])
    return Interval(float(found[0]), min(low, found[0]), max(high, found[0]))
