"""Taking the words of a message or a page out of its wrapping."""

from collections.abc import Callable
from html.parser import HTMLParser
from typing import Any

_MAIL_HEADERS = ("from", "to", "subject", "date", "newsgroups", "message-id", "received")
_INLINE_TAGS = {"a", "b", "em", "font", "i", "mark", "small", "span", "strong", "u", "wbr"}


def strip_mail(text: str) -> str:
    """The subject and the body. Text that is no message is left as it is."""
    from email import message_from_string
    from email.errors import MessageError
    from email.header import decode_header, make_header

    try:
        message = message_from_string(text.lstrip())
        parts = [part for part in message.walk() if part.get_content_maintype() == "text"]
    except RecursionError:
        return text
    if not any(name in message for name in _MAIL_HEADERS):
        return text
    subject = str(message.get("subject", ""))
    try:
        subject = str(make_header(decode_header(subject)))
    except (MessageError, LookupError, ValueError):
        subject = subject.replace("=?", " ")
    if not message.is_multipart() and message.get_content_maintype() == "multipart":
        parts = [message]  # It promised parts and has none.
    parts = [part for part in parts if part.get_content_disposition() != "attachment"]
    plain = [part for part in parts if part.get_content_subtype() != "html"]
    bodies = map(_body, plain) if plain else (strip_html(_body(part)) for part in parts)
    return "\n".join([subject, *bodies])


def _body(part: Any) -> str:
    if str(part.get("content-transfer-encoding")).strip().lower() in ("base64", "quoted-printable"):
        content = part.get_payload(decode=True)
        try:
            return content.decode(part.get_content_charset("utf-8"), "replace")
        except (LookupError, ValueError):  # A character set that does not exist.
            return content.decode(errors="replace")
    return part.get_payload()


class _PageText(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._in_code = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)
        self._in_code = tag in self.CDATA_CONTENT_ELEMENTS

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
