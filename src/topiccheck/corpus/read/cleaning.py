"""Texts without the markup and the publishers' notices that came with them."""

import re
from collections import ChainMap, Counter
from collections.abc import Collection, Iterable, Iterator
from typing import Literal

from topiccheck.corpus.columns import counted, listing, plain
from topiccheck.corpus.read.markup import without_markup
from topiccheck.corpus.read.notices import ABSTRACT, split_headings, split_notices
from topiccheck.corpus.read.text_cells import Document, Turns
from topiccheck.errors import InputError
from topiccheck.notes import EXAMPLES, Note

Cleaning = Literal["none", "notices", "all"]

_WRITTEN_OBJECT = re.compile(r"""b['"].*['"]|\[?\{['"][^'"]{1,50}['"]: ?.*\}\]?""", re.DOTALL)
_REMOVED = {
    "markup": ("tags or entities", "text"),
    "notices": ("a copyright line or a placeholder", "abstract"),
    "headings": ("headings", "abstract"),
}


def cleaned(
    documents: Iterable[Document], name: str, columns: tuple[str, ...], cleaning: Cleaning, notes: list[Note]
) -> Iterator[Document]:
    """The cells of several columns become one text. Only abstracts lose their notices."""
    abstracts = [cleaning != "none" and bool(ABSTRACT.fullmatch(plain(column))) for column in columns]
    counts, examples = Counter[str](), dict[str, dict[str, str]]()

    def note(kind: str, found: dict[str, str]) -> None:
        if any(found.values()):
            counts[kind] += 1
            examples[kind] = found | examples.get(kind, {})

    def clean(text: str, abstract: bool) -> str:
        counts["objects"] += text[:1] in "b[{" and bool(_WRITTEN_OBJECT.fullmatch(text))
        if cleaning == "all" and ("<" in text or "&" in text):
            text, first = without_markup(text, name)
            note("markup", {"": first})
        if abstract:
            text, found = split_notices(text)
            note("notices", found)
        if abstract and cleaning == "all":
            text, first = split_headings(text)
            note("headings", {"": first})
        return text

    for text, record in documents:
        counts["texts"] += 1
        if isinstance(text, tuple):
            text = "\n\n".join(filter(None, map(clean, text, abstracts)))
        elif isinstance(text, str):
            text = clean(text, abstracts[0])
        elif isinstance(text, Turns):
            text = Turns(text.speakers, [clean(turn, False) for turn in text.texts])
        yield text, record
    shown = {kind: listing(f'"{one.strip()[:55]}"' for one in found.values()) for kind, found in examples.items()}
    for kind, (what, noun) in _REMOVED.items():
        if counts[kind]:
            message = f"Removed {what} from {counted(counts[kind], noun)} in {name}. --verbatim keeps them."
            brief = f"{what} removed from {counted(counts[kind], noun)} (--verbatim)"
            notes.append(Note.choice(f"{kind}-removed", f"{message}{EXAMPLES}{shown[kind]}.", brief))
    if cleaning == "all" and counts["objects"] > counts["texts"] / 2:
        raise InputError(
            f"The texts in {name} look like written-out objects, such as b'...' or {{'text': ...}}, whose keys and "
            "escapes would count as words. Export the text itself, or add --verbatim to read them as they are."
        )


def notice_warnings(texts: Collection[str]) -> list[Note]:
    """Warn if many of these texts still hold a publisher's notice, too short or varied to be found as a block."""
    found = [notices for text in texts if (notices := split_notices(text[-2000:])[1])]
    if len(found) <= len(texts) / 10:
        return []
    shown = listing(f'"{one.strip()[:55]}"' for one in ChainMap(*found).values())
    message = (
        "Many texts hold a copyright line or a placeholder. Their words may make a topic. "
        f'A column named "abstract" loses them.{EXAMPLES}{shown}.'
    )
    return [Note.warning("notices-kept", message)]
