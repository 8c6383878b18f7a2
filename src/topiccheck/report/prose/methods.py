"""A methods paragraph with this result's own settings."""

from typing import Any

from topiccheck.checks.findings import Findings
from topiccheck.checks.study import Study
from topiccheck.checks.topics.grades import VERDICTS
from topiccheck.corpus.text import describe
from topiccheck.report.charts.timeline import curve_timeline
from topiccheck.report.prose.answer import dated, verdict_rule
from topiccheck.report.prose.wording import counted, listed, number, percent, quoted
from topiccheck.report.subjects import (
    drift_variables,
    groupings,
    judged_by_stability,
    members,
    time_variable,
    variables,
)

MODELS = {
    "lda": "latent Dirichlet allocation (Blei, Ng and Jordan 2003) by collapsed Gibbs sampling",
    "gap": "the Gamma-Poisson model (Canny 2004) by expectation-maximisation",
}
IN_BLOCKS = (
    "for speed, the sampler was not exact: it worked on blocks of documents and words at once, and renewed the topics’ "
    "totals only between such rounds (Yan, Xu and Qi 2009)"
)
MEASURES = {
    "reproducibility": "the correlation, over documents, between its counterparts in the consensus of each half of the "
    "runs (or between it and either, if that is lower), averaged over random halves",
    "continuity": "the correlation between the documents’ shares as inferred from the words of its earliest and of its "
    "latest quarter of tokens, relative to the same figure with the dates shuffled among the units",
    "focus": "its share in the documents where its tokens stand, scaled from 0 at its overall share to 1",
}


def methods_paragraph(study: Study) -> str:
    findings, options = study.findings, study.findings.summary["options"]
    fitting = (_model, _sampler, _keywords, _consensus, _stability, _measures, _verdicts, _themes)
    parts = (*fitting, _units, _trends, _drift, _evaluation)
    sentences = [*_corpus(study, options), *_words(study, options)]
    return " ".join(filter(None, sentences + [sentence for part in parts for sentence in part(findings, options)]))


def selection(options: dict[str, Any], texts: str = "the original texts") -> list[str]:
    """What the documents were."""
    sentences = [f"We kept the rows with {quoted(options['where'])}."] if options.get("where") else []
    if options["split"]:
        parts = "paragraphs" if options["split"] == "paragraph" else f"parts of about {options['split']} words"
        sentences.append(f"The documents were the {parts} of {texts}.")
    return sentences


def _corpus(study: Study, options: dict[str, Any]) -> list[str]:
    findings, summary = study.findings, study.findings.summary
    texts = counted(len(set(study.corpus.source[study.corpus.rows].tolist())), "text")
    size = counted(summary["documents"], "document") + dated(findings)
    if summary["tokens"]:
        size += f" ({counted(summary['tokens'], 'token')} of {counted(summary['vocabulary'], 'distinct word')})"
    sentences = [f"We analysed {size} with topiccheck {summary['versions']['topiccheck']}.", *selection(options, texts)]
    if summary["documents_dropped"]:
        sentences.append(f"We left out {counted(summary['documents_dropped'], 'document')} with too few usable words.")
    return sentences


def _words(study: Study, options: dict[str, Any]) -> list[str]:
    corpus = study.corpus
    if study.findings.summary.get("words_by_options"):
        cutting = cutting_by_options(options)
    elif corpus.rules is None or corpus.rules["origin"] == "model" or corpus.tokens is None:
        return []
    else:
        cutting = ["We used a tokenizer of our own." if options["tokenizer"] else "", describe(corpus.rules)]
    removed = [f"words seen fewer than {options['min_count']} times"] * ((options["min_count"] or 1) > 1)
    if options["cleanup"] and not study.findings.summary.get("words_by_options"):
        removed.append("words that fail the clean-up rules of de Waal and Barnard (2008)")
    if len(corpus.vocabulary) == options["max_vocabulary"]:
        removed.append(f"all but the {options['max_vocabulary']:,} most frequent words")
    return cutting + [f"We removed {listed(removed)}." for _ in removed[:1]]


def cutting_by_options(options: dict[str, Any]) -> list[str]:
    """How texts became words, where the rules themselves were not kept."""
    own_list = str(options["stopwords"]).strip().lower() not in ("none", "false")
    steps = {
        "cut texts into words with a tokenizer of our own": options["tokenizer"],
        "took the texts as already cut into words": options["pretokenized"],
        "counted words under their dictionary forms": options.get("lemmas"),
        "kept the phrases on our own list as single words": options["phrases"],
        "kept phrases that were learned from the corpus as single words": options.get("find_phrases"),
        f"removed topiccheck’s stop words for the language {quoted([options['language']])}": options["stopwords"]
        is None,
        "removed our own list of stop words": own_list,
        "removed further words of our choosing": options.get("more_stopwords"),
        "applied the clean-up rules of de Waal and Barnard (2008)": options["cleanup"],
    }
    done = [step for step, taken in steps.items() if taken]
    return [f"We {listed(done)}."] if done else []


