"""The same texts, written as each program would save them. A writer takes bodies, and gives the file's content."""

import base64
import json
import quopri
from html import escape


def alto(bodies):
    def line(words):
        return "<SP/>".join(f'<String WC="0.9" CONTENT="{escape(word)}"/>' for word in words.split())

    blocks = "".join(f"<TextBlock><TextLine>{line(body)}</TextLine></TextBlock>\n" for body in bodies)
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#"><Description>'
        f"<softwareName>scanner settings</softwareName></Description><Layout>{blocks}</Layout></alto>"
    )


def page(bodies):
    """The regions stand in reverse, and each has its text three times."""

    def equivalent(text):
        return f"<TextEquiv><Unicode>{escape(text)}</Unicode></TextEquiv>"

    def region(number, body):
        words = "".join(f"<Word>{equivalent(word)}</Word>" for word in body.split())
        return (
            f'<TextRegion id="r{number}"><TextLine>{words}{equivalent(body)}</TextLine>{equivalent(body)}</TextRegion>'
        )

    order = "".join(f'<RegionRefIndexed index="{n}" regionRef="r{n}"/>' for n in reversed(range(len(bodies))))
    regions = "\n".join(region(*pair) for pair in reversed(list(enumerate(bodies))))
    return (
        '<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"><Metadata><Creator>scanner'
        f"</Creator></Metadata><Page><ReadingOrder><OrderedGroup>{order}</OrderedGroup></ReadingOrder>{regions}"
        f'<TextRegion type="catch-word">{equivalent("next")}</TextRegion></Page></PcGts>'
    )


def message(body, number=1):
    """The messages of an mbox take the three ways to send a body in turn."""
    transfer = ("quoted-printable", "base64", "8bit")[number % 3]
    encode = {"base64": base64.encodebytes, "quoted-printable": quopri.encodestring, "8bit": bytes}[transfer]
    return (
        f"Received: from relay\n\tby inbox\nFrom: =?utf-8?q?Zo=C3=AB?= <z@example.org>\nSubject: Head {number}\n"
        f"Date: Mon, {number + 12} May 2010 23:30:00 -0500\nContent-Type: text/plain; charset=utf-8\n"
        f"Content-Transfer-Encoding: {transfer}\n\n{encode(body.encode()).decode()}\n"
    )


def mbox(bodies):
    sent = (message(body, number).replace("\nFrom ", "\n>From ") for number, body in enumerate(bodies, 1))
    return "".join(f"From z@example.org Mon May  3 09:30:00 2010\n{one}\n" for one in sent)


def paragraphs(body):
    return "".join(f"<p>{escape(paragraph)}</p>" for paragraph in body.split("\n\n"))


def factiva_page(bodies):
    def article(number, body):
        lead, _, rest = body.partition("\n\n")
        fields = {"HD": "Head", "WC": "9 words", "PD": f"{number + 12} May 2010", "SN": "The Times", "CY": "Copyright"}
        fields |= {"LP": paragraphs(lead), "TD": paragraphs(rest), "NS": "gcat : News", "AN": f"Document T{number:024}"}
        return "".join(f"<tr><td><b>{code}</b>&nbsp;</td><td>{value}</td></tr>\n" for code, value in fields.items())

    articles = "".join(f"<table>{article(*pair)}</table>" for pair in enumerate(bodies, 1))
    return f"<html><body><p>Dow Jones</p>{articles}<p>Search Summary</p></body></html>"


def factiva_text(bodies):
    return "".join(
        f"Sport\nA longer headline\nBy Fox\n1,009 words\n{number + 12} May 2010\n15:32\nThe Times\nT\nEnglish\n"
        f"© 2010 Times Ltd\n\n{body}\n\nDocument T{number:024}\n\n"
        for number, body in enumerate(bodies, 1)
    )


def europresse(bodies):
    def article(number, body):
        lead, _, rest = body.partition("\n\n")
        return (
            '<article><header><span class="DocPublicationName">The Times, no. 12</span><span class="DocHeader">Une, '
            f'lundi {number + 12} mai 2010 9 mots, p. 3</span><div class="titreArticle"><p class="titreArticleVisu">'
            f'Head</p></div><p class="docAuthors">Fox</p><div>{paragraphs(lead)}</div></header>\n'
            f"<section>{paragraphs(rest)}</section><footer>Date d'émission : 2020-01-01</footer></article>"
        )

    articles = "".join(article(*pair) for pair in enumerate(bodies, 1))
    return f'<!DOCTYPE html><html><head><meta name="date" content="2020-01-01"></head>{articles}</html>'


