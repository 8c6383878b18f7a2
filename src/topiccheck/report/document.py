"""The kept findings as a Word document, with each chart as a picture and a short text on the methods."""

import io
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from topiccheck.checks.settings.conclusions import CONCLUSIONS, RULE
from topiccheck.checks.study import Study
from topiccheck.checks.subjects.learned import MARK
from topiccheck.report.charts.look import PAGE_CONFIG
from topiccheck.report.finding import Finding
from topiccheck.report.passed_on import LocalPaths, findings_to_pass_on, notes_to_pass_on
from topiccheck.report.prose.advice import in_plain_words, without_orders
from topiccheck.report.prose.methods import write_methods
from topiccheck.report.prose.wording import listed

PICTURE_INCHES, PICTURE_SCALE = 6, 3
WORDS_LISTED = 10
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_document(study: Study, findings: Sequence[Finding], name: str) -> bytes:
    import docx  # slow to import, and nothing else needs it

    paths, document = LocalPaths.of(study), docx.Document()

    def safe(text: str) -> str:
        return _NOT_IN_XML.sub("\ufffd", paths.removed(text))

    def write(text: str, style: str | None = None, lead: str = "") -> None:
        if text:
            paragraph = document.add_paragraph(style=style)
            paragraph.add_run(lead).bold = True
            paragraph.add_run(safe(text))

    study = replace(study, findings=findings_to_pass_on(study, paths), resolved=study.question)
    write(title := f"Findings: {name}", "Title")
    for number, finding in enumerate(findings, 1):
        write(f"Finding {number}", "Heading 1")
        write(finding.sentence)
        write(in_plain_words(" ".join(finding.remarks)))
        if figure := finding.figure:
            topic, about = (finding.measure["topic"], finding.measure["tag"]) if finding.measure else (0, "")
            about = about.removesuffix(MARK)  # a subject's finding shows its corrected share, and not the learned one
            picture = _picture(figure.filled(figure.records(topic), plain=True), safe)
            document.add_picture(picture, width=docx.shared.Inches(PICTURE_INCHES))
            document.paragraphs[-1].paragraph_format.keep_with_next = True
            write(". ".join(filter(None, [f"Figure {number}", about, figure.title, figure.key])), "Caption")
        if finding.measure and finding.measure["top_words"]:
            write(f"{', '.join(finding.measure['top_words'][:WORDS_LISTED])}.", lead="Leading words. ")
        write(in_plain_words(finding.validation), lead="Validation. ")
        write(finding.robustness, lead="Robustness. ")
        # A warning stands with every finding that it qualifies, and any other note only with the first.
        earlier = {note for one in findings[: number - 1] for note in one.notes if note.kind != "warning"}
        for note in notes_to_pass_on(note for note in finding.notes if note not in earlier):
            write(without_orders(note.text), lead="Warning. " if note.kind == "warning" else "Note. ")
    methods = write_methods(study)
    warnings = [section for section in methods.appendix if section.heading.startswith("Warnings")]
    methods = replace(methods, paragraph="\n".join([methods.paragraph, _own_methods(findings)]), sections=warnings)
    write("Methods", "Heading 1")
    for paragraph in methods.paragraph.splitlines():
        write(paragraph)
    for section in warnings:  # the paragraph refers to them
        write(f"Appendix: {section.heading}", "Heading 1")
        write(section.text)
    write("References", "Heading 1")
    for work in methods.works:
        write(work.entry)
    about = document.core_properties  # the library's template has its own author and date
    about.title, about.author, about.comments = safe(title)[:255], "", ""
    about.created = about.modified = datetime.now(UTC)
    document.save(file := io.BytesIO())
    return file.getvalue()


def _picture(spec: dict[str, Any], safe: Callable[[str], str]) -> io.BytesIO:
    """Return a chart as a PNG. It is drawn as SVG first, so its texts must be made `safe` for XML too."""
    import vl_convert

    def cleaned(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: cleaned(item) for key, item in value.items()}
        return [*map(cleaned, value)] if isinstance(value, list) else safe(value) if isinstance(value, str) else value

    drawn = cleaned(spec) | {"config": PAGE_CONFIG}
    return io.BytesIO(vl_convert.vegalite_to_png(drawn, scale=PICTURE_SCALE, allowed_base_urls=[]))


def _own_methods(findings: Sequence[Finding]) -> str:
    answers = {number: one.answer for number, one in enumerate(findings, 1) if one.answer and one.figure}
    formulas = [f"{answer.question.options.effects} (finding {number})" for number, answer in answers.items()]
    sentences = []
    if formulas:
        sentences += [
            "For these findings we regressed the shares by least squares. The formulas, in R’s notation, were "
            f"{listed(formulas)}.",
            "Intervals are clustered by the units that each finding names (Bell and McCaffrey 2002). False discovery "
            "rates allow for asking a question of every topic, but not for the number of questions asked (Benjamini "
            "and Hochberg 1995).",
        ]
    if any(one.figure and not one.answer for one in findings):
        sentences.append("Phrases were counted in the full texts, whatever their case, accents or hyphens.")
    return " ".join([*sentences, RULE] if any(one.conclusion in CONCLUSIONS for one in findings) else sentences)
