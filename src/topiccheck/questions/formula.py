"""The right side of an R formula as terms. Nothing in it is ever evaluated as code.

Each column, or function of a column, is read here and replaced by a made-up name. formulaic parses what is left.
"""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from topiccheck.corpus.columns import listing, plain
from topiccheck.errors import InputError

MAX_LENGTH = 1000
MAX_TERMS = 64
MAX_BRACKETS = 20
GROUPINGS = ("C", "factor", "as.factor", "relevel")
# Each function's whole-number arguments after the column. Only the first may come without its name: in R, the next
# place in bs() and ns() is that of the knots.
SIZES = {"s": ("df",), "bs": ("df", "degree"), "ns": ("df",), "poly": ("degree",)}
FUNCTIONS = (*GROUPINGS, *SIZES, "log", "log1p", "sqrt", "center", "scale", "as.numeric", "as.Date", "I")

_QUOTED = r"""`[^`]+`|'[^']*'|"[^"]*"|[‘“][^’”]*[’”]"""
_CALL = re.compile(r"(?:\w+::)?([^\W\d][\w.]*)\s*\(\s*")
_NAME = re.compile(rf"{_QUOTED}|[\w.]+(?: +[\w.]+)*")
_ARGUMENT = re.compile(rf"\s*,((?:{_QUOTED}|\((?:{_QUOTED}|[^()])*+\)|[^(),])*+)")
_OPERATION = re.compile(rf"\s*(?:([<>=!]=|[<>])\s*({_QUOTED}|-? *\d[\d.-]*)|(\*\*|[-+*/^])\s*(-? *\d+(?:\.\d+)?))\s*\)")
_REFERENCE = re.compile(r"(?:(?:Treatment|contr\.treatment)\()?(?:(?:reference|ref|base)=)?(.+?)\)?", re.DOTALL)


@dataclass(frozen=True)
class Factor:
    """One column, or a function of one."""

    name: str  # as it stands in the name of a term
    column: str
    function: str = ""
    arguments: dict[str, str] = field(default_factory=dict, compare=False)


Term = tuple[Factor, ...]  # their interaction; the intercept has none


class _MistakeError(Exception):
    """Holds the sentence that follows "cannot be read"."""


def parse_formula(formula: str, columns: Sequence[str]) -> list[Term]:
    """The terms, with main effects before interactions. Knowing the columns lets a name hold any sign."""
    from formulaic.errors import FormulaicError
    from formulaic.parser import DefaultFormulaParser  # slow to import, and most audits have no formula

    if len(formula) > MAX_LENGTH:
        raise InputError(f"--effects has {len(formula):,} characters, and the limit is {MAX_LENGTH:,}. Shorten it.")
    try:
        outline, factors = _outline(formula.strip().removeprefix("~").lstrip(), columns)
        terms = _terms(DefaultFormulaParser().get_ast(outline), factors)
        if not any(terms):
            raise _MistakeError("It names no column")
    except (FormulaicError, RecursionError, TypeError):
        raise InputError(f'--effects "{listing([formula])}" cannot be read. Write it more simply.') from None
    except _MistakeError as cause:
        raise InputError(f'--effects "{listing([formula])}" cannot be read. {cause}.') from None
    return sorted(terms, key=len)


def _outline(rest: str, columns: Sequence[str]) -> tuple[str, dict[str, Factor]]:
    """The formula with made-up names, such as "f0 * f1", and what each stands for."""
    if re.match(r"[\w. ]+~", rest) and not any("~" in column for column in columns):
        raise _MistakeError("It has a left side. The topics' shares are what is explained, so give only what follows ~")
    outline, names = "", dict[Factor, str]()
    while True:
        before = _front(r"(?:^[-+]|\(\s*[-+]|[\s(])*" if not outline else r"(?:\(\s*[-+]|[\s(])*", rest)
        rest = rest[len(before) :]
        constant = r"1(?![\w.])" if re.search(r"[*/:]\s*$", outline + before) else r"1(?![\w.])|0(?=\s*(?:[-+)]|$))"
        if (name := _front(constant, rest)) and _longest(rest, columns) in ("", name):
            rest = rest[1:]
        else:
            factor, rest = _factor(rest, columns)
            name = names.setdefault(factor, f"f{len(names)}")
        after = _front(r"(?:[\s)]|(?:\^|\*\*)\s*[234]\b)*", rest)
        outline, rest = f"{outline}{before}{name}{after}", rest[len(after) :]
        if (depth := outline.count("(") - outline.count(")")) < 0 or outline.count("(") > MAX_BRACKETS:
            raise _MistakeError(f"Its brackets do not match, or it has more than {MAX_BRACKETS} pairs of brackets")
        if rest.startswith("|"):
            column = _longest(rest.lstrip("| "), columns) or "COL"
            raise _MistakeError(f"It has a random effect. To allow for texts that hang together, use --unit {column}")
        if rest.startswith(("^", "**")):
            raise _MistakeError("After ^ must come 2, 3 or 4")
        if not (sign := _front("[-+*/:]", rest)):
            if rest or depth:
                raise _unexpected(rest, "a closing bracket" if depth else "+, * or :")
            return " ".join(outline.split()), {name: factor for factor, name in names.items()}
        outline, rest = outline + sign, rest[1:]


def _front(pattern: str | re.Pattern[str], text: str) -> str:
    return match[0] if (match := re.match(pattern, text)) else ""


def _unexpected(rest: str, wanted: str) -> _MistakeError:
    found = f'It has "{listing([_front(_NAME, rest) or rest[0]])}"' if rest else "It ends"
    return _MistakeError(f'{found} where {wanted} should come. A formula looks like "party + s(year)"')


