"""Whether a topic errs differently between groups or periods, which would bend its differences and its curve."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import special

from topiccheck.checks.declare import Table
from topiccheck.checks.subjects.reading import TO_JUDGE, CodedMeasure
from topiccheck.checks.trends.chance import false_discovery_rates
from topiccheck.corpus.types import Variable

MIN_GROUP = 20  # coded passages
ERRORS = Table(
    "subject_errors",
    "subject variable group passages topic_share coded_share error p_value fdr differs",
    "How far each subject's topic is from the codes, in each group and era of the coded passages.",
    "with rows",
)


def compare_errors(
    measures: Mapping[int, CodedMeasure], variables: Sequence[Variable], threshold: float
) -> pd.DataFrame:
    """Test the measure of each subject against each variable. Return a row per subject, variable and group."""
    tests = []
    for subject, measure in measures.items():
        all_shares, _, coded, all_weights = measure.tested_on(subject)
        name, documents = (
            measure.codes.subjects[subject],
            measure.codes.documents[measure.codes.weights[:, subject] > 0],
        )
        for variable in variables if np.count_nonzero(coded) >= TO_JUDGE else ():
            groups, labels = _groups(variable, documents)
            if len(labels) > 1:
                inside = groups >= 0
                group, weights, shares = groups[inside], all_weights[inside], all_shares[inside]
                p_value, errors = same_errors(shares, coded[inside], weights, group)
                own = {"topic_share": shares, "coded_share": coded[inside], "error": errors}
                means = {
                    key: np.bincount(group, weights * one) / np.bincount(group, weights) for key, one in own.items()
                }
                keys = {"subject": name, "variable": variable.name, "group": labels, "passages": np.bincount(group)}
                tests.append(pd.DataFrame(keys | means | {"p_value": p_value}))
    if not tests:
        return ERRORS.of()
    rates = false_discovery_rates(np.array([test["p_value"][0] for test in tests]))
    judged = (test.assign(fdr=rate, differs=rate < threshold) for test, rate in zip(tests, rates, strict=True))
    return pd.concat(judged, ignore_index=True)


def same_errors(
    shares: np.ndarray, coded: np.ndarray, weights: np.ndarray, group: np.ndarray
) -> tuple[float, np.ndarray]:
    """Test whether passages with the same codes get the same shares in every group. Return the p-value and the errors.

    An error is the share less what its code predicts, so a topic that is half of its subject everywhere has none. The
    test is Mantel's: the groups' sums of errors, against their variance if the groups were shuffled among the passages
    that have the subject, and among those that lack it.
    """
    design, root = np.column_stack([np.ones(len(coded)), coded, coded > 0]), np.sqrt(weights)
    errors = shares - design @ np.linalg.lstsq(design * root[:, None], shares * root)[0]
    size = group.max() + 1
    sums, covariance = np.bincount(group, weights * errors), np.zeros((size, size))
    for stratum in (coded > 0, coded == 0):
        if stratum.sum() > 1:
            counts = np.bincount(group[stratum], minlength=size)
            covariance += (weights * errors)[stratum].var(ddof=1) * (
                np.diag(counts) - np.outer(counts, counts) / counts.sum()
            )
    if covariance.trace() < 1e-12:
        return 1.0, errors
    inverse = np.linalg.pinv(covariance, rtol=1e-9, hermitian=True)
    return float(special.chdtrc(size - 1, sums @ inverse @ sums)), errors


def uneven_sentence(rows: pd.DataFrame) -> str:
    """Return sentences on one subject's rows of ERRORS, or "" if its errors do not differ."""
    sentences = []
    for variable, own in rows[rows["differs"].astype(bool)].groupby("variable", sort=False):
        high, low = (own.loc[place] for place in (own["error"].idxmax(), own["error"].idxmin()))
        sentences.append(
            f'Its errors differ by "{variable}": passages with the same codes get {100 * (high.error - low.error):.1f} '
            f"points more of it in {high.group} than in {low.group}."
        )
    return (
        " ".join([*sentences, "That bends its differences, so use the subject's corrected ones."]) if sentences else ""
    )


def _groups(variable: Variable, documents: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Return each document's group, or -1 where too few of its group are coded, and the groups' labels."""
    codes, labels = variable.codes[documents], variable.labels
    kept = np.flatnonzero(np.bincount(codes + 1)[1:] >= MIN_GROUP)
    return np.where(np.isin(codes, kept), np.searchsorted(kept, codes), -1), [labels[group] for group in kept]