def _model(findings: Findings, options: dict[str, Any]) -> list[str]:
    summary = findings.summary
    topics = counted(summary["topics"], "topic")
    if summary["reported"] == "given":
        sentences = [f"The model had {topics} and was fitted beforehand (read from: {summary['source']})."]
        if fitted := findings.traces["run"].nunique():
            sentences.append(f"For comparison we made {_runs(fitted, options)}.")
        return sentences
    if options["model"] == "function":
        runs = f"{counted(summary['runs'], 'run')}{', each with its own seed' * (summary['runs'] > 1)}"
        return [f"We fitted a model of our own choosing in {runs} (from seed {options['seed']}), and report {topics}."]
    sentences = [f"With {topics}, we made {_runs(summary['runs'], options)}."]
    priors = f"alpha = {options['alpha']:.3g} for each topic and beta = {options['beta']:.3g}"
    if options["model"] == "lda" and 0 < options["optimize_every"] <= options["iterations"]:
        every = counted(options["optimize_every"], "iteration")
        sentences.append(f"The priors began at {priors}, and after a burn-in were re-estimated every {every}.")
    else:
        shape = " (the gamma prior’s shape is 1 + alpha)" if options["model"] == "gap" else ""
        sentences.append(f"The priors were fixed at {priors}{shape}.")
    return sentences


def _sampler(findings: Findings, options: dict[str, Any]) -> list[str]:
    sampler = findings.summary.get("sampler")
    if sampler in (None, "exact"):
        return ["The sampler was exact." * bool(sampler)]
    shifted = "Tokens changed topic by the shifted update of Suwa (2024), which keeps Gibbs sampling’s distribution."
    return [f"On this large corpus, {IN_BLOCKS}.", shifted * (sampler == "shifted blocks")]


def _consensus(findings: Findings, options: dict[str, Any]) -> list[str]:
    summary, sentences = findings.summary, []
    if summary["reported"] == "consensus" and summary.get("consensus") == "pooled":
        sentences.append(
            "We report the consensus of the runs: we pooled all their topics, clustered those by the correlation of "
            "their shares over the documents, and added up each cluster."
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
        "Each run began from its own random part of them, and was then free to move away."
    ]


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
        f"{number(summary['stability'])}.",
        f"A topic counted as stable where its own mean correlation between runs reached "
        f"{options['stable_threshold']:g}, and as unstable below {options['shaky_threshold']:g}."
        * judged_by_stability(findings),
    ]


def _measures(findings: Findings, options: dict[str, Any]) -> list[str]:
    known = findings.topics.reindex(columns=list(MEASURES)).notna().any()
    meanings = MEASURES.copy()
    if findings.summary["reported"] != "consensus":
        meanings["reproducibility"] = "its own mean correlation with its matches in the other runs"
    return [f"A topic’s {name} is {meaning}." for name, meaning in meanings.items() if known[name]]


def _verdicts(findings: Findings, options: dict[str, Any]) -> list[str]:
    sound, caution, unreliable = (int((findings.topics["verdict"] == verdict).sum()) for verdict in VERDICTS)
    others = f"{caution:,} in need of caution and {unreliable:,} unreliable"
    return [verdict_rule(findings), f"This rated {counted(sound, 'topic')} sound, {others}."]


def _themes(findings: Findings, options: dict[str, Any]) -> list[str]:
    if (table := findings.themes).empty:
        return []
    topics = {topic for own in table["topics"] for topic in members(own)}
    return [
        f"We added up the shares of {counted(len(topics), 'topic')} into {counted(len(table), 'theme')}, with no new "
        "fit, and checked each theme as a topic."
    ]


def _units(findings: Findings, options: dict[str, Any]) -> list[str]:
    if not (unit := findings.summary.get("unit")):
        return []
    described = f"{unit['description']} ({counted(unit['count'], 'unit')})"
    return [f"Tests and intervals treat documents of one unit as dependent. The unit was {described}."]


def _trends(findings: Findings, options: dict[str, Any]) -> list[str]:
    summary, time = findings.summary, time_variable(findings)
    cuts = [] if time is None else [f"each {curve_timeline(findings).period}"]
    cuts += [f"each group of {quoted(groupings(findings))}"] if groupings(findings) else []
    share = "share of the tokens" if summary["tokens"] else "mean share of the documents"
    spread = "both between units and between runs" if summary["runs"] > 1 else "between units"
    sentences = []
    if variables(findings):
        sentences.append(
            f"We give each topic’s {share} in {' and in '.join(cuts)}; 95% intervals allow for variation {spread}."
        )
    if (outside := 1 - findings.topics["share"].sum()) > 0.005:
        sentences.append(f"Shares are parts of all the text, of which {percent(outside)} was in no topic.")
    rate = (
        f"with the false discovery rate over topics held to {options['fdr_threshold']:g} (Benjamini and Hochberg 1995)"
    )
    if "curves_method" in summary:
        sentences += [
            summary["curves_method"],
            "We say that a share rises, falls or varies where quasi-binomial tests over units, for a steady change, a "
            f"slow curve, any difference between periods or a single peak, jointly reject a constant share, {rate}.",
        ]
    elif "effects" not in summary and findings.movement["p_value"].notna().any():
        usual = "We tested whether shares differ between them by a quasi-binomial analysis of deviance over units."
        sentences.append(f"{summary.get('movement_method', usual).removesuffix('.')}, {rate}.")
    return [*sentences, summary.get("effects", {}).get("method", "")]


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
        f"mutual information (Mimno and Blei), with {options['replications']:,} "
        f"replications. Because that check takes no account of words that cluster within documents, we graded topics "
        f"by the excess of the mutual information between their words and {' or '.join(parts)}, over its mean when "
        f"whole units were permuted. A topic’s wording counted as differing at an excess of "
        f"{options['drift_threshold']:g} nats, and strongly at "
        f"{options['strong_threshold']:g}, with the false discovery rate held to {options['fdr_threshold']:g} "
        "(Benjamini and Hochberg 1995).",
        "These tests of wording did not decide the verdicts." * (not judged_by_stability(findings)),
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
