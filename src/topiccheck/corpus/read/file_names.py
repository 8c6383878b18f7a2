"""Columns from a file's name, such as AUT_25_1970.txt."""

import re

_MOST_PARTS = 8
_DAY = re.compile(r"(?<!\d)(1[4-9]\d\d|20\d\d)([-_.]?)(0[1-9]|1[0-2])\2(0[1-9]|[12]\d|3[01])(?!\d)")
_YEAR = re.compile(r"(?<!\d)(?:1[4-9]|20)\d\d(?!\d)")
_BOOK_NUMBER = re.compile(r"(?i)\bpg\d+|^\d+-[0h]$")  # Project Gutenberg's pg1400.txt and 1400-0.txt


def name_columns(file_name: str, dated: bool) -> dict[str, str]:
    """name_1, name_2 and so on for its parts. If `dated`, also year and date, where it holds just one."""
    stem = re.sub(r"(\.[^\W\d]\w{0,4})?(\.(gz|bz2|xz))?$", "", file_name, count=1)
    if "_" in stem or " - " in stem:
        parts = re.split("_+" if "_" in stem else " - ", stem)
    else:
        parts = re.findall(r"\d{4}-\d\d-\d\d|[^-]+", stem)
    columns = {f"name_{number}": part for number, part in enumerate(parts, 1) if 1 < len(parts) <= _MOST_PARTS}
    days, years = _DAY.findall(stem), set(_YEAR.findall(_BOOK_NUMBER.sub("", stem)))
    if dated and len(days) == 1:
        year, _, month, day = days[0]
        return columns | {"year": year, "date": f"{year}-{month}-{day}"}
    return columns | ({"year": years.pop()} if dated and len(years) == 1 else {})
