"""Every option, declared once for the library, the command and the stored record."""

import dataclasses
import difflib
import inspect
import math
import numbers
import os
import re
import shlex
import subprocess
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ParamSpec, TypeVar

from topiccheck import limits
from topiccheck.errors import InputError

CALENDAR_PERIODS = ("hour", "day", "week", "month", "quarter", "year", "decade")
GROUPS = ("Input", "Words", "Questions", "Model", "Checks", "Running")
INPUT, WORDS, QUESTIONS, MODEL, CHECKS, RUNNING = GROUPS
ITERATIONS = 1000
AUTO = "auto"  # for --time or --by: the column that the table suggests
SUGGESTED = "suggested"  # for --names: those that a language model has suggested
_TOPICS: dict[str, Any] = {"kind": int, "low": 0, "high": limits.MAX_TOPICS - 1, "several": True}
P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True)
class Rule:
    """How an option appears on the command line, and which values it takes."""

    group: str
    metavar: str | None  # None: only the library has this option
    help: str
    kind: type = str
    low: float = -math.inf
    high: float = math.inf
    words: tuple[str, ...] = ()  # allowed words; with kind int, a number is allowed too
    several: bool = False  # its flag may be repeated, as may that of any option of kind tuple
    opposite: str = ""  # the flag that turns off what is on by default

    @property
    def repeats(self) -> bool:
        return self.several or self.kind is tuple


def _option(default: Any, *rule: Any, **bounds: Any) -> Any:
    return dataclasses.field(default=default, metadata={"rule": Rule(*rule, **bounds)})


