"""The text of a file that is one document: PDF, Word, OpenDocument, PowerPoint, EPUB or RTF."""

import io
import posixpath
import re
import threading
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from urllib.parse import unquote
from xml.etree import ElementTree

from ccgtool.data.streams import check_unpacked
from ccgtool.errors import CcgError
from ccgtool.readers.markup import strip_html

BINARY_ENDINGS = (".pdf", ".docx", ".pptx", ".odt", ".odp", ".epub")
PAGE_BREAK = "\f"
_PDFIUM = threading.Lock()  # The library must not run in two threads at once.
_ZIPPED = {"word/document.xml": "Word", "ppt/presentation.xml": "PowerPoint"}
_BY_MIMETYPE = {
    b"application/epub+zip": "EPUB",
    b"application/vnd.oasis.opendocument.text": "OpenDocument",
    b"application/vnd.oasis.opendocument.presentation": "OpenDocument",
}
_SPACES = {"s": " ", "tab": " ", "br": "\n", "line-break": "\n", "p": "\n\n", "h": "\n\n"}
_UNSEEN = {
    "tracked-changes", "annotation", "note-citation", "binary-data",
    "fld", "Fallback", "tableStyleId", "timing", "extLst",
}  # fmt: skip


@contextmanager
def importing_extra(kind: str) -> Iterator[None]:
    try:
        yield
    except ImportError as fault:
        raise CcgError(
            f'Reading {kind} files needs more libraries: pip install "ccgtool[documents]"'
        ) from fault


def kind_of_document(head: bytes, zipped: zipfile.ZipFile | None) -> str | None:
    """A key of TEXT_OF, from a file's first bytes or, if it is a .zip, from its members."""
    if zipped is None:
        return "PDF" if head.startswith(b"%PDF-") else "RTF" if head.startswith(b"{\\rtf") else None
    names = set(zipped.namelist())
    if "mimetype" in names:
        with zipped.open("mimetype") as stream:
            return _BY_MIMETYPE.get(stream.read(100).strip())
    if any(re.fullmatch(r"word/document\d\.xml", name) for name in names):  # From Word online.
        return "Word"
    return next((kind for name, kind in _ZIPPED.items() if name in names), None)


def _pdf(content: bytes) -> str:
    with importing_extra("PDF"):
        import pypdfium2

    pages = []
    with _PDFIUM, pypdfium2.PdfDocument(content) as pdf:
        for page in pdf:
            pages.append(page.get_textpage().get_text_bounded())
            page.close()
    # The two codes stand for a hyphen that split a word at the end of a line.
    return re.sub("[\x02\ufffe\r]", "", PAGE_BREAK.join(pages))


def _word(content: bytes) -> str:
    with importing_extra("Word"):
        import mammoth

    _unzipped(content)
    # The library's plain text lacks footnotes, and joins the words round a line break.
    page = mammoth.convert_to_html(io.BytesIO(content), convert_image=lambda _: []).value
    return strip_html(re.sub(r'<a href="#(foot|end)note-[^>]*>[^<]*</a>|</?sup>', "", page))


def _rtf(content: bytes) -> str:
    with importing_extra("RTF"):
        from striprtf.striprtf import rtf_to_text

    return rtf_to_text(content.decode("cp1252", "replace"), errors="replace")


def _unzipped(content: bytes) -> zipfile.ZipFile:
    zipped = zipfile.ZipFile(io.BytesIO(content))
    check_unpacked(sum(info.file_size for info in zipped.infolist()), len(content), "A document")
    return zipped


def _paragraphs(element: ElementTree.Element) -> Iterator[str]:
    """The text of OpenDocument's and PowerPoint's XML, which name their paragraphs alike."""
    tag = element.tag.rpartition("}")[2]
    if tag not in _UNSEEN:
        yield _SPACES.get(tag, "") + (element.text or "")
        for child in element:
            yield from _paragraphs(child)
            yield child.tail or ""


def _open_document(content: bytes) -> str:
    return "".join(_paragraphs(ElementTree.fromstring(_unzipped(content).read("content.xml"))))


def _slides(content: bytes) -> str:
    zipped = _unzipped(content)
    names = (name for name in zipped.namelist() if re.fullmatch(r"ppt/slides/[^/]+\.xml", name))
    slides = map(zipped.read, sorted(names, key=lambda name: (len(name), name)))
    return "".join(text for each in slides for text in _paragraphs(ElementTree.fromstring(each)))


def _book(content: bytes) -> str:
    zipped = _unzipped(content)
    container = ElementTree.fromstring(zipped.read("META-INF/container.xml"))
    path = container.findall(".//{*}rootfile")[0].attrib["full-path"]
    package = ElementTree.fromstring(zipped.read(path))
    files = {item.get("id"): item.attrib["href"] for item in package.iterfind(".//{*}item")}
    chapters = (unquote(files[each.get("idref")]) for each in package.iterfind(".//{*}itemref"))
    names = (posixpath.normpath(posixpath.join(path, "..", name)) for name in chapters)
    pages = (zipped.read(name).decode() for name in names)
    return "\n\n".join(strip_html(page.split("</head>", 1)[-1]) for page in pages)


TEXT_OF: dict[str, Callable[[bytes], str]] = {
    "PDF": _pdf,
    "Word": _word,
    "RTF": _rtf,
    "OpenDocument": _open_document,
    "PowerPoint": _slides,
    "EPUB": _book,
}