def _terms(node: Any, factors: dict[str, Factor]) -> list[Term]:
    """Those of a node of formulaic's tree. Its branches are counted first, since products grow fast."""
    branches = [_terms(branch, factors) for branch in getattr(node, "args", ())]
    if branches and node.operator.symbol in ("^", "**"):
        if len(base := branches[0]) == 1 and base[0]:
            raise _MistakeError(f"In a formula, ^ makes interactions. For a square, write I({base[0][0].name}^2)")
        if len(base) > MAX_TERMS / 5:
            raise _MistakeError(f"It has more than {MAX_TERMS} terms. Leave out some interactions")
    distinct: dict[frozenset[Factor], Term] = {}
    for coded in node.to_terms():
        term = tuple(factors[one.expr] for one in coded.factors if one.expr in factors)
        distinct.setdefault(frozenset(term), term)
    if len(distinct) > MAX_TERMS:
        raise _MistakeError(f"It has more than {MAX_TERMS} terms. Leave out some interactions")
    return list(distinct.values())


def _longest(text: str, columns: Sequence[str]) -> str:
    """The longest beginning of the text that is a column's name."""
    names = set(map(plain, columns))
    ends = (match.end() for match in re.finditer(r"\S(?!\w)", text[: 2 * max(map(len, names)) + 1]))
    return max((text[:end] for end in ends if plain(text[:end]) in names), key=len, default="")


def _factor(text: str, columns: Sequence[str]) -> tuple[Factor, str]:
    """The column or function with which the text begins, and the text after it."""
    known, call = _longest(text, columns), _CALL.match(text)
    if call and len(known) <= len(call[0].partition("(")[0]):
        return _call(call[1], text[call.end() :], columns)
    if not (written := max(known, _front(_NAME, text), key=len)):
        raise _unexpected(text, "a column")
    name = written[1:-1] if written != known and re.fullmatch(_QUOTED, written) else written
    if plain(name) not in map(plain, columns):
        close = difflib.get_close_matches(name, columns, 1)
        remedy = f'Did you mean "{listing(close)}"?' if close else "Name one of them, or add it with --meta."
        found = f'--effects names "{listing([name])}", but the input has no column of that name.'
        raise InputError(f"{found} It has: {listing(columns, 20)}. {remedy}")
    return Factor(name, name), text[len(written) :]


def _call(function: str, text: str, columns: Sequence[str]) -> tuple[Factor, str]:
    if function not in (*FUNCTIONS, "Q"):
        raise _MistakeError(f"It calls {listing([function])}(), and the functions are {', '.join(FUNCTIONS)}")
    inner, text = _factor(text, columns)
    wrapped = GROUPINGS if function == "relevel" else () if function in GROUPINGS else ("as.numeric", "as.Date")
    if inner.function and inner.function not in wrapped:
        raise _MistakeError(f"{function}() takes a column, and not {inner.name}. Add that as a column with --meta")
    shown = inner.name if inner.function or inner.name.isidentifier() else f"`{inner.name}`"
    if function == "I":
        if not (match := _OPERATION.match(text)):
            raise _MistakeError("I() takes a column, one sign and a value, as in I(year - 1990) or I(year >= 2001)")
        sign, value = match[1] or match[3], match[2] or match[4]
        quoted = re.fullmatch(_QUOTED, value)
        value = value[1:-1] if quoted else value.replace(" ", "")
        name = f"I({shown} {sign} {repr(value) if quoted else value})"
        arguments = {"sign" if match[1] else "operator": sign, "value": value}
        return Factor(name, inner.column, function, arguments), text[match.end() :]
    given = []
    while match := _ARGUMENT.match(text):
        given.append(re.sub(rf"({_QUOTED})|(?<=[^\w.])\s+|\s+(?![\w.])", _tidy, match[1].strip()))
        text = text[match.end() :]
    if not (text := text.lstrip()).startswith(")"):
        raise _unexpected(text, "a closing bracket")
    name = f"{function}({', '.join([shown, *given])})"
    return Factor(name, inner.column, "" if function == "Q" else function, _arguments(function, given)), text[1:]


def _tidy(match: re.Match[str]) -> str:
    """Drop a space beside a sign, and give a text plain quotes."""
    return "" if not match[1] else f'"{match[1][1:-1]}"' if "'" in match[1][1:-1] else f"'{match[1][1:-1]}'"


def _arguments(function: str, given: list[str]) -> dict[str, str]:
    if function in GROUPINGS and given:
        match = _REFERENCE.fullmatch(given[0])
        if len(given) > 1 or not match or not re.fullmatch(r"'[^']*'|\"[^\"]*\"|[\w. -]+", match[1]):
            raise _MistakeError(f"{function}() takes a column and a reference group, as in C(party, ref='lab')")
        by_place = match[1].isdecimal() and (function == "relevel" or "base=" in given[0])  # as R counts its levels
        return {"reference": match[1][1:-1] if match[1][0] in "'\"" else match[1]} | (
            {"place": match[1]} if by_place else {}
        )
    names, arguments = SIZES.get(function, ()), {}
    for place, argument in enumerate(given):
        name, _, value = argument.rpartition("=")
        name = name or (names[0] if names and place == 0 else "")
        if name not in names or not re.fullmatch("[1-9][0-9]?", value):
            takes = f", then {' and '.join(names)} from 1 to 99" if names else " and nothing more"
            takes += ", as in bs(year, df=5, degree=2)" if function == "bs" else ""
            raise _MistakeError(f'{function}() takes a column{takes}, but was given "{listing([argument])}"')
        arguments[name] = value
    return arguments