@dataclass(frozen=True, kw_only=True)
class Common:
    """The options of every workflow. None means that the option is off, or that its value is chosen from the data."""

    text: str | Sequence[str] = _option(
        "text", INPUT, "COL", "The column that holds the text. Repeat it to join several.", tuple
    )
    id: str | None = _option(None, INPUT, "COL", 'The column of document ids. Default: "id", else the row number.')
    meta: Any = _option(None, INPUT, "TABLE", "A table of further columns, joined by id.", object)
    encoding: str | None = _option(None, INPUT, "NAME", "The files' encoding, such as cp1252. Default: detected.")
    verbatim: bool = _option(
        False, INPUT, "", "Take cells and lines as they are, with no guess at speakers, markup or headers.", bool
    )
    date_format: str | None = _option(
        None, INPUT, "FORMAT", "How dates are written, such as %d/%m/%Y, or excel, unix, unix-ms or number."
    )
    word_list: Any = _option(None, INPUT, "FILE", "For a corpus of counts: its words, one a line.", object)

    language: str | None = _option(None, WORDS, "CODE", "The texts' language, such as fr. Default: noticed from them.")
    stopwords: Any = _option(None, WORDS, "FILE|none", "Your own stop words in place of ours, or none.", object)
    more_stopwords: Any = _option(
        None, WORDS, "FILE|WORD,...", "Words to remove besides the stop words.", object, several=True
    )
    min_count: int | None = _option(
        None, WORDS, "N", "Drop words seen fewer times than this. Default: by the corpus's size.", int, 1
    )
    max_vocabulary: int = _option(
        50_000, WORDS, "N", "Keep only this many of the most frequent words.", int, 2, limits.MAX_VOCABULARY
    )
    min_length: int | None = _option(None, WORDS, "N", "Drop documents with fewer tokens. Default: 1.", int, 1)
    drop_copies: bool = _option(
        True, WORDS, "", "Count texts that are the same or nearly so once, or keep all.", bool, opposite="--keep-copies"
    )
    pretokenized: bool = _option(False, WORDS, "", "Take whatever stands between spaces as a word.", bool)
    phrases: Any = _option(None, WORDS, "FILE", 'Word sequences to keep as one word, such as "corn laws".', object)
    find_phrases: bool = _option(False, WORDS, "", "Learn such sequences from the corpus.", bool)
    lemmas: bool = _option(False, WORDS, "", "Count each word under its dictionary form.", bool)
    cleanup: str | None = _option(
        None,
        WORDS,
        "none|strict",
        "none counts repeated blocks, quoted replies and handles too. strict cleans words as de Waal and Barnard do.",
        words=("none", "strict"),
    )
    tokenizer: Callable[[str], list[str]] | None = _option(None, WORDS, None, "A function from text to words.", object)

    time: str | None = _option(
        None, QUESTIONS, "COL", "The column of dates or years, or auto, or none. Checks drift and draws curves."
    )
    period: str | int | None = _option(
        None,
        QUESTIONS,
        "PERIOD",
        "hour, day, week, month, quarter, year, decade, or a number of years. Default: the finest that gives a band.",
        int,
        1,
        10_000,
        words=CALENDAR_PERIODS,
    )
    by: Sequence[str] = _option((), QUESTIONS, "COL", "A grouping, such as a party, or auto. May be repeated.", tuple)
    unit: str | None = _option(
        None, QUESTIONS, "COL", "What hangs together, such as a sitting. Default: chosen for each variable."
    )
    label: str | None = _option(None, QUESTIONS, "COL", "Known labels to compare the topics with.")
    decimal: str | None = _option(
        None,
        QUESTIONS,
        "point|comma",
        "The decimal mark, where numbers such as 1.200 leave it open.",
        words=("point", "comma"),
    )
    not_missing: Sequence[str] = _option(
        (), QUESTIONS, "VALUE", "A real value that looks like a missing one, such as NA or 999. May be repeated.", tuple
    )

    runs: int = _option(16, MODEL, "N", "How many times to fit the model.", int, 1, limits.MAX_RUNS)
    iterations: int | None = _option(
        None,
        MODEL,
        "N",
        f"Sweeps in each run. Default: {ITERATIONS}. On a large corpus, most visit a sample.",
        int,
        1,
        limits.MAX_ITERATIONS,
    )
    optimize_every: int = _option(20, MODEL, "N", "Sweeps between estimates of the priors. 0 is off.", int, 0)
    exact: bool = _option(False, MODEL, "", "Keep to the exact sampler on a large corpus too, which is slower.", bool)
    holdout: float = _option(0.0, MODEL, "FRACTION", "The share of units set aside for perplexity.", float, 0, 0.9)

    replications: int = _option(100, CHECKS, "N", "Replications in each drift check.", int, 10, limits.MAX_REPLICATIONS)
    drift_threshold: float = _option(0.03, CHECKS, "X", "The excess from which a topic drifts.", float, 0)
    strong_threshold: float = _option(0.08, CHECKS, "X", "The excess from which drift is strong.", float, 0)
    fdr_threshold: float = _option(0.05, CHECKS, "X", "The false discovery rate allowed over topics.", float, 0, 1)

    seed: int = _option(1, RUNNING, "N", "The same seed gives the same result.", int, 0, 2**63)
    jobs: int | None = _option(None, RUNNING, "N", "Threads to use. Default: all cores.", int, 1, 4096)
    scheduler: str | None = _option(None, RUNNING, "ADDRESS", "A Dask scheduler whose workers do the work.")
    executor: Any = _option(None, RUNNING, None, "A concurrent.futures executor or a Dask client.", object)


@dataclass(frozen=True, kw_only=True)
class Reading:
    """The options that decide what the documents are. They cannot change once a model is fitted."""

    where: Sequence[str] = _option(
        (), INPUT, "CONDITION", 'Keep only some rows, as in "year>=1945" or "role!=chair". May be repeated.', tuple
    )
    split: str | int | None = _option(
        None,
        WORDS,
        "sentences|paragraph|N|none",
        "Cut texts into whole sentences of about 100 words in all (sentences:60 for 60), paragraphs or N words, or "
        "keep them whole. Default: long texts into sentences, and transcripts into turns.",
        int,
        1,
        words=("sentences", "paragraph", "none"),
    )


