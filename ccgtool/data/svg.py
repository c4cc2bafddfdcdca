"""What every SVG figure is made of."""

import re
import unicodedata
from collections.abc import Iterable
from html import escape

# The first seven are Okabe and Ito's, the rest from Paul Tol's schemes. Both sets were chosen to
# stay apart for colour-blind readers; numbers and names repeat what the colours say.
CATEGORIES = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#d9c91f", "#882255",
    "#6f5fc6", "#999933", "#44bb99", "#ee8866", "#aa4499", "#117733", "#77aadd", "#a5170e",
    "#bbcc33", "#ffaabb", "#8a6a3b", "#4a6f7c",
)  # fmt: skip
INK = "#20242c"
_NOT_XML = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def text_width(text: str, size: float) -> float:
    """A little more than Helvetica or Arial needs, since a figure cannot measure its font."""

    def ems(letter: str) -> float:
        if letter in "ijl.,' ftr":
            return 0.36
        if letter in "mwMW@%" or not letter.isascii():
            return 1.0 if unicodedata.east_asian_width(letter) in "WF" or letter.isascii() else 0.7
        return 0.76 if letter.isupper() else 0.58

    return size * sum(map(ems, text))


def fitted(text: str, size: float, width: float) -> str:
    """Cut short, if it is wider."""
    while text_width(text, size) > width and len(text) > 9:
        text = text[: min(400, len(text) - 2)] + "…"
    return text


def svg_text(text: str, x: float, y: float, attributes: str) -> str:
    safe = escape(_NOT_XML.sub(lambda match: " " if match[0].isspace() else "\ufffd", text))
    return f'<text x="{x:.1f}" y="{y:.1f}" {attributes}>{safe}</text>'


def svg_document(width: float, height: float, elements: Iterable[str]) -> str:
    """ownership.py knows our figures by how they begin."""
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="Helvetica, Arial, sans-serif">',
            '<rect width="100%" height="100%" fill="#fff"/>',
            *elements,
            "</svg>\n",
        ]
    )
