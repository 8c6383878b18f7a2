"""The text of a PDF file."""

import re
from contextlib import closing
from typing import IO

from topiccheck.corpus.read.decoding import NotText, peek
from topiccheck.errors import import_extra


def is_pdf(stream: IO[bytes]) -> bool:
    return peek(stream, 100).lstrip().startswith(b"%PDF-")


def read_pdf(stream: IO[bytes], name: str) -> str:
    """Its pages, with a blank line between them. A scan that nobody has put through OCR has no text."""
    pdfium = import_extra("pypdfium2", "documents", f"Reading the PDF file {name}")
    try:
        with closing(pdfium.PdfDocument(stream.read())) as document:
            text = "\n\n".join(page.get_textpage().get_text_range() for page in document)
    except pdfium.PdfiumError as error:
        raise NotText(f"{name} is damaged or needs a password ({error}). Save it again as PDF or text.") from error
    return re.sub("[\x02\ufffe]", "", text).replace("\r\n", "\n")  # PDFium's marks for a word broken at a line's end