@dataclass(frozen=True, kw_only=True)
class Fitting:
    """The options of an audit or a check, which `compare` either lacks or takes as lists."""

    model: str = _option("lda", MODEL, "lda|gap", "Latent Dirichlet allocation or Gamma-Poisson.")
    topics: int | None = _option(
        None, MODEL, "K", "The number of topics. Default: by the corpus's size.", int, 1, limits.MAX_TOPICS
    )
    alpha: float | None = _option(
        None, MODEL, "X", "Each topic's starting prior in a document. Default: 5/K (gap: 0.1).", float, 1e-6, 1e4
    )
    beta: float | None = _option(
        None, MODEL, "X", "Each word's starting prior in a topic. Default: 0.01.", float, 1e-6, 1e4
    )
    effects: str | None = _option(
        None, QUESTIONS, "FORMULA", 'How shares depend on columns, as in "party + year". Default: the groups of --by.'
    )
    weights: str | None = _option(None, QUESTIONS, "COL", "The column of survey weights.")
    per: str = _option(
        "word",
        QUESTIONS,
        "word|text",
        "Whether each word or each text counts equally in curves and effects.",
        words=("word", "text"),
    )
    subset: Sequence[str] = _option(
        (), QUESTIONS, None, "Conditions on the documents of curves and effects, as `where` sets in ask.", tuple
    )
    no_texts: bool = _option(False, CHECKS, "", "Keep only the start of each text in the result.", bool)
    cite: Sequence[str] = _option(
        (), CHECKS, "COL", "A further column to show with passages, in what is passed on. May be repeated.", tuple
    )
    embeddings: Any = _option(
        None, CHECKS, "MODEL", "A sentence model to learn subjects with: auto, a hub name or a folder.", object
    )


@dataclass(frozen=True, kw_only=True)
class GivenModel:
    """The thresholds of stability, which decide the verdicts only for a model from another tool."""

    stable_threshold: float = _option(0.8, CHECKS, "X", "The stability that a sound topic needs.", float, 0, 1)
    shaky_threshold: float = _option(0.6, CHECKS, "X", "The stability below which it is unreliable.", float, 0, 1)


@dataclass(frozen=True, kw_only=True)
class Judging:
    """The options that add to the log of judgements. They are read once, and no study keeps them."""

    themes: Any = _option(None, CHECKS, "FILE", "Topics to add together: a table with topic and theme.", object)
    names: Any = _option(None, CHECKS, "FILE", "A table with topic and name, or suggested for a model's.", object)
    divide: Any = _option(None, CHECKS, "N", "Divide a topic in two. May be repeated.", **_TOPICS)
    set_aside: Any = _option(None, CHECKS, "N", "Leave a topic out of the findings. May be repeated.", **_TOPICS)
    codes: Any = _option(None, CHECKS, "SHEET", "A coded sheet. Repeat it for further coders.", object, several=True)
    reader: Any = _option(None, CHECKS, "MODEL", "A language model that suggests names and codes passages.", object)
    reader_url: str | None = _option(None, CHECKS, "URL", "The address of its server, to which passages are sent.")
    read: int | None = _option(
        None, CHECKS, "N", "How many passages it codes. Default: 1,500. With 0 it only suggests names.", int, 0
    )


@dataclass(frozen=True, kw_only=True)
class Options(Common, Reading, Fitting, GivenModel, Judging):
    """A checked request. A study stores its values in parts, and puts them together again for the checks."""

    keywords: Any = _option(
        None, MODEL, "FILE", 'Words to start topics from, in lines like "health: nhs, care".', object
    )

    def __post_init__(self) -> None:
        for name, rule in RULES.items():
            value = getattr(self, name)
            if value is not None:
                object.__setattr__(self, name, _checked(name, rule, value))
        if len(self.text) < 2:  # one column is a plain name, as results have always recorded it
            object.__setattr__(self, "text", self.text[0] if self.text else "text")
        object.__setattr__(self, "model", self.model.strip().lower())
        if self.period is not None and self.time is None:
            raise InputError("--period needs dates to cut into periods. Name their column with --time.")
        if self.shaky_threshold > self.stable_threshold:
            raise InputError("--shaky-threshold is above --stable-threshold. Lower it.")
        if self.drift_threshold > self.strong_threshold:
            raise InputError("--drift-threshold is above --strong-threshold. Lower it.")

    @property
    def text_columns(self) -> tuple[str, ...]:
        return (self.text,) if isinstance(self.text, str) else tuple(self.text)

    def updated(self, given: Mapping[str, Any], allowed: Collection[str] | None = None) -> "Options":
        """Apply a caller's keyword arguments, naming any that is unknown. None restores the default."""
        allowed = RULES if allowed is None else allowed
        for name in given:
            if name not in allowed:
                close = difflib.get_close_matches(name, allowed, 1)
                remedy = f"Did you mean {close[0]}?" if close else f"It takes: {', '.join(allowed)}."
                raise InputError(f"{name} is not an option of this function. {remedy}")
        values = {name: getattr(Options, name) if value is None else value for name, value in given.items()}
        return dataclasses.replace(self, **values)

    def record(self) -> dict[str, Any]:
        """Return all the options as JSON values."""
        return recorded({name: getattr(self, name) for name in RULES})


