"""A message as the live page says it. Where the terminal gives a flag or a command, the page gives a control.

A message is written once, for the terminal. Whatever it has in quotation marks is the user's own, and stays as it is.
"""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from topiccheck.options import RULES
from topiccheck.report.passed_on import FOLDERS

# What the page calls each flag. A label with a capital is that of a control, and a sentence quotes it.
LABELS = {
    "text": "Texts",
    "id": "Ids",
    "meta": "Further columns",
    "encoding": "Encoding",
    "verbatim": "Take the texts as they are",
    "date-format": "How dates are written",
    "where": "Keep only rows where",
    "split": "Passages",
    "stopwords": "Usual stop words",
    "more-stopwords": "Words to leave out",
    "min-count": "Fewest uses of a word",
    "max-vocabulary": "Most words to keep",
    "min-length": "Fewest words in a passage",
    "drop-copies": "Count repeated texts once",
    "keep-copies": "the choice to keep copies",
    "pretokenized": "Cut words at spaces only",
    "find-phrases": "Keep common phrases as one word",
    "lemmas": "Count words under their dictionary form",
    "cleanup": "Count menus, footers, quoted replies and handles too",
    "time": "Dates",
    "period": "Period",
    "by": "Groups to compare",
    "label": "Known labels",
    "decimal": "Decimal mark",
    "not-missing": "Values that are not missing",
    "per": "What counts equally",
    "weights": "Survey weights",
    "cite": "Columns to cite",
    "topics": "Number of topics",
    "effects": "the formula",
    "word-list": "a list of words",
    "phrases": "your list of phrases",
    "holdout": "the held-out share",
    "divide": "the topic to divide",
    "no-texts": "the choice to keep no texts",
    "embeddings": "a sentence model",
    "fdr-threshold": "the false discovery rate",
    "themes": "a theme",
    "codes": "Coding",
    "reader": "a language model",
    "reader-url": "Address",
    "read": "Passages to draw",
    "jobs": "the number of threads",
    "out": "the folder",
    "corpus": "the texts",
    "topic-words": "the table of the topics’ words",
    "count": "the number of passages",
}
_OTHER_FLAGS = ("topic", "group", "format", "port", "vocabulary", "documents", "memory-limit", "ordinary")
_NUMBERS = ("topics", "runs", "iterations")  # which a sentence can count, as in "32 runs"
_SPOKEN = {"split none": "whole texts", "split sentences": "sentences", "split paragraph": "paragraphs"}

