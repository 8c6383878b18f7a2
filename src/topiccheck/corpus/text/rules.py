"""How texts become words. A result stores these values, so their names and meanings must not change."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal


@dataclass(frozen=True)
class Language:
    code: str
    case: str = "lower"  # a key of spelling.CASES
    apostrophe: str = "joins"  # a key of spelling.WORDS
    variants: dict[str, str] = field(default_factory=dict)  # letters that may be written for one another
    capitals: list[str] = field(default_factory=list)  # nouns that only their capital tells from a stop word
    stopwords: list[str] = field(default_factory=list)  # they also tell this language's sentences from the others'
    spellings: dict[str, str] = field(default_factory=dict)  # how the corpus usually writes a word that varies
    lemmas: dict[str, str] = field(default_factory=dict)  # those that led to the vocabulary


@dataclass(frozen=True)
class Rules:
    languages: list[Language] = field(default_factory=list)  # the main one first
    origin: Literal["texts", "counts", "model"] = "texts"  # where the vocabulary came from
    pretokenized: bool = False
    drop_links: bool = True
    drop_marks: bool = True  # Arabic and Hebrew vowel signs, and the stress marks of Cyrillic
    join_broken: bool = True
    broken: dict[str, bool] = field(default_factory=dict)  # whether to join, where the corpus overrules the usual way
    segmented: bool = False
    own_stopwords: list[str] | None = None  # in place of the languages'
    more_stopwords: list[str] = field(default_factory=list)
    phrases: list[str] = field(default_factory=list)  # as the user wrote them
    found_phrases: list[str] = field(default_factory=list)  # words with spaces between
    lemmas: bool = False
    strict: bool = False
    # Results that were stored without the rules below get these values.
    drop_markup: bool = False  # tags and entities, the headings of abstracts, and speakers' names
    short_names: bool = False  # 5G and R&D are words
    stop_patterns: list[str] = field(default_factory=list)  # the user's stop words in which * is any letters
    drop_handles: bool = False  # @name and u/name
    drop_quotations: bool = False  # lines that begin with >, in a corpus whose texts quote each other
    blocks: str | None = None  # their runs' hashes, as 8 bytes each in base 64. None: no block was looked for.

    def record(self) -> dict[str, Any]:
        return vars(self) | {"languages": [dict(vars(language)) for language in self.languages]}

    @classmethod
    def of(cls, record: dict[str, Any]) -> "Rules":
        return replace(cls(**record), languages=[Language(**language) for language in record["languages"]])
