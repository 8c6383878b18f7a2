"""The web pages in which Europresse and Eureka save articles."""

import re
from collections.abc import Iterator

from topiccheck.corpus.columns import Record
from topiccheck.corpus.read.formats.nexis import news_date
from topiccheck.corpus.read.markup import Element, class_text, html_text, with_class

_LEAD = (  # the paragraphs between the headline and the body, apart from the authors
    "header//*[contains(@class, 'titreArticle')]/following-sibling::*[not(contains(@class, 'itreArticle'))]"
    "/descendant-or-self::p[not(ancestor-or-self::*[contains(@class, 'Author') or contains(@class, 'bottomNews')])]"
)
_HEADLINES = ("titreArticleVisu", "TitreArticleVisu", "titreArticle")
_CLOSING = re.compile(r"^(?:©.*\s+)?(?:Numéro de document|Document number) ?:", re.M)


def europresse_articles(root: Element) -> list[Element]:
    """Older pages have a table's cell for each article."""
    holders = (next(name.iterancestors("article", "td"), None) for name in with_class(root, "DocPublicationName"))
    return [holder for holder in dict.fromkeys(holders) if holder is not None]


def europresse_records(root: Element) -> Iterator[Record]:
    for article in europresse_articles(root):
        source = class_text(article, "DocPublicationName")
        headline = next(filter(None, (class_text(article, name) for name in _HEADLINES)), "")
        if sections := article.findall("section") or with_class(article, "docOcurrContainer"):
            text = "\n\n".join(filter(None, map(html_text, [*article.xpath(_LEAD), *sections])))
        else:
            text = _CLOSING.split(html_text(article).split(headline or source or "\0", 1)[-1])[0].strip()
        # The date stands among the section and the page. That of the certificate is the day of the download.
        words = " ".join([*map(html_text, with_class(article, "DocHeader")), source]).split()
        date = next(filter(None, (news_date(" ".join(words[at:])) for at in range(len(words)))), "")
        name = re.split(r",|\n|\s(?:no\.|No\.) ", source)[0].strip()
        yield {"text": text, "date": date, "source": name, "headline": " ".join(headline.split())}