_FIELDS = sorted(dataclasses.fields(Options), key=lambda field: GROUPS.index(field.metadata["rule"].group))
RULES: dict[str, Rule] = {field.name: field.metadata["rule"] for field in _FIELDS}


def takes(arguments: Callable[P, Any]) -> Callable[[Callable[..., T]], Callable[P, T]]:
    """Show help(), editors and type checkers the fields of a dataclass in place of a function's **options."""

    def decorate(function: Callable[..., T]) -> Callable[P, T]:
        listed = inspect.signature(arguments).parameters.values()
        vars(function)["__signature__"] = inspect.signature(function).replace(parameters=list(listed))
        described = (f"    {one.name}: {RULES[one.name].help}\n" for one in listed if one.name in RULES)
        function.__doc__ = f"{function.__doc__}\n{''.join(described)}"
        return function

    return decorate


def is_split(split: str | int | None) -> bool:
    """Return whether texts were cut under this value of the option. Once they are read, None means that none was."""
    return split not in (None, "none")


def declared_in(*classes: Any) -> list[str]:
    own = {field.name for one in classes for field in dataclasses.fields(one)}
    return [name for name in RULES if name in own]


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def as_command(*words: str) -> str:
    """Return the words as a line for this machine's shell."""
    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)(words)


def in_groups(*groups: str) -> list[str]:
    """Return the names of the options in these groups."""
    return [name for name, rule in RULES.items() if rule.group in groups]


OF_AN_AUDIT = [name for name in RULES if name not in declared_in(GivenModel)]
ASKABLE = [*in_groups(QUESTIONS, CHECKS), "meta", "where", "date_format", "jobs", "scheduler", "executor"]
JUDGING = declared_in(Judging)
OF_THE_QUESTION = [name for name in ASKABLE if name not in (*JUDGING, "where")]  # a question's `where` is `subset`
OF_THE_FIT = [name for name in RULES if name not in (*JUDGING, *OF_THE_QUESTION)]
OF_ONE_MACHINE = ("jobs", "scheduler", "executor")  # which no store keeps


def recorded(values: Mapping[str, Any]) -> dict[str, Any]:
    """Return options as JSON values. An object that JSON cannot hold is described by its type."""
    return {name: _plain(value) for name, value in values.items()}


def _checked(name: str, rule: Rule, value: Any) -> Any:
    if rule.kind is tuple:
        return tuple(dict.fromkeys(map(str, value if isinstance(value, list | tuple) else [value])))
    if rule.several and rule.kind is int:
        one, items = dataclasses.replace(rule, several=False), value if _is_list(value) else [value]
        return tuple(_checked(name, one, item) for item in items) or None
    if name == "split" and (
        size := re.fullmatch(r"sentences?(?:[ :=]+([1-9][0-9]{0,8}))?", str(value).strip().lower())
    ):
        return f"sentences:{size[1] or 100}"
    if rule.words and str(value).strip().lower() in rule.words:
        return str(value).strip().lower()
    allowed = list(rule.words)
    if rule.kind in (int, float):
        number = _number(value)
        if rule.low <= number <= rule.high and math.isfinite(number) and (rule.kind is float or number == int(number)):
            return rule.kind(number)
        span = f"of at least {rule.low:,}" if rule.high == math.inf else f"from {rule.low:,} to {rule.high:,}"
        allowed.append(f"a {'whole ' if rule.kind is int else ''}number {span}")
    if allowed:
        raise InputError(f"{flag(name)} must be {' or '.join(allowed)}, but is {value!r}.")
    return value if rule.kind is object else rule.kind(value)


def _is_list(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)


def _number(value: Any) -> float:
    if isinstance(value, numbers.Integral) or (isinstance(value, str) and value.isdecimal() and len(value) < 99):
        return int(value)
    try:
        return float(value)
    except (TypeError, ValueError):
        return math.nan


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return f"<{type(value).__name__}>"
