"""The map as one HTML page: the files in web/ and the data, joined."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from importlib.resources import files

from ccgtool.atlas.blocks import encode
from ccgtool.atlas.contents import gather
from ccgtool.atlas.survey import require_flat, rows_of_ids
from ccgtool.data.archive import Source
from ccgtool.data.corpus import Corpus
from ccgtool.data.destination import writing
from ccgtool.data.files import Shards, as_shards
from ccgtool.data.model import Model
from ccgtool.errors import UsageError
from ccgtool.tasks.search import search as find
from ccgtool.tasks.windows import Progress

_WEB = files("ccgtool.atlas") / "web"
_IMPORT = re.compile(r'^import [^;]*"\./([\w.]+)";\n', re.MULTILINE)


@dataclass(frozen=True, repr=False)
class Map:
    html: str
    n_documents: int
    n_topics: int
    notes: tuple[str, ...]  # What the page holds, and anything that was shortened.

    def save(self, path: Source) -> None:
        with writing(path) as stream:
            stream.write(self.html.encode())

    def __repr__(self) -> str:
        return f"<Map of {self.n_documents:,} documents in {self.n_topics} topics>"

    def _repr_html_(self) -> str:
        """For notebooks. The sandbox keeps the page and the notebook out of each other's reach."""
        return (
            '<iframe title="Map" sandbox="allow-scripts allow-downloads" '
            f'style="width: 100%; height: 680px; border: 0" srcdoc="{escape(self.html)}"></iframe>'
        )


def make_map(
    model: Model,
    corpus: Corpus | Shards[Corpus],
    *,
    color: str | None = None,
    columns: Sequence[str] = (),
    text: bool = True,
    count: int | None = None,
    search: str | None = None,
    document: str | None = None,
    title: str | None = None,
    progress: Progress = lambda share: None,
) -> Map:
    """The page holds texts, ids and labels, and only the columns in `color` and `columns`.

    Without `text` it holds no documents. It opens on `search` or on the id `document`, if given.
    """
    require_flat(model)
    if document is not None and not text:
        raise UsageError("A map without documents cannot open on one. Drop one of the two options.")
    if search is not None:
        find(model, corpus, search)  # Refuse now what the page could not show.
    rows = rows_of_ids(corpus, [] if document is None else [document])
    opening = {"query": search or "", "document": rows[0] if rows else -1}
    contents = gather(model, as_shards(corpus), color, columns, text, count, progress)
    title = title or f"Map of {contents.n_documents:,} documents"
    contents.about.update(title=title, opening=opening)
    parts = {
        "title": escape(title.encode(errors="replace").decode()),
        "style": (_WEB / "page.css").read_text("utf-8"),
        "script": "".join(_modules("main.js", {}).values()),
        "grid": encode({"about": contents.about, **contents.grid}),
        "documents": encode(contents.documents),
    }
    html = re.sub(
        r"(?:/\*|<!--)\{(\w+)\}(?:\*/|-->)",
        lambda slot: parts[slot[1]],
        (_WEB / "page.html").read_text("utf-8"),
    )
    return Map(html, contents.n_documents, contents.n_topics, tuple(contents.notes))


def _modules(name: str, joined: dict[str, str]) -> dict[str, str]:
    """A module after those it imports, to run as one: their top-level names must all differ."""
    if name not in joined:
        source = (_WEB / name).read_text("utf-8")
        for imported in _IMPORT.findall(source):
            _modules(imported, joined)
        joined[name] = re.sub("^export ", "", _IMPORT.sub("", source), flags=re.MULTILINE)
    return joined
