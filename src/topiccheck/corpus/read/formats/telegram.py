"""Telegram Desktop's exports, as JSON or as web pages."""

import re
from collections.abc import Iterator
from typing import Any

from topiccheck.corpus.columns import Record, as_text
from topiccheck.corpus.read.markup import Element, class_text, with_class
from topiccheck.corpus.read.nested import is_objects
from topiccheck.corpus.read.text_cells import rich_text


def telegram_chats(value: Any) -> list[Record]:
    """The one chat of an export, or all of an account's. There are none in any other JSON."""
    if not isinstance(value, dict):
        return []
    listed = (value[part].get("list") for part in ("chats", "left_chats") if isinstance(value.get(part), dict))
    chats = [value, *(chat for chats in listed if is_objects(chats) for chat in chats)]
    chats = [chat for chat in chats if is_objects(chat.get("messages"))]
    kinds = [one.get("type") for chat in chats for one in chat["messages"] if "date" in one or "date_unixtime" in one]
    return chats if "message" in kinds else []


def telegram_messages(chats: list[Record]) -> Iterator[Record]:
    """Yield the messages that have any text."""
    for number, chat in enumerate(chats, 1):
        for message in chat["messages"]:
            text = rich_text(message["text"]) if isinstance(message.get("text"), list) else as_text(message.get("text"))
            record = {key: cell for key, cell in message.items() if not isinstance(cell, list | dict)}
            if len(chats) > 1 and "id" in record:  # each chat counts its own messages
                record["id"] = f"{number}:{record['id']}"
            if text.strip():
                yield record | {"text": text, "speaker": message.get("from"), "chat": chat.get("name")}


def is_telegram_page(root: Element) -> bool:
    return any(with_class(history, "from_name") for history in with_class(root, "history"))


def telegram_page_messages(root: Element) -> Iterator[Record]:
    """A message that follows another by the same person does not name them again."""
    speaker = ""
    for message in with_class(root, "default"):
        if "joined" not in message.get("class").split():
            speaker = class_text(message, "from_name")
        stamp = next((one.get("title", "") for one in with_class(message, "date")), "")
        date = re.sub(r"(\d\d)\.(\d\d)\.(\d{4}) (\S+).*", r"\3-\2-\1 \4", stamp)
        if text := class_text(message, "text"):
            yield {"id": message.get("id", "").removeprefix("message"), "text": text, "date": date, "speaker": speaker}
