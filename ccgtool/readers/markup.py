"""Taking the words of a message or a page out of its wrapping."""

from collections.abc import Callable
from contextlib import suppress
from html.parser import HTMLParser
from typing import Any

_MAIL_HEADERS = ("from", "to", "subject", "date", "newsgroups", "message-id", "received")
_INLINE_TAGS = {"a", "b", "em", "font", "i", "mark", "small", "span", "strong", "u", "wbr"}


def strip_mail(text: str) -> str:
    """The subject and the body. Text that is no message is left as it is."""
    from email import message_from_string, policy

    try:
        message: Any = message_from_string(text.lstrip(), policy=policy.default)
        if not any(name in message for name in _MAIL_HEADERS):
            return text
        subject = str(message.get("subject", ""))
        body = message.get_body(("plain", "html"))
    except (RecursionError, ValueError, IndexError, AttributeError):  # From malformed headers.
        return text
    if body is None:
        return subject if message.is_multipart() else f"{subject}\n{message.get_payload()}"
    content = body.get_payload()
    # Anything but ASCII was decoded along with the file, whatever character set it declares.
    if content.isascii():
        with suppress(LookupError):
            content = body.get_content()
    return f"{subject}\n{strip_html(content) if body.get_content_subtype() == 'html' else content}"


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
