"""What a publisher or a database adds to an abstract. Only what is surely theirs is taken away."""

import re

ABSTRACT = re.compile(r"(.*[. _])?abstracts?([ _](note|text|inverted_index))?|ab|n2")

_NO_ABSTRACT = re.compile(
    r"(?i)\W*(no abstract( (is )?(available|provided|found))?|abstract (is )?(not |un)available|none available)\W*"
)
_DATABASE = re.compile(
    r"Copyright of .{1,300}? is the property of .{1,300}? and its content may not be copied.{0,700}"
    r"|\[(?:ABSTRACT FROM (?:AUTHOR|PUBLISHER)|PUBLICATION ABSTRACT)\]"
    r"|\(Psyc\w+ Database Record(?:\(c\)|[^()]){0,80}\)?|\(ABSTRACT TRUNCATED(?: AT \d+ WORDS)?\)",
    re.S,
)
_MARK = r"(?:(?:Crown )?Copyright:? ?)?(?:©|\([cC]\)(?=,? ?(?:19|20)\d\d))|(?:Crown )?Copyright:? (?=(?:19|20)\d\d\b)"
_CLOSING = re.compile(
    rf"(?<=[.?!)\]\"”])\s*(?:{_MARK}|All [Rr]ights [Rr]eserved|This article is protected by copyright"
    r"|Published by (?=[^.]*\b(?:Elsevier|Wiley|Springer|BMJ|Press|Ltd|Inc|LLC|GmbH)\b))"
    r"|(?:Copyright )?©,? ?(?:19|20)\d\d\b"
)
_OPENING = re.compile(
    rf"\s*(?:{_MARK})(?:.{{0,200}}?[Rr]ights [Rr]eserved\.?"
    r"|.{0,150}?(?:Ltd|Inc|B\.V|LLC|GmbH|Authors?|Author\(s\))(?:\.|(?=[A-Z]| [A-Z][a-z]* [a-z]))"
    r"|.{0,150}?[^\W\d]{2}\.)"
)
_LEGAL = re.compile(
    r"(?i)rights reserved|creative commons|open access article|licen[cs]ee|under (?:\w+ ){0,3}licen[cs]e|CC[ -]BY|"
    r"on behalf of|trading as|part of springer|protected by copyright|for permissions|commercial (?:re-?)?use|"
    r"rights and permissions|is permitted|public domain|exclusive rights|or their employer"
)
_IN_NAMES = {"the", "of", "and", "for", "by", "de", "et", "al", "und", "der", "für", "on", "author", "authors", "plc"}
_SECTION = (
    r"(?:abstract|background|introduction|context|objectives?|aims?|purpose|(?:study )?design|settings?|participants|"
    r"patients|materials?|methods?|methodology|approach|interventions?|main outcomes?(?: measures?)?|measurements|"
    r"(?:main |key )?(?:results?|findings)|discussion|conclusions?|interpretation|(?:practical |social )?implications|"
    r"(?:research )?limitations|significance|importance|relevance|originality|value|funding|data sources|summary)"
)
_HEADING = re.compile(
    rf"(?:^|(?<=[.?!)] ))(?=[A-Z])(?i:{_SECTION}(?:(?:,? and | ?[,&/] ?){_SECTION}){{0,3}})(?::\s+|\n\n)", re.M
)
_TAIL = 600  # characters, within which a closing notice begins


def split_notices(text: str) -> tuple[str, dict[str, str]]:
    """The text without them, and an example of each kind that was taken away."""
    if len(text) < 60 and _NO_ABSTRACT.fullmatch(text):
        return "", {"placeholder": text}
    notices = {}
    if database := _DATABASE.search(text):
        notices["database"], text = database[0], _DATABASE.sub("", text).rstrip("; \n")
    if (opening := _OPENING.match(text)) and _is_notice(opening[0]):
        notices["copyright"], text = opening[0], text[opening.end() :].lstrip()
    for closing in _CLOSING.finditer(text, max(1, len(text) - _TAIL)):
        first, *later = re.split(r"(?<=[a-z)]{2}\.)\s+(?=[A-Z])", text[closing.start() :].strip())
        if ("©" in closing[0] or _is_notice(first)) and all(map(_is_notice, later)):
            notices["copyright"], text = text[closing.start() :], text[: closing.start()]
            break
    return text, notices


def split_headings(text: str) -> tuple[str, str]:
    """The text without headings such as METHODS:, and the first of them."""
    first = _HEADING.search(text)
    return (_HEADING.sub("", text), first[0]) if first else (text, "")


def _is_notice(sentence: str) -> bool:
    """It has a lawyer's phrase, or nothing but names."""
    words = re.findall(r"(?<![\w.(@/-])[^\W\d]{2,}", sentence)
    return bool(_LEGAL.search(sentence)) or all(word[0].isupper() or word in _IN_NAMES for word in words)
