"""PubMed's XML: a reference for each article or chapter."""

import re
from collections.abc import Iterator, Sequence

from topiccheck.corpus.columns import Record
from topiccheck.corpus.read.markup import Element, html_text

# Each path begins at the citation, since the references and comments below it have titles, ids and dates too.
_FIELDS = {
    "id": "PMID",
    "title": "(Article|.)/ArticleTitle | Book[not(../ArticleTitle)]/BookTitle",
    "abstract": "(Article|.)/Abstract/AbstractText",
    "year": "(Article/Journal/JournalIssue|Book)/PubDate/*[self::Year or self::MedlineDate]",
    "journal": "Article/Journal/Title",
    "doi": "../PubmedData/ArticleIdList/ArticleId[@IdType='doi']",
    "authors": "(Article|.)/AuthorList/Author/LastName",
    "keywords": "KeywordList/Keyword",
    "mesh": "MeshHeadingList/MeshHeading/DescriptorName",
}
COLUMNS = tuple(_FIELDS)


def pubmed_records(root: Element, columns: Sequence[str]) -> Iterator[Record]:
    """Unless --text names other fields, the text is the abstract."""
    for citation in root.iter("MedlineCitation", "BookDocument"):
        parts = {name: list(map(html_text, citation.xpath(path))) for name, path in _FIELDS.items()}
        record = {name: ("\n\n" if name == "abstract" else "; ").join(texts) for name, texts in parts.items()}
        if "text" in columns:
            record["text"] = record.pop("abstract")
        yield record | {"year": "".join(re.findall(r"\d{4}", record["year"])[:1])}  # "1998 Dec-1999 Jan"
