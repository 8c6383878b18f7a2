"""The answer to a question from the menus, in plain sentences that a paper can quote."""

import datetime
import math
import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from topiccheck.checks.findings import Findings
from topiccheck.checks.measures import Measure
from topiccheck.checks.trends.answers import Effect, compared_groups, effect_of, pair_rows, rows_of
from topiccheck.checks.trends.predictions import MAX_GAPS
from topiccheck.corpus.columns import plain
from topiccheck.questions.design import Design, DesignColumn
from topiccheck.questions.menus import AFTER, CHANGE, GAP, GROUPS, NUMBER, Inquiry
from topiccheck.questions.question import Question
from topiccheck.report.prose.wording import beside, is_known, percent, points, quoted

# A slope over time is given for the longest of these steps that fits into the dates three times. They are in years.
_STEPS = {"decade": 10, "year": 1, "month": 1 / 12, "day": 1 / 365.25, "hour": 1 / 8766}
_STRAIGHT = ("", "rises", "falls", "level", "unclear")  # directions of a curve that a straight line does not belie
_COMPARED = {"topic": "topics", "theme": "topics and themes", "subject": "subjects"}  # with a measure of each kind


@dataclass(frozen=True)
class Answer:
    inquiry: Inquiry  # with the pair of groups filled in
    measure: Measure
    question: Question  # with the inquiry's formula, and only the documents that it is about
    findings: Findings  # of that question

    @property
    def time(self) -> str:
        return self.question.time.name if self.question.time else ""

    @cached_property
    def effect(self) -> Effect:
        return effect_of(self.findings, self.measure["topic"], self.inquiry, self.time)

    @property
    def is_withheld(self) -> bool:
        """Whether there is no interval. The figure is then withheld too, since people would quote it all the same."""
        return math.isnan(self.effect.low)

    @property
    def is_clear(self) -> bool:
        """Whether it is beyond chance. Some of many pairs differ by luck, so the groups must differ as a whole too."""
        threshold = self.question.options.fdr_threshold
        return self.effect.excludes_zero and self.effect.fdr <= threshold and not self._joint_fdr > threshold

    @property
    def sentence(self) -> str:
        if self.is_withheld:
            return f"There is no figure for {self.name}: {self._why_withheld}"
        claims = {GROUPS: self._of_two, AFTER: self._of_two, CHANGE: self._slope, NUMBER: self._slope, GAP: self._gap}
        subset, allowing = self.findings.summary["options"]["subset"], self.inquiry.allowing
        openings = [f"in the texts with {quoted(subset)}"] if subset else []
        openings += [f"allowing for {quoted(allowing)}"] if allowing else []
        said = ", ".join([*openings, claims[self.inquiry.kind]()])
        return f"{said[0].upper()}{said[1:]}."

    @property
    def evidence(self) -> str:
        """The units behind the figure, as in "14 presidents". Of groups, only the two that are compared count."""
        design, column = self._tested(self.inquiry.column or self.time)
        inside = design.row >= 0
        if self.inquiry.kind in (GROUPS, GAP):
            pair = [column.labels.index(label) for label in (self.inquiry.group, self.inquiry.reference)]
            inside &= np.isin(column.codes[design.row], pair)
        return re.sub(r"^[\d,]+", f"{len(np.unique(design.unit.codes[inside])):,}", design.unit.in_words)

    @property
    def remarks(self) -> list[str]:
        """What a reader should know before quoting the sentence."""
        if self.is_withheld:
            return []
        remarks, kind, threshold = [], self.inquiry.kind, self.question.options.fdr_threshold
        if self.effect.excludes_zero and not self.is_clear:
            many = "pairs of groups" if self.effect.fdr <= threshold else _COMPARED[self.measure["kind"]]
            remarks.append(
                f"The interval leaves out zero, but the test allows for the number of {many} that were compared, and "
                f"among so many {many} a figure like this can arise by chance."
            )
        elif not self.is_clear:
            remarks.append("There may still be a real difference, and the interval says how large it could be.")
        if not math.isnan(self._joint_fdr):
            differ = "differ" if self._joint_fdr <= threshold else "are not shown to differ"
            count = len(compared_groups(self.findings, self.inquiry))
            remarks.append(f"Taken together, the {count} groups {differ} beyond chance.")
        if kind == CHANGE and not self.inquiry.allowing:
            remarks += self._beside_its_curve
        if kind in (GAP, AFTER) and self.measure["direction"] not in _STRAIGHT:
            remarks.append(f"Over all the dates its share {self.measure['direction']}, which this figure cannot show.")
        if kind == AFTER and self.is_clear:
            remarks.append("A gradual change gives such a difference too, so this does not show a break at that date.")
        if kind == GROUPS and self.time and self.time not in self.inquiry.allowing:
            remarks.append("The dates are not allowed for, and groups may differ only because their dates do.")
        return remarks

    @property
    def _beside_its_curve(self) -> list[str]:
        """The report tests change in another way, so say where that comes to another conclusion."""
        direction, kind = self.measure["direction"], self.measure["kind"]
        other = "its first and its last era" if kind == "subject" else "a smooth curve"
        if direction in ("rises", "falls") and not self.is_clear:
            found = f"finds that its share {direction}"
        elif direction in ("level", "unclear") and self.is_clear:
            found = "finds no clear change"
        else:
            return []
        return [
            f"The {kind}’s own page tests {other}, and not a straight line, and {found}. "
            "So the conclusion depends on the method, and a paper should give both."
        ]

    @property
    def validation(self) -> str:
        """Whether the measure itself can be trusted."""
        measure, kind = self.measure, self.measure["kind"]
        if measure.get("basis") == "model-labelled":
            return "This subject is model-labelled: no person’s codes have tested or corrected its figures."
        if kind == "subject":
            return "This subject was learned from coded passages, and its figures are corrected by a random sample."
        rated = {"sound": "is rated sound", "caution": "needs caution", "unreliable": "is rated unreliable"}
        reason = "" if measure["verdict"] == "sound" else measure["reason"].removesuffix(measure["next_step"])
        reading = measure["reading_sentence"] or "No coded sample has confirmed what it measures."
        aside = "It has been set aside." * bool(measure["set_aside"])
        early = "The runs had not settled, so it is provisional." * (self.findings.summary.get("converged") is False)
        close = "That is a close call." * bool(measure["verdict"] == "sound" and measure["close_call"])
        general = ""
        if measure["general"] and measure["reading"] != "confirmed":  # naming it does not make it a subject
            general = "Its words look more like rhetoric or procedure than like a subject."
        said = [f"This {kind} {rated[measure['verdict']]}.", reason.strip(), close, early, general, reading, aside]
        return " ".join(filter(None, said))

    @property
    def name(self) -> str:
        if self.measure["kind"] == "subject":
            return f"the subject “{self.measure['subject']}”"
        if self.measure["name"]:
            return f"the {self.measure['kind']} “{self.measure['name']}”"
        words = ", ".join(self.measure["title"].split())
        return f"topic {self.measure['topic']}" + (f" ({words})" if words else "")

    @property
    def _share(self) -> str:
        return f"the {'corrected ' * (self.measure['kind'] == 'subject')}share of {self.name}"

    @cached_property
    def _joint_fdr(self) -> float:
        """The false discovery rate of the test that the groups differ as a whole, or NaN for fewer than three."""
        if self.inquiry.kind != GROUPS or len(compared_groups(self.findings, self.inquiry)) < 3:
            return math.nan
        term = next(source[0] for source in self._tested(self.inquiry.column)[0].sources if source)
        tests = self.findings.joint_tests
        return float(tests["fdr"][(tests["topic"] == self.measure["topic"]) & (tests["term"] == term)].max())

    @property
    def _why_withheld(self) -> str:
        inquiry, groups = self.inquiry, compared_groups(self.findings, self.inquiry)
        of_a_topic = effect_of(self.findings, 0, inquiry, self.time)
        if self.measure["kind"] == "subject" and not math.isnan(of_a_topic.low):
            why = self.measure["learned"].get("why_not_corrected")
            lack = why if is_known(why) else "Too few of its passages are coded on each side, so code some more."
            return f"a subject’s figure must be corrected by a random sample. {lack}"
        if not math.isnan(of_a_topic.estimate):
            unit = self._tested(inquiry.column or self.time)[0].unit
            return (
                f"the evidence is {unit.in_words}, and a single one of them would decide it. "
                "It takes several on each side of the comparison."
            )
        if inquiry.kind in (GROUPS, GAP) and not {inquiry.group, inquiry.reference} <= {*groups}:
            return "this takes two groups that each have three or more independent texts, speakers or other sources."
        if inquiry.kind == GAP:
            return f"a gap needs two of the {MAX_GAPS} largest groups, with several texts each over the same years."
        return "the texts cannot tell these columns apart. Allow for fewer of them."

    @property
    def _in_points(self) -> str:
        effect, each = self.effect.times(self.step[0]), self.step[1]
        threshold = self.question.options.fdr_threshold
        rate = "under 0.001" if effect.fdr < 0.001 else beside(effect.fdr, 3, threshold)
        return (
            f"{points(effect.estimate)} percentage points{each} (95% interval {points(effect.low)} to "
            f"{points(effect.high)}, on the evidence of {self.evidence}; false discovery rate {rate})"
        )

    def _of_two(self) -> str:
        inquiry = self.inquiry
        if inquiry.kind == AFTER:
            sides = f"from {inquiry.date} on", "before then"
            shares = rows_of(self.findings.predictions, self.measure["topic"], self.time)["estimate"].tolist()[::-1]
        else:
            sides = f"for {self._group(inquiry.group)}", f"for {self._group(inquiry.reference)}"
            rows = rows_of(self.findings.predictions, self.measure["topic"], inquiry.column).set_index("value")
            shares = rows["estimate"].reindex([inquiry.group, inquiry.reference]).tolist()
        # A straight model can put a rare topic's share below zero, which would only puzzle.
        both = f": {percent(shares[0])} against {percent(shares[1])}," if np.min(shares) > 0 else ":"
        figure = f"{both} a difference of {self._in_points}"
        if self.is_clear:
            return (
                f"{self._share} is {'higher' if self.effect.estimate > 0 else 'lower'} {' than '.join(sides)}{figure}"
            )
        return f"there is no clear difference between {self._share} {' and '.join(sides)}{figure}"

    @cached_property
    def step(self) -> tuple[float, str]:
        """The step for which a slope is given, and its words. A difference has none."""
        if self.inquiry.kind not in (CHANGE, NUMBER):
            return 1, ""
        numbers = self._tested(self.inquiry.column or self.time)[1].numbers
        span, is_whole = np.ptp(numbers), (numbers % 1 == 0).all()
        if self._is_over_time:
            word = next((word for word, step in _STEPS.items() if 3 * step <= span or (is_whole and step == 1)), "hour")
            return _STEPS[word], f" per {word}"
        step = max(10.0 ** math.floor(math.log10(span / 3)), float(is_whole))
        return step, f" for each {step:,.12g} more"

    @property
    def _is_over_time(self) -> bool:
        return self.inquiry.kind == CHANGE and bool(self.question.dates and self.question.dates.calendar)

    def _slope(self) -> str:
        over = f"with “{self.inquiry.column or self.time}”"
        if self._is_over_time:
            over = "from {} to {}".format(*map(self._date, self._tested(self.time)[1].numbers[[0, -1]]))
        if self.inquiry.kind == CHANGE and self.measure["direction"] not in _STRAIGHT:
            over += f", though its curve {self.measure['direction']} along the way"
        figure = f"a straight line gives {self._in_points}"
        if self.is_clear:
            return f"{self._share} {'rises' if self.effect.estimate > 0 else 'falls'} overall {over}: {figure}"
        return f"{self._share} shows no clear overall rise or fall {over}: {figure}"

    def _gap(self) -> str:
        inquiry = self.inquiry
        rows, sign = pair_rows(self.findings.gaps, self.measure["topic"], inquiry)
        first, last = sign * rows["estimate"].iloc[[0, -1]]
        start, end = (self._date(float(value)) for value in rows["value"].iloc[[0, -1]])
        if not self.is_clear:
            how = "shows no clear change"
        elif first * last > 0:
            how = "widens" if abs(last) > abs(first) else "narrows"
        else:
            how = "shifts"
        ends = f" from {points(first)} points in {start} to {points(last)} in {end}," if is_known(first + last) else ""
        group, reference = self._group(inquiry.group), self._group(inquiry.reference)
        return (
            f"the gap between {group} and {reference} in {self._share} {how}: along straight lines, {group} minus "
            f"{reference} goes{ends or f' from {start} to {end} through'} a change of {self._in_points}"
        )

    def _group(self, label: str) -> str:
        """A bare number or a "yes" says nothing without the name of its column."""
        is_bare = re.fullmatch(r"[\W\d]*|.|yes|no|true|false|other", label, re.IGNORECASE)
        return f"“{self.inquiry.column} {label}”" if is_bare else f"“{label}”"

    def _date(self, year: float) -> str:
        """As precisely as the span of the dates needs."""
        span = np.ptp(self._tested(self.time)[1].numbers)
        if not (self.question.dates and self.question.dates.calendar):
            return f"{year:g}"
        if span >= 6 or year % 1 == 0 or not 1 <= year < 9999:
            return str(math.floor(year))
        start, end = (datetime.datetime(math.floor(year) + more, 1, 1) for more in (0, 1))
        return f"{start + (end - start) * (year % 1):{'%Y-%m' if span > 0.5 else '%Y-%m-%d'}}"

    def _tested(self, name: str) -> tuple[Design, DesignColumn]:
        """Return the design that tests this column, and the column as that design has it."""
        return next(
            (design, column)
            for design in self.question.designs
            for column in design.columns
            if column.name in design.tested and plain(column.name) == plain(name)
        )
