"""The appendix to a methods paragraph: all that a reader needs to repeat the study, with each threshold as a number.

Some checks write their own statement of method, next to their constants. Those statements are read from the summary.
"""

from collections.abc import Callable, Mapping
from typing import Any

from topiccheck.checks.findings import Findings
from topiccheck.checks.measures import members
from topiccheck.checks.study import Study
from topiccheck.checks.topics import continuity, grades, reproducibility
from topiccheck.checks.topics.convergence import limit_for
from topiccheck.corpus import copies
from topiccheck.corpus.columns import counted
from topiccheck.corpus.text.description import describe
from topiccheck.corpus.text.split import describe_split
from topiccheck.models.schedule import DOCUMENTS_PER_TOPIC, STAGES
from topiccheck.options import ITERATIONS, is_split
from topiccheck.report.charts.timeline import curve_timeline
from topiccheck.report.prose.advice import without_orders
from topiccheck.report.prose.reader import reader_in_full
from topiccheck.report.prose.references import Section, section
from topiccheck.report.prose.validation import validation_sentences
from topiccheck.report.prose.wording import listed, number, percent, quoted
from topiccheck.report.variables import drift_variables, groupings, time_variable

MODELS = {
    "lda": "latent Dirichlet allocation (Blei, Ng and Jordan 2003) by collapsed Gibbs sampling",
    "gap": "the Gamma-Poisson model (Canny 2004) by expectation-maximisation",
}
IN_BLOCKS = (
    "for speed, the sampler was not exact: it worked on blocks of documents and words at once, and renewed the topics’ "
    "totals only between such rounds (Yan, Xu and Qi 2009)"
)
SLIDING = (
    "The earlier iterations visited a random sample of the tokens, which kept changing and grew. The last "
    f"{STAGES[-1].sweeps}, or {STAGES[-1].sweeps / ITERATIONS:.0%} if that is more, visited all tokens. Any "
    "estimates of the priors were half as frequent on the samples, and more frequent at the end. Unless there "
    f"were under {DOCUMENTS_PER_TOPIC} documents for each topic, beta was raised and any estimated alpha was lowered "
    "for a time as the sample grew."
)
CRITERIA = {
    "reproducibility": "the lowest of three correlations over documents, between the topic and its closest match in "
    "the consensus of each half of the runs, and between those two matches, averaged over up to "
    f"{reproducibility.MOST_SPLITS} random splits (its noise is taken as {reproducibility.NOISE} times their "
    "standard deviation)",
    "continuity": "the correlation between the documents’ shares as inferred from the words of its earliest and of its "
    "latest quarter of tokens, divided by the mean of the same figure over up to "
    f"{continuity.MOST_SHUFFLES} permutations of the dates among the units (whose spread gives its noise)",
    "focus": "(s − m) / (1 − m), where s is its share of a document, averaged over its own tokens, and m its share of "
    "the corpus",
}
FOCUS_BAR = (
    f"{grades.FOCUS_PART:g} times the {100 * grades.FOCUS_QUANTILE:.0f}th percentile of the fitted topics’ focus, or "
    f"{grades.LEAST_FOCUS:g} if that is more"
)


def write_appendix(study: Study) -> list[Section]:
    findings, summary = study.findings, study.findings.summary
    options, corpus = summary["options"], study.corpus
    stated = {
        check: summary.get(check, {}).get("method", "") for check in ("effects", "predictions", "framing", "subjects")
    }

    def said(*parts: Callable[[Findings, dict[str, Any]], list[str]]) -> list[str]:
        return [sentence for part in parts for sentence in part(findings, options)]

    n_copies = int((corpus.table["dropped"] == copies.REASON).sum())
    ours = corpus.tokens is not None and corpus.rules is not None and corpus.rules["origin"] != "model"
    words = vocabulary(describe(corpus.rules, corpus.notes), options, len(corpus.vocabulary)) if ours else []
    warnings = [without_orders(note.text) for note in findings.notes if note.kind == "warning"]
    return [
        section("Texts", *selection(options | {"drop_copies": bool(n_copies)}), *_left_out(study, n_copies)),
        section("Words", *words),
        section("Model", *said(_model, _sampler, _keywords, _convergence)),
        section("Consensus and stability", *said(_consensus, _stability, _evaluation)),
        section("Verdicts", *said(_verdicts)),
        section("Our changes to the topics", *said(_divisions, _themes, _set_aside)),
        section("Shares", *said(_shares)),
        section("Change over time", summary.get("curves_method", "")),
        section("Differences", stated["effects"], stated["predictions"]),
        section("Wording", stated["framing"], *said(_drift)),
        section("Language model", *reader_in_full(study)),
        section("Validation", *validation_sentences(study), stated["subjects"]),
        section("Warnings from topiccheck", *warnings),
        section("Software", _software(summary)),
    ]


