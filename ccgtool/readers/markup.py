"""Taking the words of a message or a page out of its wrapping."""

import re
from collections.abc import Callable
from contextlib import suppress
from html.parser import HTMLParser
from itertools import pairwise
from typing import Any

from ccgtool.data.streams import detect_encoding

_MAIL_HEADERS = ("from", "to", "subject", "date", "newsgroups", "message-id", "received")
# What bad headers raise.
MAIL_FAULTS = RecursionError, ValueError, IndexError, AttributeError, TypeError
_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?<(!doctype html|html\b)", re.IGNORECASE)
_INLINE_TAGS = {"a", "b", "em", "font", "i", "mark", "small", "span", "strong", "sub", "u", "wbr"}


def strip_mail(text: str) -> str:
    """The subject and the body. Text that is no message is left as it is."""
    from email import message_from_string, policy

    try:
        message: Any = message_from_string(text.lstrip(), policy=policy.default)
        if not any(name in message for name in _MAIL_HEADERS):
            return text
        return f"{message.get('subject', '')}\n{mail_body(message, is_decoded=True)}"
    except MAIL_FAULTS:
        return text


def mail_body(message: Any, is_decoded: bool) -> str:
    """The text, without attachments. `is_decoded` if the message was parsed from a str.

    The library's `get_body` gives only one part, and would lose the text after a picture.
    """
    kind = message.get_content_type()
    if message.is_attachment() and message.get_filename():
        return ""
    if not message.is_multipart():
        is_text = message.get_content_maintype() in ("text", "multipart")  # One with no boundary.
        text = _decoded_payload(message, is_decoded) if is_text else ""
        return strip_html(text) if kind == "text/html" else text
    parts = message.get_payload()
    if kind == "multipart/alternative":
        parts = sorted(parts, key=lambda part: part.get_content_type() != "text/plain")
        return next(filter(str.strip, (mail_body(part, is_decoded) for part in parts)), "")
    texts = [mail_body(part, is_decoded).strip() for part in parts]
    # Text that follows a picture goes on with the body. Text that follows text is a list's footer.
    return "\n".join(text for before, text in pairwise(["", *texts]) if text and not before)


def _decoded_payload(part: Any, is_decoded: bool) -> str:
    # Anything but ASCII was decoded along with the file, whatever character set it declares.
    if is_decoded and not part.get_payload().isascii():
        return part.get_payload()
    content = part.get_payload(decode=True)
    with suppress(LookupError, UnicodeError):
        return content.decode(part.get_content_charset("ascii"))
    return content.decode(detect_encoding(content) or "ascii", "replace")


def starts_page(head: bytes) -> bool:
    return bool(_PAGE.match(head))


class _PageText(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._in_code = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)
        self._in_code = tag in self.CDATA_CONTENT_ELEMENTS

    def handle_startendtag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)  # One line break for <br/>, where two would end a paragraph.

    def handle_endtag(self, tag: str) -> None:
        self._in_code = False
        if tag not in _INLINE_TAGS:
            self.parts.append("\n")

    def handle_data(self, data: str) -> None:
        if not self._in_code:
            self.parts.append(data)


def strip_html(text: str) -> str:
    """What a browser would show: no tags, comments, scripts or styles, and entities decoded."""
    page = _PageText()
    page.feed(text.replace("<![", "<!-["))  # The parser raises on a marked section it cannot name.
    page.close()
    return "".join(page.parts).strip()


STRIPPERS: dict[str, Callable[[str], str]] = {"mail": strip_mail, "html": strip_html}