# Replacements for phrases that a label alone would leave clumsy. In a replacement, [words](option=value) is a link to a
# control, and \1 is the pattern's first group.
_IDIOMS = {
    r"divide it: topiccheck report DIR --divide (\d+)": r"[divide it](divide=\1)",
    r"the division with --divide none": "the division",
    r"(--divide none undoes this|topiccheck undo takes that back)": "“Undo” takes that back",
    r"[Rr]un topiccheck undo": "press “Undo”",
    r"--divide (?=needs|would)": "dividing ",
    r"nothing to --divide": "nothing to divide",
    r"\(topiccheck passages DIR --topic (\d+) --ordinary\)": r"([show them](ordinary=\1))",
    r" \(topiccheck passages DIR --topic (\d+|\".*?\") --(ordinary|period .*?, then .*?)\)": "",
    r"topics that holds it: topiccheck compare(?: DIR| TEXTS)? --topics (\d+),.*?(\d+)(?=\.)": (
        r"topics that holds it, such as [\1](topics=\1) or [\2](topics=\2)"
    ),
    r"numbers of topics: topiccheck compare(?: DIR| TEXTS)? --topics (\d+),.*?(\d+)(?=\.)": (
        r"numbers of topics, such as [\1](topics=\1) or [\2](topics=\2)"
    ),
    r"Set --topics, or try topiccheck compare": "You can [choose another number](topics)",
    r"Get it with: topiccheck audit(?: TEXTS)? --topics (\d+)": r"Get it with [a new fit](topics=\1)",
    r"audit each era alone with --where": "[study each era alone](where)",
    r"with: topiccheck report DIR --time COL": "under [“Dates”](time)",
    r"without them: --more-stopwords \"([^\"]*)\"": r"[without them](more-stopwords=\1)",
    r"add them together with --themes": "[add them together](themes)",
    r"which --themes gives": "which [a theme](themes) gives",
    r"name it anew with --names": "[name it anew](names)",
    r"give those with --names": "[give the names](names)",
    r" Give that with --reader-url\.": "",
    r" with --names suggested, or give --codes a table with the columns subject and definition": ", or add a subject",
    r", also in --names,": ",",
    r"with --keywords that": "with [keywords](keywords) that",
    r"Add runs with --runs (\d+)": r"Fit again with [\1 runs](runs=\1)",
    r"Without --time": "Without [dates](time)",
    r"leave --time out": "[use no dates](time=)",
    r"Add --time none, or leave out --by": "Use it as only one of the two",
    r"--time names another column, or none": "You can [choose another column](time), or none",
    r"--by names other columns": "You can [choose other columns](by)",
    r"--unit overrides this": "You can [choose another unit](unit)",
    r"([Gg]ive|with) --unit id": r"\1 [each text as its own unit](unit=id)",
    r"write a formula with --effects": "[write a formula](effects)",
    r" \(--keep-copies\)": "",
    r"--keep-copies counts all": "You can [count them all](drop-copies=off)",
    r"give --keep-copies its input": "[start a study that keeps the copies](drop-copies=off)",
    r"--cleanup none puts them back": "you can [put them back](cleanup=on)",
    r"To put them back, audit with --cleanup none": "You can [fit again with them put back](cleanup=on)",
    r"--verbatim keeps them\b": "you can [keep them](verbatim=on)",
    r"--split none keeps texts whole": "you can [keep the texts whole](split=none)",
    r"Leave out --split none, so that it is cut": "[Have it cut](split=)",
    r"(with|Try) --split sentences": r"\1 [passages of a few sentences](split=sentences)",
    r"--split sentences cuts": "[Cutting by sentences](split=sentences) cuts",
    r"--split paragraph (?=cut|left|gives)": "[cutting by paragraphs](split=paragraph) ",
    r"Add to them with --more-stopwords, or replace them with --stopwords": "You can [add to them](more-stopwords)",
    r",? or give (its stop words|your own) with --stopwords": r", or [leave out \1](more-stopwords)",
    r"No text has these words of --more-stopwords": "No text has these [words to leave out](more-stopwords)",
    r" or, if you meant a file, its name and folder": "",
    r"--min-length (\d+) leaves them out": r"You can [leave them out](min-length=\1)",
    r"--period (\w+) includes them": r"You can [include them](period=\1)",
    r"in a sample that --topic aims": "in a sample that is aimed",
    r", or try --embeddings auto": "",
    r"[Ww]rite it without --doc-topics-threshold and --doc-topics-max": "have MALLET write every share",
    r"Choose another (name for )?--out": "Choose another folder",
    r"choose another --out": "choose another folder",
    r"Another topiccheck command": "Another program",
    r"To put it in place, run: topiccheck report \".*?\"": "Reload the page to put it in place",
    r"or go on without them: topiccheck report --no-texts": "or start the study anew",
    r"(In your copy of topiccheck, run|run this in your copy of topiccheck): pip install \"\.\[(\w+)\]\"": (
        r"add the extra “\2” to topiccheck, as its manual says under Extras"
    ),
    r", or in Python a tokenizer= function": "",
    r"[Rr]un topiccheck audit with": "start a study with",
    r"Add --time or --by, or ask for --effects with topiccheck report first": "[Choose dates or groups](time) first",
    r" List your own with --topics, --documents or options for words\.": "",
    r"drawn by topiccheck sample": "drawn by topiccheck",
    r"in the page of topiccheck open": "in the coder’s page",
    r"Then run the same command again, or `topiccheck report` if it only added to a result": "Then try again",
    r"give --by a column": "[choose a column](by)",
    r"with a --where": "with a condition on the rows",
    r"--where none undoes this": "You can [keep all the rows](subset=none)",
    r"(?<=No row meets all of )--where": "these conditions:",
    r"(?<=\" )--where(?= \")": "and",
    r"(?<=as in )--(where|more-stopwords) ": "",
    r"--where (?=\"[^\"]*\" is not a condition)": "",
    r"--where(?= \"(?!speaker!=NAME))": "the condition",
    r"--where \"speaker!=NAME\" (then )?leaves one out": r"you can \1[leave one out](speakers)",
    r"Give each its own --where": "Put “;” between them",
    r", in quotes(?=, as in --where)| Without quotes, the command line takes > and < for itself\.": "",
    r"--date-format(?= \"[^\"]*\"(?: must|\.$))(?<!or --date-format)": "[the date format](date-format)",
    r"--encoding (?=\")": "",
    r"--language(?= \")": "the language",
    r"--period(?= \S+ (cuts|is finer))": "setting the [period](period) to",
    r"[Tt]he --meta table": "the table of further columns",
    r"--meta has": "the table has",
    r"To leave words out, stop with Ctrl-C, and start again with --more-stopwords WORD,WORD\.": "",
}
_QUOTED = r""""[^"]*"|“[^”]*”|(?<!\w)'[^']*'(?!\w)"""
_NUMBER = r"-?\d+(?:[.,]\d+)*"
_CONTROL = re.compile(r"\[([^\]]*)\]\(([a-z-]+)(?:=([^)]*))?\)")
_FLAG = re.compile(
    r"(?P<before>\(|\b(?:[Aa]dd|[Gg]ive|[Uu]se|[Tt]ry|[Ll]eave out|with|or) )?(?<![\w-])--(?P<option>[a-z][a-z-]*)"
)
_ANY_PHRASE = re.compile("|".join([*_IDIOMS, _FLAG.pattern, FOLDERS.pattern, f"(?P<quoted>{_QUOTED})"]))
_ORDER = re.compile(
    r"(?<![\w-])--[a-z]|\b[Yy]our?\b|topiccheck undo|^To |(?:^(?:Or |Otherwise |Then )?|, (?:so |or |and )?)(?i:"
    r"add|allow|ask|audit|check|choose|code|compare|copy|correct|cut|do|draw|drop|export|fit|give|keep|leave|list|look|"
    r"lower|make|mend|merge|name|pass|press|put|raise|read|remove|rename|report|run|save|say|see|set|share|take|"
    r"treat|try|undo|unpack|use|write)\b(?!,)"
)
_ADJECTIVE = re.compile(r"\b([Mm]ore|finer|smaller|longer|higher|[Aa]nother|its|[Tt]he|a) $")


