"""The text of a PDF file."""

import re
from contextlib import closing
from typing import IO

from topiccheck.corpus.read.files import Damaged, peek


def is_pdf(stream: IO[bytes]) -> bool:
    return peek(stream, 100).lstrip().startswith(b"%PDF-")


def read_pdf(stream: IO[bytes], name: str) -> str:
    """Its pages, with a blank line between them. A scan that nobody has put through OCR has no text."""
    import pypdfium2 as pdfium

    try:
        with closing(pdfium.PdfDocument(stream.read())) as document:
            text = "\n\n".join(page.get_textpage().get_text_range() for page in document)
    except pdfium.PdfiumError as error:
        raise Damaged(f"{name} is damaged or needs a password ({error}). Save it again as PDF or text.") from error
    return re.sub("[\x02\ufffe]", "", text).replace("\r\n", "\n")  # PDFium's marks for a word broken at a line's end