def selection(options: dict[str, Any]) -> list[str]:
    """Return the sentences that say how the texts were selected and cut into documents."""
    sentences = [f"We kept the rows with {quoted(options['where'])}."] if options["where"] else []
    if is_split(options["split"]):
        sentences.append(f"We cut the texts into {describe_split(options['split'])}, and took each as a document.")
    if options["drop_copies"]:
        sentences.append("Texts that were the same or nearly so counted once, unless they were very short.")
    return sentences


def _left_out(study: Study, n_copies: int) -> list[str]:
    n_short = study.findings.summary["documents_dropped"] - n_copies
    short = f"with fewer than {counted(study.options.min_length or 1, 'token')} in the vocabulary"
    if (study.options.min_length or 1) == 1:
        short = "with no word in the vocabulary"
    parts = [f"{counted(n_copies, 'repeated document')}"] * bool(n_copies)
    parts += [f"{counted(n_short, 'document')} {short}"] * (n_short > 0)
    return [f"We left out {listed(parts)}."] if parts else []


def vocabulary(cutting: str, options: dict[str, Any], size: int) -> list[str]:
    """Return the sentences on how texts became words, which `cutting` describes, and on the words that were removed."""
    removed = [f"words seen fewer than {options['min_count']} times"] if (options["min_count"] or 1) > 1 else []
    if options["cleanup"] == "strict":
        removed.append("words that fail the clean-up rules of de Waal and Barnard (2008)")
    if size == options["max_vocabulary"]:
        removed.append(f"all but the {size:,} most frequent words")
    own = "We used a tokenizer of our own." if options["tokenizer"] else ""
    return [own, cutting, f"We removed {listed(removed)}." if removed else ""]


def fitted_topics(findings: Findings) -> int:
    """Return the number of topics before any was divided."""
    return findings.summary["topics"] - len(findings.summary["options"].get("divide") or ())


def _model(findings: Findings, options: dict[str, Any]) -> list[str]:
    summary = findings.summary
    topics = counted(fitted_topics(findings), "topic")
    if summary["reported"] == "given":
        sentences = [f"The model had {topics} and was fitted beforehand (read from: {summary['source']})."]
        if fitted := findings.traces["run"].nunique():
            sentences.append(f"For comparison we made {_runs(fitted, options)}.")
        return sentences
    if options["model"] == "function":
        runs = f"{counted(summary['runs'], 'run')}{', each with its own seed' if summary['runs'] > 1 else ''}"
        return [f"We fitted a model of our own choosing in {runs} (from seed {options['seed']}), and report {topics}."]
    sentences = [f"With {topics}, we made {_runs(summary['runs'], options)}."]
    priors = f"alpha = {options['alpha']:.3g} for each topic and beta = {options['beta']:.3g}"
    if options["model"] == "lda" and 0 < options["optimize_every"] <= options["iterations"]:
        every = counted(options["optimize_every"], "iteration")
        sentences.append(
            f"The priors began at {priors}, and after a burn-in were re-estimated every {every} by maximum "
            "likelihood, with an alpha for each topic (Minka 2000)."
        )
    else:
        shape = " (the gamma prior’s shape is 1 + alpha)" if options["model"] == "gap" else ""
        sentences.append(f"The priors were fixed at {priors}{shape}.")
    return sentences


def _sampler(findings: Findings, options: dict[str, Any]) -> list[str]:
    sampler = findings.summary.get("sampler")
    if sampler in (None, "exact"):
        return ["The sampler was exact."] if sampler else []
    shifted = "Tokens changed topic by the shifted update of Suwa (2024), which keeps Gibbs sampling’s distribution."
    return [
        f"On this large corpus, {IN_BLOCKS}.",
        SLIDING if "sliding" in sampler else "",
        shifted if "shifted" in sampler else "",
    ]


