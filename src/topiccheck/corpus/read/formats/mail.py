"""Mail: one message in a file, or many in an mbox."""

import email
import email.policy
import email.utils
import io
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from email.message import Message
from typing import IO

from topiccheck.corpus.columns import Record
from topiccheck.corpus.read.decoding import codec, described_guess, detect
from topiccheck.corpus.read.files import Damaged
from topiccheck.corpus.read.markup import html_text, parse_html
from topiccheck.errors import InputError

_ENVELOPE = r"From \S.*\d\d:\d\d.*\n(?=[!-9;-~]+:)"  # the line that begins each message of an mbox
_HEADER = re.compile(rf"\s*({_ENVELOPE})?(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*+)++")
_TRANSPORT = re.compile(r"(?im)^(?:Message-ID|Received|MIME-Version|Content-Type|Return-Path|Newsgroups):")


def is_mail(start: bytes, ending: str) -> bool:
    """Whether the file is mail. A typed letter may begin with From and Date, but lacks a mail program's fields."""
    header = _HEADER.match(_lines(io.BytesIO(start)).read().removeprefix("ï»¿"))
    return bool(header and (header[1] or ending == ".eml" or _TRANSPORT.search(header[0])))


def mail_records(stream: IO[bytes], name: str, encoding: str | None, guesses: list[str]) -> Iterator[Record]:
    """The text is the body without attachments. The date is the sender's own, whatever the time zone."""

    def decode(data: bytes, declared: str | None) -> str:
        """As in XML, the encoding that is declared counts for more than a guess, but for less than evident Unicode."""
        found = detect(data) or "utf-8"
        if found.lower().startswith("utf"):
            return data.decode(found, "replace")
        with suppress(InputError, UnicodeError):  # mail programs often declare an encoding that does not exist or fit
            return data.decode(codec(declared or "utf-8"))
        if not (encoding or any(guess.startswith(f"{name} as") for guess in guesses[-1:])):
            guesses.append(described_guess(data, name, found))
        return data.decode(codec(encoding or found), "replace")

    for source in _messages(_lines(stream)):
        try:
            message = email.message_from_bytes(re.sub(r"(?m)^>(?=>*From )", "", source).encode("latin-1"))
            body = _body(message, name, decode).strip()
        except RecursionError as error:
            raise Damaged(f"{name} has a message with too many parts within parts. Remove it.") from error
        written = {key.lower(): value.encode("ascii", "surrogateescape") for key, value in message.raw_items()}
        fields = {key: _field(decode(written.get(key, b""), None)) for key in ("date", "from", "to", "subject")}
        with suppress(ValueError, OverflowError):
            fields["date"] = f"{email.utils.parsedate_to_datetime(fields['date']):%Y-%m-%d %H:%M}"
        yield {"text": body} | fields


def _lines(stream: IO[bytes]) -> io.TextIOWrapper:
    """Read each byte as one character, since each part of a message has its own encoding and is decoded later."""
    return io.TextIOWrapper(stream, "latin-1")


def _messages(lines: io.TextIOWrapper) -> Iterator[str]:
    """Yield the messages one at a time, since attachments make an mbox large."""
    first = next(filter(str.strip, lines), "").removeprefix("ï»¿")
    held, is_mbox = [first], first.startswith("From ")
    for line in lines:
        if is_mbox and len(held) > 1 and re.match(_ENVELOPE, held[-1] + line):
            yield "".join(held[:-1])
            held = held[-1:]
        held.append(line)
    lines.detach()
    yield "".join(held)


def _field(value: str) -> str:
    """Return a header's value, with encoded words such as =?utf-8?q?caf=C3=A9?= spelt out."""
    return str(email.policy.default.header_factory("subject", " ".join(value.split())))


def _body(part: Message, name: str, decode: Callable[[bytes, str | None], str]) -> str:
    if part.get_content_disposition() == "attachment":
        return ""
    if transfer := part.get("Content-Transfer-Encoding"):  # with a space after it, the library would not know it
        part.replace_header("Content-Transfer-Encoding", str(transfer).strip())
    content = part.get_payload() if part.is_multipart() else part.get_payload(decode=True)
    if isinstance(content, list):
        texts = list(filter(str.strip, (_body(one, name, decode) for one in content if isinstance(one, Message))))
        return "\n\n".join(texts[:1] if part.get_content_subtype() == "alternative" else texts)
    kind = part.get_content_type()
    if not isinstance(content, bytes) or not (kind in ("text/plain", "text/html") or kind.startswith("multipart/")):
        return ""
    text = decode(content, part.get_content_charset()).replace("\r\n", "\n")
    if kind == "text/html":
        return html_text(parse_html(text, name))
    return text.replace(" \n", "") if str(part.get_param("delsp")).lower() == "yes" else text
