"""The right side of an R formula, parsed into terms. Nothing in it is ever evaluated as code."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from topiccheck.corpus.columns import listing, plain
from topiccheck.errors import InputError

MAX_LENGTH = 1000
MAX_TERMS = 64
MAX_DEPTH = 20
GROUPINGS = ("C", "factor", "as.factor", "relevel")
# Each function's whole-number arguments after the column, in their order.
SIZES = {"s": ("df",), "bs": ("df", "degree"), "ns": ("df",), "poly": ("degree",)}
PLAIN = ("log", "log1p", "sqrt", "center", "scale", "as.numeric")
FUNCTIONS = (*GROUPINGS, *SIZES, *PLAIN, "I")
OPERATORS = ("^", "**", "+", "-", "*", "/", "<", "<=", ">", ">=", "==", "!=")

_NUMBER = re.compile(r"[0-9]+(\.[0-9]+)?")
_TOKEN = re.compile(
    r"""`(?P<name>[^`]+)`|['"‘“](?P<text>(?<=')[^']*|(?<=")[^"]*|(?<=[‘“])[^’”]*)['"’”]"""
    r"|(?P<function>[^\W\d][\w.]*)(?=\s*\()|(?P<word>[\w.]+(?: +[\w.]+)*)|(?P<sign>\*\*|[<>=!]=|\S)"
)
_REFERENCE = re.compile(r"(?:(?:Treatment|contr\.treatment)\()?(?:(?:reference|ref|base)=)?(.+?)\)?", re.DOTALL)


@dataclass(frozen=True)
class Factor:
    """One column, or a function of one."""

    name: str  # as it stands in the name of a term
    column: str
    function: str = ""
    arguments: dict[str, str] = field(default_factory=dict, compare=False)


Term = tuple[Factor, ...]  # their interaction; the intercept has none


def parse_formula(formula: str, columns: Sequence[str]) -> list[Term]:
    """The terms, with main effects before interactions. Knowing the columns lets a name hold any sign."""
    if len(formula) > MAX_LENGTH:
        raise InputError(f"--effects has {len(formula):,} characters, and the limit is {MAX_LENGTH:,}. Shorten it.")
    parser = _Parser(formula, columns)
    parser.accept("~")
    terms = parser.sum([()])
    if parser.tokens:
        raise parser.unexpected("+, * or :")
    if not any(terms):
        raise parser.error("It names no column")
    return sorted(terms, key=len)


def _tokens(formula: str, columns: Sequence[str]) -> list[tuple[str, str]]:
    """Pairs of a kind and a text. The longest column name that fits is one token."""
    tokens, rest = [], formula.strip()
    names = {plain(column) for column in columns if not _NUMBER.fullmatch(column)}
    longest = max(map(len, names), default=0)
    while match := _TOKEN.match(rest):
        kind, end = str(match.lastgroup), match.end()
        text = match[kind]
        for length in range(min(len(rest), 2 * longest), end, -1) if kind in ("word", "function") else ():
            if plain(rest[:length]) in names and rest[length - 1] != " " and not re.match(r"\w", rest[length:]):
                kind, text, end = "word", rest[:length], length
                break
        if kind == "word":
            kind = "number" if _NUMBER.fullmatch(text) else "name"
        tokens.append((kind, text))
        rest = rest[end:].lstrip()
    return tokens


class _Parser:
    """Recursive descent, with R's precedence: + and -, then * and /, then :, then ^."""

    def __init__(self, formula: str, columns: Sequence[str]) -> None:
        self.formula, self.columns, self.tokens, self.depth = formula, columns, _tokens(formula, columns), 0
        if ("sign", "~") in self.tokens[1:]:
            raise self.error(
                "It has a left side. The topics' shares are what is explained, so give only what follows ~"
            )

    def error(self, cause: str) -> InputError:
        return InputError(f'--effects "{listing([self.formula])}" cannot be read. {cause}.')

    def unexpected(self, wanted: str) -> InputError:
        found = f'It has "{listing([self.tokens[0][1]])}"' if self.tokens else "It ends"
        return self.error(f'{found} where {wanted} should come. A formula looks like "party + s(year)"')

    def accept(self, *signs: str) -> str:
        return self.take("sign") if self.tokens and self.tokens[0] in [("sign", sign) for sign in signs] else ""

    def take(self, *kinds: str) -> str:
        return self.tokens.pop(0)[1] if self.tokens and self.tokens[0][0] in kinds else ""

    def close(self) -> None:
        if not self.accept(")"):
            raise self.unexpected("a closing bracket")

    def distinct(self, terms: list[Term]) -> list[Term]:
        first: dict[frozenset[Factor], Term] = {}
        for term in terms:
            first.setdefault(frozenset(term), tuple(dict.fromkeys(term)))
        if len(first) > MAX_TERMS:
            raise self.error(f"It has more than {MAX_TERMS} terms. Leave out some interactions")
        return list(first.values())

    def cross(self, left: list[Term], right: list[Term]) -> list[Term]:
        return self.distinct([one + other for one in left for other in right])

    def sum(self, terms: list[Term]) -> list[Term]:
        sign = self.accept("+", "-") or "+"
        while sign:
            if self.tokens[:1] == [("number", "0")]:
                sign, self.tokens[0] = "+" if sign == "-" else "-", ("number", "1")
            more = self.product()
            kept = [term for term in terms if set(term) not in map(set, more)]
            terms, sign = self.distinct(terms + more) if sign == "+" else kept, self.accept("+", "-")
        return terms

    def product(self) -> list[Term]:
        terms = self.interaction()
        while sign := self.accept("*", "/"):
            more = self.interaction()
            added = more + self.cross(terms, more) if sign == "*" else self.cross([sum(terms, ())], more)
            terms = self.distinct(terms + added)
        return terms

    def interaction(self) -> list[Term]:
        terms = self.power()
        while self.accept(":"):
            terms = self.cross(terms, self.power())
        return terms

    def power(self) -> list[Term]:
        terms = base = self.atom()
        if self.accept("^", "**"):
            if len(base) == 1 and base[0]:
                raise self.error(f"In a formula, ^ makes interactions. For a square, write I({base[0][0].name}^2)")
            if (exponent := self.take("number")) not in ("2", "3", "4"):
                raise self.error("After ^ must come 2, 3 or 4")
            for _ in range(int(exponent) - 1):
                terms = self.cross(terms, base)
        return terms

    def atom(self) -> list[Term]:
        if self.accept("("):
            self.depth += 1
            if self.depth > MAX_DEPTH:
                raise self.error(f"It has more than {MAX_DEPTH} pairs of brackets")
            terms = self.sum([])
            self.close()
            return terms
        if self.tokens[:1] == [("number", "1")]:
            self.tokens.pop(0)
            return [()]
        if function := self.take("function"):
            return [(self.call(function),)]
        column = self.column()
        return [(Factor(column, column),)]

    def column(self) -> str:
        if not (name := self.take("name", "text")):
            raise self.unexpected("a column")
        if plain(name) not in map(plain, self.columns):
            close = difflib.get_close_matches(name, self.columns, 1)
            remedy = f'Did you mean "{listing(close)}"?' if close else "Name one of them, or add it with --meta."
            found = f'--effects names "{listing([name])}", but the input has no column of that name.'
            raise InputError(f"{found} It has: {listing(self.columns, 20)}. {remedy}")
        return name

    def call(self, function: str) -> Factor:
        if function not in (*FUNCTIONS, "Q"):
            raise self.error(f"It calls {listing([function])}(), and the functions are {', '.join(FUNCTIONS)}")
        self.accept("(")
        if function == "relevel" and self.tokens[:1] in ([("function", inner)] for inner in GROUPINGS[:-1]):
            inner = self.call(self.take("function"))
            column, shown = inner.column, inner.name
        else:
            column = self.column()
            shown = column if column.isidentifier() else f"`{column}`"
        if function == "I":
            operator = self.accept(*OPERATORS)
            quoted = operator in ("==", "!=") and self.take("text")
            value = quoted or self.accept("-") + self.take("number")
            if not operator or value in ("", "-") or not self.accept(")"):
                raise self.error("I() takes a column, one sign and a value, as in I(year - 1990) or I(year >= 2001)")
            name = f"I({shown} {operator} {repr(value) if quoted else value})"
            return Factor(name, column, function, {"operator": operator, "text" if quoted else "number": value})
        given = []
        while self.accept(","):
            given.append(self.argument())
        self.close()
        name = f"{function}({', '.join([shown, *given])})"
        return Factor(name, column, "" if function == "Q" else function, self.arguments(function, given))

    def argument(self) -> str:
        """Its text, up to the next comma or bracket of the call."""
        written, depth = "", 0
        while self.tokens and (depth or self.tokens[0] not in (("sign", ","), ("sign", ")"))):
            kind, text = self.tokens.pop(0)
            depth += (kind, text) == ("sign", "(")
            depth -= (kind, text) == ("sign", ")")
            written += text if kind != "text" else f'"{text}"' if "'" in text else f"'{text}'"
        return written

    def arguments(self, function: str, given: list[str]) -> dict[str, str]:
        if function in GROUPINGS and given:
            match = _REFERENCE.fullmatch(given[0])
            if len(given) > 1 or not match or not re.fullmatch(r"'[^']*'|\"[^\"]*\"|[\w. -]+", match[1]):
                raise self.error(f"{function}() takes a column and a reference group, as in C(party, ref='lab')")
            return {"reference": match[1][1:-1] if match[1][0] in "'\"" else match[1]}
        names, arguments = SIZES.get(function, ()), {}
        for place, argument in enumerate(given):
            name, _, value = argument.rpartition("=")
            name = name or (names[place] if place < len(names) else "")
            if name not in names or not re.fullmatch("[1-9][0-9]?", value):
                takes = f", then {' and '.join(names)} from 1 to 99" if names else " and nothing more"
                raise self.error(f'{function}() takes a column{takes}, but was given "{listing([argument])}"')
            arguments[name] = value
        return arguments
