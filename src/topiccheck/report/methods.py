"""A methods paragraph with this result's own settings, and the works that it cites."""

from typing import Any

from topiccheck.checks.findings import Findings
from topiccheck.checks.topics.verdicts import VERDICTS
from topiccheck.report.subjects import drift_variables, time_variable, variables
from topiccheck.report.timeline import period_name
from topiccheck.report.wording import counted, is_known, listed, number

# How each work is cited in the paragraph, and its entry.
_REFERENCES = {
    "Benjamini and Hochberg 1995": (
        "Benjamini, Y. and Hochberg, Y. (1995). Controlling the false discovery rate: a practical and powerful "
        "approach to multiple testing. Journal of the Royal Statistical Society, Series B 57(1), 289–300."
    ),
    "Blei, Ng and Jordan 2003": (
        "Blei, D. M., Ng, A. Y. and Jordan, M. I. (2003). Latent Dirichlet allocation. "
        "Journal of Machine Learning Research 3, 993–1022."
    ),
    "Canny 2004": (
        "Canny, J. (2004). GaP: a factor model for discrete data. "
        "ACM Conference on Information Retrieval (SIGIR), Sheffield."
    ),
    "de Waal and Barnard 2008": (
        "de Waal, A. and Barnard, E. (2008). Evaluating topic models with stability. Nineteenth Annual Symposium "
        "of the Pattern Recognition Association of South Africa, Cape Town, 79–84."
    ),
    "Kuhn 1955": (
        "Kuhn, H. (1955). The Hungarian method for the assignment problem. Naval Research Logistics Quarterly 2, 83–97."
    ),
    "Mimno and Blei 2010": (
        "Mimno, D. and Blei, D. (2010). Measuring confidence in temporal topic models with posterior predictive "
        "checks. NIPS Workshop on Computational Social Science and the Wisdom of Crowds."
    ),
}
_MODELS = {
    "lda": "latent Dirichlet allocation (Blei, Ng and Jordan 2003) by collapsed Gibbs sampling",
    "gap": "the Gamma-Poisson model (Canny 2004) by expectation-maximisation",
}


def methods_paragraph(findings: Findings) -> str:
    options = findings.summary["options"]
    parts = (_corpus, _model, _stability, _drift, _trends, _evaluation, _verdicts)
    return " ".join(sentence for part in parts for sentence in part(findings, options))


def references(findings: Findings) -> list[str]:
    paragraph = methods_paragraph(findings)
    return [entry for citation, entry in _REFERENCES.items() if citation in paragraph]


def _corpus(findings: Findings, options: dict[str, Any]) -> list[str]:
    summary = findings.summary
    size = counted(summary["documents"], "document")
    if summary["tokens"]:
        size += f" ({counted(summary['tokens'], 'token')} of {counted(summary['vocabulary'], 'distinct word')})"
    sentences = [f"We analysed {size} with topiccheck {summary['versions']['topiccheck']}."]
    if options["split"]:
        parts = "paragraphs" if options["split"] == "paragraph" else f"parts of about {options['split']} words"
        sentences.append(f"The documents were the {parts} of the original texts.")
    if summary["reported"] != "given" and (removed := _removed_words(findings, options)):
        sentences.append(f"We removed {listed(removed)}.")
    if summary["documents_dropped"]:
        sentences.append(f"We left out {counted(summary['documents_dropped'], 'document')} with too few usable words.")
    return sentences


def _removed_words(findings: Findings, options: dict[str, Any]) -> list[str]:
    removed = []
    if options["stopwords"] is None:
        if findings.excerpts["text"].map(is_known).any():  # a corpus of counts keeps its stop words
            removed.append(f"topiccheck’s stop words for the language {_quoted([options['language']])}")
    elif str(options["stopwords"]).strip().lower() not in ("none", "false"):
        removed.append("our own list of stop words")
    if options["cleanup"]:
        removed.append("words that fail the clean-up rules of de Waal and Barnard 2008")
    if (options["min_count"] or 1) > 1:
        removed.append(f"words seen fewer than {options['min_count']} times")
    if findings.summary["vocabulary"] == options["max_vocabulary"]:
        removed.append(f"all but the {options['max_vocabulary']:,} most frequent words")
    return removed


