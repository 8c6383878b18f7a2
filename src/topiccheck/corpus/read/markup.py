"""HTML and XML as trees, and trees as plain text with blank lines between paragraphs."""
# ruff: noqa: SIM905

import html
import re
from collections.abc import Callable
from html.entities import html5
from typing import Any

from lxml import etree

from topiccheck.corpus.columns import listing
from topiccheck.corpus.read.files import Damaged

Element = Any
PARAGRAPH, LINE, JOIN = "\u2029", "\u2028", "\uffff"  # what an element puts between texts. JOIN takes spaces away.
Spacing = Callable[[Element], str | None]  # what stands on either side of an element, or None to leave it out

_INLINE = set(
    "a abbr acronym b bdi bdo big cite code del dfn em font i ins kbd mark nobr q s samp small span strike strong "
    "sub sup time tt u var wbr bold italic inf sc underline monospace ruby rb "
    "styled-content named-content ext-link xref".split()
)
_BLOCKS = set(
    "p div hr h1 h2 h3 h4 h5 h6 ul ol li dl dt dd table tbody thead tr td th blockquote pre center img figure "
    "figcaption section article html body para sec list list-item abstracttext".split()
)
_HEADINGS = {"title", "header", "caption", "address", "aside", "main"}
_UNREAD = {"head", "script", "style", "noscript", "template", "svg", "nav", "footer", "select", "button", "rt", "rp"}
_UNREAD |= {"copyrightinformation", "copyright-statement", "tex-math", "annotation"}
_TAG = re.compile(
    r"""<(?:(/?)([A-Za-z][\w.-]*+(?::[A-Za-z][\w-]*+)?)"""
    r"""((?:\s++[\w:-]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s<>]++)(?:\s++[a-z-]++(?![:\w]|\s*=))*+)*+)\s*+(/?)>"""
    r"|(!--[^<>]*-->|!\[CDATA\[|!(?i:doctype)[^<>]*>|\?xml[^<>]*>))?"
)
_ENTITY = re.compile(r"&(?:amp;)*+(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z]\w{1,30});|&(?:amp;)+")
_NAMED_ENTITY = re.compile(rb"&(\w{1,30});")
_XML_ENTITIES = ("amp", "lt", "gt", "quot", "apos")


def parse_xml(source: str | bytes, name: str) -> Element:
    """Bytes are read in the encoding that they declare.

    No entity is fetched, and no DTD. Those that HTML names are known, as are the plain ones of the file itself.
    """

    def known(entity: re.Match[bytes]) -> bytes:
        key = entity[1].decode()
        letters = "" if key in _XML_ENTITIES else html5.get(f"{key};", "")
        return own.get(entity[1]) or "".join(f"&#{ord(letter)};" for letter in letters).encode() or entity[0]

    data, encoding = (source, None) if isinstance(source, bytes) else (source.encode(errors="replace"), "utf-8")
    own: dict[bytes, bytes] = {}
    declared = re.findall(rb"""<!ENTITY\s+(\w+)\s+["']([^"'<]{1,100})["']\s*>""", data[:100_000])
    own = {key: _NAMED_ENTITY.sub(known, value) for key, value in declared}
    parser = etree.XMLParser(
        encoding=encoding,
        resolve_entities=False,
        no_network=True,
        load_dtd=False,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        root = etree.fromstring(_NAMED_ENTITY.sub(known, data.strip()), parser)
    except etree.XMLSyntaxError as error:
        remedy = "export it again" if encoding else "name its --encoding, if that is not the one that it declares"
        raise Damaged(f"{name} is not well-formed XML ({error.msg}). Mend that place, or {remedy}.") from error
    etree.strip_elements(root, etree.Entity, with_tail=False)
    return root


def parse_html(text: str, name: str) -> Element:
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, remove_comments=True, remove_pis=True, huge_tree=True)
    text = re.sub(r"(?i)</(?:html|body)\s*>", "", text)  # the parser would ignore what follows
    root = etree.fromstring(text.replace("\0", "").encode(errors="replace") or b" ", parser)
    if fatal := parser.error_log.filter_from_fatals():
        raise Damaged(f"{name} holds HTML that cannot be read ({listing([fatal[0].message])}). Save it as plain text.")
    return etree.Element("html") if root is None else root


