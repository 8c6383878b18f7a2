"""Dates as catalogues and historians qualify them, rewritten as plain ones. All values are in lower case."""

import re
from collections.abc import Collection
from itertools import pairwise

_LONGEST_RANGE = 10  # years, for a range among single dates
_DOUBT = re.compile(
    r"^\W*(?:c|ca|cir|circa|about|abt|around|approx|approximately|probably|prob|possibly|perhaps|est"
    r"|um|etwa|vers|env|hacia|cerca(?: de)?|omstreeks)(?![a-z])\.?"
    r"|(?<=\d),? ?\(?(?:c|ca|circa|approx|probably|est)\W*$|[\[\]()?~©]"
)
_PART_OF_YEAR = re.compile(
    r"^(?:(?:early|mid|late|spring|summer|autumn|fall|winter|lent|easter|michaelmas|session|fy)"
    r"(?: of)?[ ,-]*)+(?=\d|[a-z]{3,9} \d{4}$)|(?<=\d) (?:spring|summer|autumn|fall|winter|session)$"
)
_TO = r" ?(?:[-/–—]|to|or|and) ?"
_REWRITES = [
    (re.compile(pattern), plain)
    for pattern, plain in [
        (r"^(?:a\.? ?d\.? )?(\d{3,4})(?: ?(?:a\.? ?d|c\.? ?e))? ?\.?$", r"\1"),  # AD 1066
        (r"^(1\d\d|20\d)[-_ux]$", r"\g<1>0s"),  # 185-
        (rf"^(\d\d?){_TO}\d\d?( [^\W\d]{{3,}}\.?,? \d{{4}})$", r"\1\2"),  # 3-5 May 1851
        (rf"^([^\W\d]{{3,}}\.? \d\d?){_TO}\d\d?(,? \d{{4}})$", r"\1\2"),  # May 3-5, 1851
        (rf"^([^\W\d]{{3,}})\.?{_TO}[^\W\d]{{3,}}\.?,?( \d{{4}})$", r"\1\2"),  # May-June 1851
        (rf"^(\d{{4}} [a-z]{{3}})(?: \d\d?)?{_TO}(?:\d{{4}} )?[a-z]{{3}}(?: \d\d?)?$", r"\1"),  # PubMed's 2012 Sep-Oct
        (rf"^(\d{{4}} [a-z]{{3}} \d\d?){_TO}\d\d?$", r"\1"),  # 2012 Sep 3-9
        (rf"^(\d{{4}}-\d\d-\d\d){_TO}\d{{4}}-\d\d-\d\d$", r"\1"),
        (r"^\d{4},? i\.? ?e\.?,? (\d{4})$", r"\1"),  # a cataloguer's correction
    ]
]
_OLD_STYLE = re.compile(r"(.*(?:jan|feb|mar)[a-z]*[ .,\d]* )(1[0-7]\d\d)/(\d{1,4})")
_YEARS = re.compile(rf"(?:between |from )?(\d{{4}}){_TO}(\d\d?|\d{{4}})")
_PLAIN = re.compile(r"\d+(-\d\d-\d\d)?")


def without_doubt(value: str) -> str:
    """1851 for c. 1851, [1851?] and Spring 1851, the 1850s for 185-, and 3 May 1851 for 3-5 May 1851."""
    if _PLAIN.fullmatch(value):
        return value
    value = re.sub(r"(?<=\d)([-/.](\?\?|xx|uu))+$", "", value)  # 1851-??-??
    value = re.sub(r"(?<!\d)(1\d\d|20\d)\?", r"\1-", value)
    value = _PART_OF_YEAR.sub("", " ".join(_DOUBT.sub(" ", value).split()))
    for pattern, plain in _REWRITES:
        value = pattern.sub(plain, value)
    if (match := _OLD_STYLE.fullmatch(value)) and _span(match[2], match[3]) == 1:  # the year then began on 25 March
        return f"{match[1]}{int(match[2]) + 1}"
    return value


def first_years(values: Collection[str]) -> dict[str, str]:
    """The first year of each value that is a range of years. The others show whether 2010-12 is one, or a month."""
    matches = {value: match for value in values if (match := _YEARS.fullmatch(value))}
    spans = {value: (int(match[1]), _span(match[1], match[2])) for value, match in matches.items()}
    short = {value for value in matches if re.fullmatch(r"\d{4}[-/]\d\d?", value)}
    if not _are_sessions({value: spans[value] for value in short}, len(values)):
        spans = {value: span for value, span in spans.items() if value not in short}
    longest = 100 if len(spans) > len(values) / 2 else _LONGEST_RANGE
    return {value: str(first) for value, (first, span) in spans.items() if 0 <= span <= longest}


def _span(first: str, last: str) -> int:
    """The years from 1899 to 1901, which may be written 01 or 1."""
    return int(last) - int(first) if len(last) == 4 else (int(last) - int(first)) % 10 ** len(last)


def _are_sessions(spans: dict[str, tuple[int, int]], n_values: int) -> bool:
    """Months come several to a year and end in 12 at most. Sessions run forward, and each ends as another begins."""
    ordered = sorted(spans.values())
    if not ordered or len(ordered) >= 2 * len({first for first, _ in ordered}):
        return False
    if sum(span <= 30 for _, span in ordered) < 0.9 * len(ordered):
        return False
    if any(int(value[5:]) > 12 for value in spans):
        return True
    if all(span == 1 for _, span in ordered):
        return len(ordered) > 1 or (n_values > 1 and "/" in next(iter(spans)))
    rests = [second - first - span for (first, span), (second, _) in pairwise(ordered)]
    return len(rests) > 0 and min(rests) >= 0 and rests.count(0) >= len(rests) / 2
