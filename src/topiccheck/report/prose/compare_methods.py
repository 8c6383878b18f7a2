"""The methods text of a comparison."""

from typing import Any

import pandas as pd

from topiccheck.checks.settings.recommend import RULE
from topiccheck.corpus.columns import counted
from topiccheck.models.schedule import STAGES
from topiccheck.report.prose.appendix import CRITERIA, FOCUS_BAR, IN_BLOCKS, MODELS, SLIDING, selection, vocabulary
from topiccheck.report.prose.references import Methods, section
from topiccheck.report.prose.wording import listed, quoted

_VARIED = {"vocabulary": "{}% of the vocabulary", "documents": "{}% of the documents"}
_PRIORS = ("alpha", "beta")


def comparison_methods(table: pd.DataFrame, summary: dict[str, Any]) -> Methods:
    options = summary["options"]
    settings = [f"{listed(options['topics'])} topics"]
    settings += [form.format(listed(options[name])) for name, form in _VARIED.items() if options[name] != [100]]
    settings += [f"a starting {name} of {listed(options[name])}" for name in _PRIORS if None not in options[name]]
    sentences = [
        f"We compared {counted(len(table), 'setting')} on {counted(summary['documents'], 'document')} with topiccheck "
        f"{summary['versions']['topiccheck']}: {listed(MODELS.get(name, name) for name in options['model'])}, with "
        f"{listed(settings)}.",
        f"Each setting had {counted(options['runs'], 'run')} of up to {counted(options['iterations'], 'iteration')} "
        f"(seed {options['seed']}).",
    ]
    if blocked := summary.get("settings_in_blocks"):
        sentences.append(f"In {counted(blocked, 'setting')}, {IN_BLOCKS}.")
        sentences += [SLIDING] if options["iterations"] > STAGES[-1].sweeps else []
    elif "lda" in options["model"]:
        sentences.append("The sampler was exact.")
    if unsettled := int(table["converged"].eq(False).sum()):
        sentences.append(f"In {counted(unsettled, 'setting')}, the fit was still improving when the runs ended.")
    if len(best := table[table["recommended"]]):
        rule = RULE if best["score"].iloc[0] > 0 else "With no sound topic, we went by perplexity."
        sentences.append(f"{rule} This favoured {counted(best['topics'].iloc[0], 'topic')}.")
    words = vocabulary(summary["words_method"], options, summary["vocabulary"])
    appendix = [section("Texts", *selection(options), *words), section("Scores", *_scores(table, summary))]
    return Methods(summary["versions"]["topiccheck"], " ".join(sentences), appendix)


def _scores(table: pd.DataFrame, summary: dict[str, Any]) -> list[str]:
    options, known = summary["options"], table.columns[table.notna().any()]
    sentences = []
    if "stability" in known:
        sentences.append(
            "Stability (de Waal and Barnard 2008) is the mean correlation, over documents, between the topics of two "
            "runs, once they are matched by the Hungarian method (Kuhn 1955)."
        )
    if "reproducibility" in known:
        sentences += [
            "We pooled each setting’s runs into a consensus, and counted its sound topics and their share of the text.",
            *(
                f"A topic’s {name} is {text}."
                for name, text in CRITERIA.items()
                if name != "continuity" or options["time"]
            ),
            summary["verdict_rule"],
            f"The bar for focus was {FOCUS_BAR}.",
        ]
    if "perplexity" in known:
        held = counted(summary["documents_holdout"], "further document")
        sentences.append(f"We measured perplexity by document completion on {held} held out of the fit.")
    if summary["variables"]:
        sentences.append(
            f"We tested whether each topic’s words depend on {quoted(summary['variables'])} by their mutual "
            "information (Mimno and Blei 2011), against its value when whole units were permuted."
        )
    if "label_correlation" in known:
        sentences.append(f"We also compared the topics with the known labels in {quoted([options['label']])}.")
    return sentences