def tag(element: Element) -> str:
    """Its name, without a namespace."""
    return element.tag.rpartition("}")[2].rpartition(":")[2]


def is_html_tag(name: str) -> bool:
    return name.lower() in _INLINE | _BLOCKS | _HEADINGS | _UNREAD | {"br", "meta"} or name.startswith("jats:")


def with_class(root: Element, name: str) -> list[Element]:
    return root.xpath(".//*[contains(concat(' ', @class, ' '), $name)]", name=f" {name} ")


def class_text(root: Element, name: str) -> str:
    """The text of the first element of this class."""
    return next(map(html_text, with_class(root, name)), "")


def text_of(root: Element, spacing: Spacing) -> str:
    pieces, after = list[str](), list[str]()
    walk = etree.iterwalk(root, ("start", "end"))
    for event, element in walk:
        if event == "end":
            pieces += [after.pop(), "" if element is root else element.tail or ""]
        elif (space := "" if element is root else spacing(element)) is None:
            walk.skip_subtree()
            after.append("")
        else:
            pieces += [space, element.text or ""]
            after.append(space if len(element) or element.text else "")
    text = re.sub(rf"-?[ \t\n]*+{JOIN}\s*", "", re.sub(r"[ \t\n]+", _one_space, "".join(pieces)))
    text = re.sub(rf"{LINE}[ \n]*+(?={LINE})", PARAGRAPH, text)  # two line breaks, as older pages have them
    paragraphs = ("\n".join(filter(None, map(str.strip, part.split(LINE)))) for part in text.split(PARAGRAPH))
    return "\n\n".join(filter(None, paragraphs))


def _one_space(gap: re.Match[str]) -> str:
    """A line end after a hyphen tells of a broken word."""
    return "\n" if "\n" in gap[0] and gap.string[gap.start() - 1] == "-" else " "


def html_spacing(element: Element) -> str | None:
    name = tag(element).lower()
    if name in _UNREAD:
        return None
    if name == "sup" and (element.text or "").lstrip("[")[:1].isdigit():  # the number of a note
        return " "
    return "" if name in _INLINE else LINE if name == "br" else PARAGRAPH if name in _BLOCKS | _HEADINGS else " "


def html_text(root: Element) -> str:
    for element in root.iter("pre"):  # its line ends count
        element.text = (element.text or "").replace("\n", LINE)
    return text_of(root, html_spacing)


def without_markup(text: str, name: str) -> tuple[str, str]:
    """A cell without its tags and entities, which may be escaped twice, and the first of them. "a < b" holds no tag."""
    first = ""
    for _ in range(2):
        if "<" in text:
            tagged, found = _only_tags(text)
            if found:
                text, first = html_text(parse_html(f"<body>{tagged}", name)), first or found
        if "&" not in text or (plain := _ENTITY.sub(_unescaped, text)) == text:
            break
        first = first or next(entity[0] for entity in _ENTITY.finditer(text) if _unescaped(entity) != entity[0])
        text = plain
    return text, first


def _unescaped(entity: re.Match[str]) -> str:
    if not entity[1]:
        return "&"
    return html.unescape(f"&{entity[1]};") if entity[1][0] == "#" else html5.get(f"{entity[1]};", entity[0])


def _only_tags(text: str) -> tuple[str, str]:
    """Escape every < and & that belongs to the prose. Also return the first real tag."""
    closed, tags = {match[2].lower() for match in _TAG.finditer(text) if match[1]}, []

    def judged(match: re.Match[str]) -> str:
        name = (match[2] or "").lower()
        sure = name in closed or match[4] or '="' in (match[3] or "") or match[5]
        known = name.startswith(("jats:", "mml:")) or name in _BLOCKS or name == "br" or (name in _INLINE and match[3])
        if not (sure or known) or (name in _UNREAD and name not in closed):  # it would take the rest with it
            return f"&lt;{match[0][1:]}"
        tags.append(match[0])
        return "" if match[5] else match[0]

    text = _TAG.sub(judged, text.replace("&", "&amp;").replace("]]>", ""))
    return re.sub(r"\n[^\S\n]*\n", PARAGRAPH, text), tags[0] if tags else ""