@dataclass(frozen=True)
class Words:
    """A stretch of a message. With an `option` it is a control, which may choose a `value`."""

    text: str
    option: str = ""
    value: str | None = None


def label(name: str) -> str:
    """Return what the page calls an option."""
    name = name.replace("_", "-")
    return LABELS.get(name, name.replace("-", " ").capitalize())


def in_plain_words(message: str) -> str:
    """Return the message for where there can be no controls."""
    return "".join(words.text for words in advice(message))


def without_orders(message: str) -> str:
    """Return what a warning states, without the sentences that tell the user what to do."""
    first, *others = re.findall(rf"(?:{_QUOTED}|[^.]|\.(?! [A-Z-]))+\.? ?", message) or [""]
    stated = (sentence for sentence in others if not _ORDER.search(re.sub(_QUOTED, "", sentence)))
    return in_plain_words("".join([first, *stated])).strip()


@functools.lru_cache(1024)
def advice(message: str) -> tuple[Words, ...]:
    """Return the message without flags, commands and folders."""
    said: list[Words] = []
    place = copied = 0
    while phrase := _ANY_PHRASE.search(message, place):
        if phrase["quoted"] or not (found := _ours(message, phrase.start())):
            place = phrase.end()
            continue
        stretches = [words for words in found[0] if words.text]
        if stretches and re.search(r"(^|[.?] )$", message[: phrase.start()]):
            stretches[0] = replace(stretches[0], text=stretches[0].text[:1].upper() + stretches[0].text[1:])
        said += [Words(message[copied : phrase.start()]), *stretches]
        place = copied = found[1]
    return (*said, Words(message[copied:]))