def _consensus(findings: Findings, options: dict[str, Any]) -> list[str]:
    summary, sentences = findings.summary, []
    if summary["reported"] == "consensus" and summary.get("consensus") == "pooled":
        sentences.append(
            "We report the consensus of the runs: we pooled all their topics, clustered those by the correlation of "
            "their shares over the documents (spherical k-means), and divided each cluster’s sum by the number of runs."
        )
    elif summary["reported"] == "consensus":
        sentences.append("We report the consensus of the runs: their average, once their topics are aligned.")
    if summary.get("words_from") == "texts":
        sentences.append(
            "The model gave only the documents’ shares, so we estimated each topic’s words from the texts."
        )
    return sentences


def _runs(count: int, options: dict[str, Any]) -> str:
    model = MODELS.get(options["model"], options["model"])
    length = ("at most " if options["model"] == "gap" else "") + counted(options["iterations"], "iteration")
    return f"{counted(count, 'run')} of {model}, {'each ' if count > 1 else ''}of {length} (seed {options['seed']})"


def _keywords(findings: Findings, options: dict[str, Any]) -> list[str]:
    if (table := findings.keywords).empty:
        return []
    table = table[table["count"] > 0]
    return [
        f"We started {counted(table['topic'].nunique(), 'topic')} from {counted(len(table), 'keyword')} of our own. "
        "Each run took a random four fifths of a topic’s keywords, and returned their tokens to that topic every 20 "
        "iterations during the first three quarters of the fit."
    ]


def _convergence(findings: Findings, options: dict[str, Any]) -> list[str]:
    if (converged := findings.summary.get("converged")) is None:
        return []
    sampler = findings.summary.get("sampler", "exact")
    limit = limit_for({"sampler": sampler})
    sliding = f"after at least {ITERATIONS:,} iterations and over the later half of those on all tokens"
    span = sliding if "sliding" in sampler else "over their last quarter"
    return [
        f"We took the runs as converged if, {span}, the log-likelihood rose by at most {limit:g} per "
        f"token or two standard errors. {'They passed' if converged else 'They did not pass'} this test."
    ]


def _stability(findings: Findings, options: dict[str, Any]) -> list[str]:
    summary = findings.summary
    if summary["stability"] is None:
        return ["With a single run, the stability of the topics was not measured."]
    others = counted(summary["runs"] - 1, "other run")
    pairs = f"the model and its {others}" if summary["reported"] == "given" else "all pairs of runs"
    return [
        "To measure stability (de Waal and Barnard 2008), we matched topics between runs by the Hungarian method "
        f"(Kuhn 1955) and correlated their shares over the documents. The mean correlation, over {pairs}, was "
        f"{number(summary['stability'])}."
    ]


def _verdicts(findings: Findings, options: dict[str, Any]) -> list[str]:
    summary, meanings = findings.summary, CRITERIA.copy()
    if summary["reported"] != "consensus":
        meanings["reproducibility"] = "its mean correlation, over documents, with its matches in the other runs"
    sentences = [
        f"A topic’s {name} is {text}." for name, text in meanings.items() if findings.topics[name].notna().any()
    ]
    sentences += [
        summary["verdict_rule"],
        f"The bar for focus was {summary['thresholds']['focus'][1]:g}, which is {FOCUS_BAR}.",
    ]
    if options.get("keywords"):
        sentences.append(
            "A keyword topic also called for caution if it had one keyword, or kept no more than half of them."
        )
    return sentences


def _divisions(findings: Findings, options: dict[str, Any]) -> list[str]:
    if not (divided := options.get("divide")):
        return []
    steps = (f"topic {topic} into {topic} and {new}" for new, topic in enumerate(divided, fitted_topics(findings)))
    return [findings.summary["parts"]["method"], f"We divided {listed(steps)}, and checked each part as a topic."]