def _model(findings: Findings, options: dict[str, Any]) -> list[str]:
    summary = findings.summary
    topics = counted(summary["topics"], "topic")
    if summary["reported"] == "given":
        sentences = [f"The model had {topics} and was fitted beforehand (read from: {summary['source']})."]
        if fitted := findings.traces["run"].nunique():
            sentences.append(f"For comparison we made {_runs(fitted, options)}.")
        return sentences
    sentences = [f"With {topics}, we made {_runs(summary['runs'], options)}."]
    priors = f"alpha = {options['alpha']:.3g} for each topic and beta = {options['beta']:.3g}"
    if options["model"] == "lda" and 0 < options["optimize_every"] <= options["iterations"]:
        every = counted(options["optimize_every"], "iteration")
        sentences.append(f"The priors began at {priors}, and after a burn-in were re-estimated every {every}.")
    else:
        shape = " (the gamma prior’s shape is 1 + alpha)" if options["model"] == "gap" else ""
        sentences.append(f"The priors were fixed at {priors}{shape}.")
    if summary["reported"] == "consensus":
        sentences.append("We report the consensus of the runs: their average, once their topics are aligned.")
    return sentences


def _runs(count: int, options: dict[str, Any]) -> str:
    model = _MODELS.get(options["model"], options["model"])
    length = ("at most " if options["model"] == "gap" else "") + counted(options["iterations"], "iteration")
    return f"{counted(count, 'run')} of {model}, {'each ' if count > 1 else ''}of {length} (seed {options['seed']})"


def _stability(findings: Findings, options: dict[str, Any]) -> list[str]:
    summary = findings.summary
    sentences = ["The fit was still improving when the runs ended."] if summary.get("converged") is False else []
    if summary["stability"] is None:
        return [*sentences, "With a single run, the stability of the topics was not measured."]
    others = counted(summary["runs"] - 1, "other run")
    pairs = f"the model and its {others}" if summary["reported"] == "given" else "all pairs of runs"
    return [
        *sentences,
        "To measure stability (de Waal and Barnard 2008), we matched topics between runs by the Hungarian method "
        f"(Kuhn 1955) and correlated their shares over the documents. The mean correlation, over {pairs}, was "
        f"{number(summary['stability'])}. A topic counted as stable where its own mean correlation between runs "
        f"reached {options['stable_threshold']:g}, and as unstable below {options['shaky_threshold']:g}.",
    ]


def _drift(findings: Findings, options: dict[str, Any]) -> list[str]:
    tested = drift_variables(findings)
    if not tested:
        return []
    time = time_variable(findings)
    parts = ["four eras of about equal size"] if time in tested else []
    if groupings := [name for name in tested if name != time]:
        parts.append(f"the groups of {_quoted(groupings)}")
    units = f"whole units of {_quoted([options['unit']])}" if options["unit"] else "whole source documents or dates"
    return [
        f"We tested whether each topic’s words depend on {_quoted(tested)} with a posterior predictive check of "
        f"mutual information (Mimno and Blei 2010), with {options['replications']:,} "
        f"replications. Because that check takes no account of words that cluster within documents, we graded topics "
        f"by the excess of the mutual information between their words and {' or '.join(parts)}, over its mean when "
        f"{units} were permuted. A topic drifted at an excess of {options['drift_threshold']:g} nats, and strongly at "
        f"{options['strong_threshold']:g}, with the false discovery rate held to {options['fdr_threshold']:g} "
        "(Benjamini and Hochberg 1995)."
    ]


def _trends(findings: Findings, options: dict[str, Any]) -> list[str]:
    if not variables(findings):
        return []
    time = time_variable(findings)
    period = "group" if time is None else period_name(findings, time)
    share = "share of the tokens" if findings.summary["tokens"] else "mean share of the documents"
    spread = "both between texts and between runs" if findings.summary["runs"] > 1 else "between texts"
    return [f"We give each topic’s {share} in each {period}, with 95% intervals for the variation {spread}."]


def _evaluation(findings: Findings, options: dict[str, Any]) -> list[str]:
    summary, sentences = findings.summary, []
    if summary.get("perplexity") is not None:
        sentences.append(
            f"On {counted(summary['documents_holdout'], 'further document')} held out of the fit, perplexity by "
            f"document completion was {number(summary['perplexity'], 0)}."
        )
    if summary.get("label_correlation") is not None:
        sentences.append(
            f"Topics matched to the known labels in {_quoted([options['label']])} had a mean correlation of "
            f"{number(summary['label_correlation'])} with them."
        )
    return sentences


def _verdicts(findings: Findings, options: dict[str, Any]) -> list[str]:
    sound, caution, unreliable = (int((findings.topics["verdict"] == verdict).sum()) for verdict in VERDICTS)
    others = f"{caution:,} in need of caution and {unreliable:,} unreliable"
    rule = "A topic was sound if it was stable, and unreliable if it was unstable."
    if time_variable(findings) is not None:
        rule = (
            "A topic was sound if it was stable, kept its words over time and did not hand over to or from a topic "
            "of similar vocabulary. It was unreliable if it was unstable or drifted strongly."
        )
    return [rule, f"These checks rated {counted(sound, 'topic')} sound, {others}."]


def _quoted(names: list[str]) -> str:
    return listed(f"“{name}”" for name in names)