def gutenberg(bodies):
    return "".join(
        "The Project Gutenberg eBook of Tales\n\nTitle: Tales\n\nAuthor: Grey\n\nRelease date: May 1, 2004\n\n"
        f"*** START OF THE PROJECT GUTENBERG EBOOK\nTALES ***\n\nProduced by Fox\n\n{body}\n\n"
        "*** END OF THE PROJECT GUTENBERG EBOOK TALES ***\n\nThe licence of the trademark.\n\n"
        for body in bodies
    )


def android_chat(bodies):
    said = (
        f"{n + 12}/05/2010, 09:30 - Ann: {body}\n13/05/2010, 09:31 - Bo: <Media omitted>\n"
        for n, body in enumerate(bodies, 1)
    )
    return "13/05/2010, 09:00 - Messages are encrypted. Tap to learn more.\n" + "".join(said)


def iphone_chat(bodies):
    return "".join(f"[5/{n + 12}/10, 9:30:05 PM] Ann: {body}\n" for n, body in enumerate(bodies, 1))


def zoom_chat(bodies):
    return "".join(f"2010-05-{n + 12} 09:30:00 From Ann to Everyone:\n\t{body}\n" for n, body in enumerate(bodies, 1))


def zoom_captions(bodies):
    return "".join(f"[{('Ann Lee', 'iPhone (2)')[n % 2]}] 10:10:05\n{body}\n\n" for n, body in enumerate(bodies))


def telegram(bodies):
    messages = [{"id": 0, "type": "service", "date": "2010-05-01T08:00:00", "action": "create_channel", "text": ""}]
    for n, body in enumerate(bodies, 1):
        pieces = [body[:5], {"type": "bold", "text": body[5:7]}, body[7:]] if n % 2 else body
        messages.append(
            {"id": n, "type": "message", "date": f"2010-05-{n + 12}T09:30:00", "from": "Ann", "text": pieces}
        )
    return json.dumps({"name": "Board", "id": 1, "messages": messages}, ensure_ascii=False, indent=1)


def telegram_page(bodies):
    def one(n, body):
        name = '<div class="from_name">Ann</div>' * (n == 1)
        return (
            f'<div class="message default{" joined" * (n > 1)}" id="message{n}"><div class="date details" '
            f'title="{n + 12}.05.2010 09:30:00 UTC+01:00">09:30</div>{name}'
            f'<div class="text">{paragraphs(body)}</div></div>'
        )

    return f'<!DOCTYPE html><html><div class="history">{"".join(one(*pair) for pair in enumerate(bodies, 1))}</div>'


def openalex(bodies):
    def inverted(words):
        return {word: [at for at, one in enumerate(words) if one == word] for word in sorted(words)}

    works = [{"id": f"W{n}", "abstract_inverted_index": inverted(body.split())} for n, body in enumerate(bodies)]
    return json.dumps({"meta": {"count": len(works)}, "results": works}, ensure_ascii=False, indent=1)


def pubmed(bodies):
    articles = "".join(
        f"<PubmedArticle><MedlineCitation><PMID>{n}</PMID><Article><Journal><JournalIssue><PubDate><MedlineDate>"
        "1998 Dec-1999 Jan</MedlineDate></PubDate></JournalIssue><Title>The Lancet</Title></Journal>"
        f"<ArticleTitle>On <i>rum</i></ArticleTitle><Abstract><AbstractText>{escape(body)}</AbstractText>"
        "<CopyrightInformation>Ltd</CopyrightInformation></Abstract></Article><CommentsCorrectionsList><CommentsCorrections>"
        "<PMID>99</PMID></CommentsCorrections></CommentsCorrectionsList></MedlineCitation></PubmedArticle>\n"
        for n, body in enumerate(bodies, 1)
    )
    return f"<?xml version='1.0'?>\n<PubmedArticleSet>{articles}</PubmedArticleSet>"


def parlamint(bodies):
    """The speeches. `PARLAMINT_TABLE` describes them."""
    return "".join(f"XX.u{n}\t{' '.join(body.split())} [[Applause]]\n" for n, body in enumerate(bodies, 1))


PARLAMINT_TABLE = "ID\tDate\tSpeaker_party\n" + "".join(
    f"XX.u{n}\t2010-05-13\t{('-', 'Red')[n % 2]}\n" for n in range(9, 0, -1)
)