def _ours(message: str, place: int) -> tuple[list[Words], int] | None:
    """If a phrase for the terminal begins at this place, return the page's words for it, and where it ends."""
    if folders := FOLDERS.match(message, place):
        return [], folders.end()
    for pattern, words in _IDIOMS.items():
        if idiom := re.compile(pattern).match(message, place):
            return list(_expanded(words, idiom)), idiom.end()
    flag = _FLAG.match(message, place)
    if flag and (flag["option"] in (*LABELS, *_OTHER_FLAGS) or flag["option"].replace("-", "_") in RULES):
        return _flag(flag)
    return None


def _expanded(template: str, idiom: re.Match[str]) -> Iterator[Words]:
    place = 0
    for control in _CONTROL.finditer(template):
        yield Words(idiom.expand(template[place : control.start()]))
        yield Words(idiom.expand(control[1]), control[2], control[3] and idiom.expand(control[3]))
        place = control.end()
    yield Words(idiom.expand(template[place:]))


def _flag(flag: re.Match[str]) -> tuple[list[Words], int]:
    """Reword a flag by the word before it: "add --lemmas" becomes "tick …", and "add --id no" becomes "set …"."""
    message, option, before = flag.string, flag["option"], flag["before"] or ""
    written, end = _value(flag)
    value = written.strip('"') or None
    name, rule, verb = label(option), RULES.get(option.replace("-", "_")), before.strip().lower()
    called = f"“{name}”" if name[0].isupper() else name
    shown = _SPOKEN.get(f"{option} {value}", written)
    if before == "(":
        closed = re.compile(r"[^()]*\)").match(message, end)
        return [Words("(see " if name[0].isupper() else "("), Words(called, option), Words(")")], (
            closed.end() if closed else end
        )
    if _ADJECTIVE.search(message[: flag.start("option") - 2]):
        return [Words(before), Words(re.sub("^(the|a) ", "", name.lower()), option)], flag.end()
    if rule and rule.kind is bool and name[0].isupper() and verb not in ("", "with", "or"):
        off = verb == "leave out"
        return [Words("untick " if off else "tick "), Words(called, option, "off" if off else "on")], end
    if value is None or not name[0].isupper():
        verbs = {"leave out": "clear ", "with": "under ", "give": "fill in ", "add": "fill in "}
        before = verbs.get(verb, before) if name[0].isupper() else before
        return [Words(before), Words(called, option)], flag.end()
    if option in _NUMBERS and value.isdigit():
        return [Words(before), Words(f"{int(value):,} {option}", option, value)], end
    verbs = {"add": "set ", "give": "set ", "use": "set ", "with": "by setting ", "or": "or "}
    return [Words(verbs.get(verb, f"{before}setting ")), Words(f"{called} to {shown}", option, value)], end


def _value(flag: re.Match[str]) -> tuple[str, int]:
    """Return the value that is written after a flag, or "", and where it ends."""
    rule = RULES.get(flag["option"].replace("-", "_"))
    forms = [
        r'"[^"]*"',
        _NUMBER,
        r"%\S*\w",
        r"(?<==)\S+?(?=[.,]?(?: |$))",
        "none",
        "auto",
        *(rule.words if rule else ()),
    ]
    if flag["option"] == "text" and flag["before"] == "Try ":  # a column's name may have spaces
        forms.append(r".+?(?=\.$| for )")
    if flag["option"] in ("text", "by", "unit", "language", "date-format"):  # whose values are any words
        forms += [r"(?!(?:an?|or|and|its|the|to|is|if|with|must|would|instead)\b)\S+?(?=[.,]?(?: |$))"] * bool(
            flag["before"] or flag["option"] == "date-format"
        )
    written = re.compile(rf"[ =]({'|'.join(forms)})(?!\w)").match(flag.string, flag.end())
    return (written[1], written.end()) if written else ("", flag.end())
