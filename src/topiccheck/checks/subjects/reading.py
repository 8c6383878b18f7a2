"""Whether a topic or theme measures a subject, as far as the coded passages show."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from topiccheck.checks.subjects.codes import MIN_CODED, Codes
from topiccheck.corpus.columns import counted

CONFIRMED, NOT_CONFIRMED, NOT_ENOUGH = "confirmed", "not confirmed", "not enough"
PRESENT = 0.25  # a passage belongs to its largest topic, and to any other with this share
MIN_PASSAGES = 5  # of a subject, for a correlation, and of a topic, to say what it is about
TO_JUDGE = 10  # passages of a topic, with which its figures count against it even if their intervals are wide
PRECISE, SURELY_PRECISE = 0.7, 0.6  # the least precision, and the least lower end of its interval
FOLLOWS = 0.5  # the least correlation
RIVAL = 0.15  # a topic joins two subjects if this part of its passages has another subject, and lacks the named one
Z = special.ndtri(0.975)


@dataclass(frozen=True)
class Interval:
    """With its 95% interval."""

    value: float = np.nan
    low: float = np.nan
    high: float = np.nan


@dataclass(frozen=True)
class CodedMeasure:
    """A topic or theme in the coded passages."""

    shares: np.ndarray  # [coded]
    holds: np.ndarray  # bool [coded]: the passage belongs to it
    codes: Codes
    weights: np.ndarray  # [coded]

    @classmethod
    def of(cls, doc_topic: np.ndarray, members: list[int], codes: Codes, weights: np.ndarray) -> "CodedMeasure":
        """doc_topic is [coded, topic], and the measure is the sum of its `members`."""
        shares = doc_topic[:, members].sum(axis=1)
        return cls(shares, (shares > 0) & (shares >= doc_topic.max(axis=1).clip(max=PRESENT)), codes, weights)

    def figures(self, subject: int) -> dict[str, Interval]:
        ticked, enough = self.codes.ticked[:, subject], len(self.shares) >= MIN_CODED
        figures = {
            "correlation": correlation(self.shares, self.codes.shares[:, subject], self.weights),
            "precision": proportion(ticked, self.weights * self.holds),
            "recall": proportion(self.holds, self.weights * ticked),
        }
        return figures if enough else dict.fromkeys(figures, Interval())

    def judge(self, name: str, subject: int | None) -> tuple[str, str]:
        """The reading and its reason. `subject` is the coded one that has this name, if any."""
        count = int(self.holds.sum())
        if len(self.shares) < MIN_CODED:
            return NOT_ENOUGH if name else "", f"A test needs {MIN_CODED} coded passages, and has {len(self.shares)}."
        if subject is not None:
            return self._judge_named(name, subject, count)
        parts = self._parts(np.ones(len(self.shares)))
        known = [place for place in np.argsort(-parts, kind="stable")[:2] if parts[place] >= RIVAL]
        listed = " and ".join(f'{parts[place]:.0%} are about "{self.codes.subjects[place]}"' for place in known)
        about = f"Of its {count} coded passages, {listed}." if known and count >= MIN_PASSAGES else ""
        if not name:
            return "", about
        unused = f'No passage was coded as "{name}".'
        if about and parts.max() >= 0.5:
            return NOT_CONFIRMED, f"{unused} {about} If that is what you mean, give it that name."
        return NOT_ENOUGH, f"{unused} {about}".strip()

    def _judge_named(self, name: str, subject: int, count: int) -> tuple[str, str]:
        more = "Code more, in a sample that --topic aims at it."
        if count == 0:
            return NOT_ENOUGH, f"None of the coded passages belongs to it. {more}"
        follows, precision, recall = self.figures(subject).values()
        others = self._parts(1 - self.codes.ticked[:, subject]) * (np.arange(len(self.codes.subjects)) != subject)
        rival, joins = f'"{self.codes.subjects[others.argmax()]}"', others.max() >= RIVAL
        found = f'Of its {counted(count, "coded passage")}, {precision.value:.0%} are about "{name}"'
        if precision.value >= PRECISE and precision.low >= SURELY_PRECISE and follows.value >= FOLLOWS and not joins:
            return CONFIRMED, f"{found}, and it finds {recall.value:.0%} of that subject's passages."
        plenty = effective_size(self.weights * self.holds) >= TO_JUDGE
        if precision.high < PRECISE or (plenty and (precision.value < PRECISE or joins)):
            if not joins:
                return NOT_CONFIRMED, f"{found}, and {PRECISE:.0%} are needed. Use the learned subject instead."
            remedy = "Divide it, or name it for both." if precision.value >= RIVAL else "Give it another name."
            return NOT_CONFIRMED, f"{found}, and {others.max():.0%} are about {rival} instead. {remedy}"
        if follows.high < FOLLOWS or (plenty and follows.value < FOLLOWS):
            if precision.value < PRECISE:
                return NOT_CONFIRMED, f"{found}, and its shares do not follow the codes. Give it another name."
            return NOT_CONFIRMED, (
                f"{found}, but it finds only {recall.value:.0%} of that subject's passages, and its correlation with "
                f"the codes is under {FOLLOWS}. Give it a narrower name, or add it to others in a theme."
            )
        return NOT_ENOUGH, f"{found}, which is too few passages to tell. {more}"

    def _parts(self, counts: np.ndarray) -> np.ndarray:
        """[subject]: the part of this measure's passages that have it, where each passage counts[coded]."""
        own = self.weights * self.holds
        return (own * counts) @ self.codes.ticked[:, :-1] / max(own.sum(), 1e-300)


def effective_size(weights: np.ndarray) -> float:
    """Kish's: the number of equal weights that would be as precise."""
    return float(weights.sum() ** 2 / max(weights @ weights, 1e-300))


def proportion(values: np.ndarray, weights: np.ndarray) -> Interval:
    """The weighted mean of values from 0 to 1, with Wilson's interval."""
    if not weights.any():
        return Interval()
    mean, size = float(np.clip(weights @ values / weights.sum(), 0, 1)), effective_size(weights)
    middle, reach = mean + Z**2 / size / 2, Z * np.sqrt(mean * (1 - mean) / size + (Z / size / 2) ** 2)
    return Interval(mean, *np.clip(np.array([middle - reach, middle + reach]) / (1 + Z**2 / size), 0, 1))


def correlation(shares: np.ndarray, coded: np.ndarray, weights: np.ndarray) -> Interval:
    """Pearson's, weighted. Few passages have any one subject, so its interval is a jackknife's, on Fisher's scale."""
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
