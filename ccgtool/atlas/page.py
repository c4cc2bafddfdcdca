"""The map as one HTML page: the files in web/ and the data, joined."""

import base64
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from importlib.resources import files
from itertools import chain
from typing import Any

import numpy as np
from isal import isal_zlib

from ccgtool.atlas.contents import contents_of
from ccgtool.atlas.layout import require_flat, rows_of_ids
from ccgtool.atlas.privacy import without_private_words
from ccgtool.data.archive import pack_json
from ccgtool.data.destination import ending_of, writing
from ccgtool.data.streams import Source
from ccgtool.errors import UsageError
from ccgtool.inputs import CorpusLike, ModelLike, corpus_of, model_of
from ccgtool.keywords import public
from ccgtool.machine import in_parallel
from ccgtool.tasks.search import search as find

_WEB = files("ccgtool.atlas") / "web"
_SLOT = re.compile(r"(?:/\*|<!--)\{(\w+)\}(?:\*/|-->)")
_IMPORT = re.compile(r'^import [^;]*"\./([\w.]+)";\n', re.MULTILINE)


@dataclass(frozen=True, repr=False)
class Map:
    pieces: Sequence[str]  # Joining those of a large page takes longer than saving them.
    n_documents: int
    n_topics: int

    @property
    def html(self) -> str:
        return "".join(self.pieces)

    def save(self, path: Source) -> None:
        with writing(path, ending_of(path, (".html", ".htm"))) as stream:
            stream.writelines(map(str.encode, self.pieces))

    def __repr__(self) -> str:
        return f"<Map of {self.n_documents:,} documents in {self.n_topics} topics>"

    def _repr_html_(self) -> str:
        """For notebooks. The sandbox keeps the page and the notebook out of each other's reach."""
        return (
            '<iframe title="Map" sandbox="allow-scripts allow-downloads" '
            f'style="width: 100%; height: 680px; border: 0" srcdoc="{escape(self.html)}"></iframe>'
        )


@public()
def make_map(
    model: ModelLike,
    corpus: CorpusLike,
    *,
    color: str | None = None,
    columns: str | Sequence[str] = (),
    multi: str | None = None,
    no_text: bool = False,
    count: int | None = None,
    names: Source | Mapping[Any, str] | None = None,
    search: str | None = None,
    document: str | Sequence[str] = (),
    title: str | None = None,
) -> Map:
    """The page holds texts, ids and labels, and only the columns in `color` and `columns`.

    With `no_text` it holds no documents. It opens on `search` or on the id `document`, if given.
    """
    if len(document) > 1:
        raise UsageError("A page opens on one document. Name one, or write an .svg figure.")
    if document and no_text:
        raise UsageError("A map without documents cannot open on one. Drop one of the two options.")
    model = model_of(model)
    require_flat(model)
    model = without_private_words(model) if no_text else model
    shards = corpus_of(corpus, model)
    if search is not None:
        find(model, shards, search)  # Refuse now what the page could not show.
    rows = rows_of_ids(shards, document)
    opening = {"query": search or "", "document": rows[0] if rows else -1}
    contents = contents_of(model, shards, color, columns, not no_text, count, names, multi)
    title = title or f"Map of {contents.n_documents:,} documents"
    contents.about.update(title=title, opening=opening)
    parts = {
        "title": [escape(title.encode(errors="replace").decode())],
        "style": [(_WEB / "page.css").read_text("utf-8")],
        "script": list(_modules("main.js", {}).values()),
        "grid": encode({"about": contents.about, **contents.grid}),
        "documents": encode(contents.documents),
    }
    template = _SLOT.split((_WEB / "page.html").read_text("utf-8"))
    filled = (parts[each] if at % 2 else [each] for at, each in enumerate(template))
    return Map(list(chain(*filled)), contents.n_documents, contents.n_topics)


def _modules(name: str, joined: dict[str, str]) -> dict[str, str]:
    """A module after those it imports, to run as one: their top-level names must all differ."""
    if name not in joined:
        source = (_WEB / name).read_text("utf-8")
        for imported in _IMPORT.findall(source):
            _modules(imported, joined)
        joined[name] = re.sub("^export ", "", _IMPORT.sub("", source), flags=re.MULTILINE)
    return joined


def encode(blocks: Mapping[str, object]) -> list[str]:
    """One inert script element for each array or JSON value."""
    return in_parallel(_element, blocks.items())


def _element(block: tuple[str, object]) -> str:
    name, value = block
    if isinstance(value, np.ndarray):
        # All the first bytes, then all the second: like bytes compress better side by side.
        little = np.ascontiguousarray(value, value.dtype.newbyteorder("<"))
        kind, content = value.dtype.name, little.view(np.uint8).reshape(-1, value.itemsize).T
    else:
        kind, content = "json", pack_json(value)
    packed = base64.b64encode(isal_zlib.compress(content.tobytes(), 2)).decode()
    return f'<script type="text/plain" id="block-{name}" data-kind="{kind}">{packed}</script>\n'