def _themes(findings: Findings, options: dict[str, Any]) -> list[str]:
    if (table := findings.themes).empty:
        return []
    topics = {topic for own in table["topics"] for topic in members(own)}
    sums = (f"“{row.theme}” ({' + '.join(map(str, members(row.topics)))})" for row in table.itertuples())
    return [
        f"We added up the shares of {counted(len(topics), 'topic')} into {counted(len(table), 'theme')}, with no new "
        f"fit, and checked each theme as a topic: {listed(sums)}."
    ]


def _set_aside(findings: Findings, options: dict[str, Any]) -> list[str]:
    if not (aside := sorted(set(options.get("set_aside") or ()))):
        return []
    return [
        f"We set aside {'topics' if aside[1:] else 'topic'} {listed(aside)}. Shares remain parts of all the text, and "
        "false discovery rates are over all topics."
    ]


def _shares(findings: Findings, options: dict[str, Any]) -> list[str]:
    summary, sentences = findings.summary, []
    cuts = [] if findings.curves.empty else [f"each {curve_timeline(findings).period}"]
    cuts += [f"each group of {quoted(groupings(findings))}"] if groupings(findings) else []
    if cuts:
        share = "share of the tokens" if summary["tokens"] else "mean share of the documents"
        share = "mean share of the whole texts" if options.get("per") == "text" else share
        share += f", weighted by {quoted([options['weights']])}," if options.get("weights") else ""
        spread = "both between units and between runs" if summary["runs"] > 1 else "between units"
        sentences.append(
            f"We give each topic’s {share} in {' and in '.join(cuts)}; 95% intervals allow for variation {spread}."
        )
    if (outside := 1 - findings.topics["share"].sum()) > 0.005:
        sentences.append(f"Shares are parts of all the text, of which {percent(outside)} was in no topic.")
    if evidence := summary.get("evidence"):
        sentences.append(f"Tests and intervals treat the documents of one unit as dependent. {evidence}")
        if summary["options"]["unit"] is None:
            sentences.append(
                "Each variable’s unit was chosen from the data: of the date and the columns within which the variable "
                "hardly varied, and whose texts resembled each other in their words, the one that gave the widest "
                "interval, and otherwise the whole text. With conditions, it was no finer than for all the texts."
            )
    return sentences


def our_release(summary: Mapping[str, Any]) -> str:
    """Name the release that worked out the figures, and the one that made the fit if that was another."""
    now = summary["versions"]["topiccheck"]
    then = summary.get("fitted_with", now)
    return f"topiccheck {now}" + (f" (the runs were fitted with version {then})" if then != now else "")


def _software(summary: Mapping[str, Any]) -> str:
    others = [f"{name} {version}" for name, version in summary["versions"].items() if name != "topiccheck"]
    return f"We used {listed([our_release(summary), *others])}."


def _drift(findings: Findings, options: dict[str, Any]) -> list[str]:
    tested = drift_variables(findings)
    if not tested:
        return []
    time = time_variable(findings)
    parts = ["four eras of about equal size"] if time in tested else []
    if grouped := [name for name in tested if name != time]:
        parts.append(f"the groups of {quoted(grouped)}")
    return [
        f"We tested whether each topic’s words depend on {quoted(tested)} with a posterior predictive check of "
        f"mutual information (Mimno and Blei 2011; Mimno and Blei n.d.), with {options['replications']:,} "
        f"replications. Because that check takes no account of words that cluster within documents, we graded topics "
        f"by the excess of the mutual information between their words and {' or '.join(parts)}, over its mean when "
        f"whole units were permuted. A topic’s wording counted as differing at an excess of "
        f"{options['drift_threshold']:g} nats, and strongly at "
        f"{options['strong_threshold']:g}, with the false discovery rate held to {options['fdr_threshold']:g} "
        "(Benjamini and Hochberg 1995).",
        "These tests of wording did not decide the verdicts.",
    ]


def _evaluation(findings: Findings, options: dict[str, Any]) -> list[str]:
    summary, sentences = findings.summary, []
    if summary.get("perplexity") is not None:
        sentences.append(
            f"On {counted(summary['documents_holdout'], 'further document')} held out of the fit, perplexity by "
            f"document completion was {number(summary['perplexity'], 0)}."
        )
    if summary.get("label_correlation") is not None:
        sentences.append(
            f"Topics matched to the known labels in {quoted([options['label']])} had a mean correlation of "
            f"{number(summary['label_correlation'])} with them."
        )
    return sentences
