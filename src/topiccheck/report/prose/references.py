"""The works that a methods text may cite, as a list of references and as BibTeX."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from topiccheck.report.prose.wording import listed

_VENUE_FIELDS = {"article": "journal", "inproceedings": "booktitle", "book": "publisher", "misc": "howpublished"}
_NEURIPS = "Advances in Neural Information Processing Systems"


@dataclass(frozen=True)
class Reference:
    kind: str  # as BibTeX has it
    authors: str  # with semicolons between
    year: int | None
    title: str  # braces keep a capital in BibTeX
    venue: str = ""
    volume: str = ""
    number: str = ""
    pages: str = ""
    edition: str = ""
    doi: str = ""

    @property
    def surnames(self) -> list[str]:
        return [author.partition(",")[0] for author in self.authors.split("; ")]

    def cited_in(self, text: str) -> bool:
        """Return whether the text cites it, as in "Kuhn 1955" or "Suwa (2024)". An undated work needs only names."""
        names = "|".join(map(re.escape, [listed(self.surnames), f"{self.surnames[0]} and others"]))
        return bool(re.search(rf"(?:{names}),? \(?{self.year or ''}", text))

    @property
    def entry(self) -> str:
        venue = f"{self.venue} {self.volume}".strip() + (f"({self.number})" if self.number else "")
        where = [self.edition and f"{self.edition} edition", venue, self.pages, self.doi and f"doi:{self.doi}"]
        parts = [f"{listed(self.authors.split('; '))} ({self.year or 'n.d.'})", re.sub("[{}]", "", self.title)]
        return ". ".join(filter(None, [*parts, ", ".join(filter(None, where))])) + "."

    @property
    def bibtex(self) -> str:
        fields = {
            "author": self.authors.replace("; ", " and ") if "," in self.authors else f"{{{self.authors}}}",
            "title": self.title,
            _VENUE_FIELDS[self.kind]: self.venue,
            "year": self.year,
            **{name: getattr(self, name) for name in ("volume", "number", "edition", "doi")},
            "pages": self.pages.replace("–", "--"),
        }
        key = re.sub(r"^the |authors| ", "", self.surnames[0].lower()) + str(self.year or "")
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
        return f"@{self.kind}{{{key},\n{lines}}}\n"


WORKS = (
    Reference(
        "article",
        "Angelopoulos, A. N.; Bates, S.; Fannjiang, C.; Jordan, M. I.; Zrnic, T.",
        2023,
        "Prediction-powered inference",
        "Science",
        "382",
        "6671",
        "669–674",
        doi="10.1126/science.adi6000",
    ),
    Reference(
        "article",
        "Bell, R. M.; McCaffrey, D. F.",
        2002,
        "Bias reduction in standard errors for linear regression with multi-stage samples",
        "Survey Methodology",
        "28",
        "2",
        "169–181",
    ),
    Reference(
        "article",
        "Benjamini, Y.; Hochberg, Y.",
        1995,
        "Controlling the false discovery rate: a practical and powerful approach to multiple testing",
        "Journal of the Royal Statistical Society, Series B",
        "57",
        "1",
        "289–300",
    ),
    Reference(
        "article",
        "Blei, D. M.; Ng, A. Y.; Jordan, M. I.",
        2003,
        "Latent {Dirichlet} allocation",
        "Journal of Machine Learning Research",
        "3",
        pages="993–1022",
    ),
    Reference(
        "inproceedings",
        "Canny, J.",
        2004,
        "{GaP}: a factor model for discrete data",
        "Proceedings of the 27th Annual International ACM SIGIR Conference on Research and Development in "
        "Information Retrieval",
        pages="122–129",
    ),
    Reference(
        "inproceedings",
        "Chang, J.; Boyd-Graber, J.; Gerrish, S.; Wang, C.; Blei, D. M.",
        2009,
        "Reading tea leaves: how humans interpret topic models",
        _NEURIPS,
        "22",
        pages="288–296",
    ),
    Reference(
        "inproceedings",
        "de Waal, A.; Barnard, E.",
        2008,
        "Evaluating topic models with stability",
        "Nineteenth Annual Symposium of the Pattern Recognition Association of South Africa, Cape Town",
        pages="79–84",
    ),
    Reference(
        "inproceedings",
        "Egami, N.; Hinck, M.; Stewart, B. M.; Wei, H.",
        2023,
        "Using imperfect surrogates for downstream inference: design-based supervised learning for social science "
        "applications of large language models",
        _NEURIPS,
        "36",
    ),
    Reference(
        "book", "Krippendorff, K.", 2004, "Content Analysis: An Introduction to Its Methodology", "Sage", edition="2nd"
    ),
    Reference(
        "article",
        "Kuhn, H.",
        1955,
        "The {Hungarian} method for the assignment problem",
        "Naval Research Logistics Quarterly",
        "2",
        pages="83–97",
    ),
    Reference(
        "inproceedings",
        "Mimno, D.; Blei, D.",
        2011,
        "{Bayesian} checking for topic models",
        "Proceedings of the 2011 Conference on Empirical Methods in Natural Language Processing",
        pages="227–237",
    ),
    Reference(
        "misc",
        "Mimno, D.; Blei, D.",
        None,
        "Measuring confidence in temporal topic models with posterior predictive checks",
    ),
    Reference("misc", "Minka, T.", 2000, "Estimating a {Dirichlet} distribution", "Technical report"),
    Reference(
        "article",
        "Suwa, H.",
        2024,
        "Reducing rejection exponentially improves {Markov} chain {Monte Carlo} sampling",
        "Physica A",
        doi="10.1016/j.physa.2023.129368",
    ),
    Reference(
        "inproceedings",
        "Yan, F.; Xu, N.; Qi, Y.",
        2009,
        "Parallel inference for latent {Dirichlet} allocation on graphics processing units",
        _NEURIPS,
        pages="2134–2142",
    ),
)


class Section(NamedTuple):
    heading: str
    text: str


def section(heading: str, *sentences: str) -> Section:
    return Section(heading, " ".join(filter(None, sentences)))


@dataclass(frozen=True)
class Methods:
    """A methods text for a paper."""

    version: str  # of topiccheck
    paragraph: str
    sections: list[Section]

    @property
    def appendix(self) -> list[Section]:
        return [one for one in self.sections if one.text]

    @property
    def works(self) -> list[Reference]:
        text = " ".join([self.paragraph, *(text for _, text in self.appendix)])
        title = "{topiccheck}: which topics of a topic model can be trusted, and why"
        own = Reference("misc", "The topiccheck authors", None, title, f"Python package, version {self.version}")
        return sorted(
            [own, *(work for work in WORKS if work.cited_in(text))], key=lambda work: work.surnames[0].lower()
        )

    @property
    def bibtex(self) -> str:
        return "\n".join(work.bibtex for work in self.works)

    @property
    def text(self) -> str:
        parts = ["Methods", self.paragraph, "Appendix", *(f"{heading}. {text}" for heading, text in self.appendix)]
        return "\n\n".join([*parts, "References", *(work.entry for work in self.works)]) + "\n"
