"""Documents, mail, citations and speech are read as what they are, or refused by name."""

import gzip
import io
import shutil
import sys
from contextlib import suppress

import pypdfium2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ccgtool import CcgError, vectorize

ENDINGS = ["docx", "epub", "odt", "pdf", "pptx", "rtf"]


def blank_pdf():
    pdf = pypdfium2.PdfDocument.new()
    pdf.new_page(100, 100)
    pdf.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_document_gives_its_text(cases, ending, write):
    path = cases / "documents" / f"report.{ending}"
    (text,) = vectorize(path).texts
    words = text.split()
    assert "The café closed before the storm." in text
    assert "stayed in port, and CO2 fell." in " ".join(words)
    assert "barley" in words
    assert len(words) < 35
    assert "Gales" in words or ending == "rtf"
    assert vectorize(write("no-ending.gz", gzip.compress(path.read_bytes()))).texts == [text]


def test_a_folder_of_many_kinds(cases, write, notes):
    folder = write("d/page.html", "<html><script>x()</script><p>The caf&eacute;</p></html>").parent
    shutil.copytree(cases / "documents", folder, dirs_exist_ok=True)
    write("d/scan.pdf", blank_pdf())
    write("d/old.doc", b"\xd0\xcf\x11\xe0" + bytes(600))
    write("d/~$report.docx", "locked")
    write("d/index.csv", "file,label\n")
    corpus = vectorize(folder)
    assert corpus.documents.ids == ["page.html", *(f"report.{e}" for e in ENDINGS), "scan.pdf"]
    assert all("The café" in text for text in corpus.texts[:-1])
    assert "1 Word 97 file and 1 hidden file and 1 table file" in notes.text
    assert "probably scanned: scan.pdf" in notes.text


def test_a_scan_alone_is_an_error(write):
    with pytest.raises(CcgError, match=r"scanned.*scan\.pdf.*OCR"):
        vectorize(write("scan.pdf", blank_pdf()))


@pytest.mark.parametrize("ending", ["pdf", "docx"])
def test_a_damaged_document_is_an_error_unless_set_aside(cases, ending, write, notes):
    write(f"d/cut.{ending}", (cases / "documents" / f"report.{ending}").read_bytes()[:900])
    folder = write("d/a.txt", "salt").parent
    with pytest.raises(CcgError, match=r"cut\..* is damaged"):
        vectorize(folder)
    assert vectorize(folder, skip_bad_rows=True).texts == ["salt"]
    assert f"Set aside 1 bad file: cut.{ending}" in notes.text


@pytest.mark.parametrize(("library", "ending"), [("pypdfium2", "pdf"), ("mammoth", "docx")])
def test_a_missing_library_gives_one_message(cases, library, ending, monkeypatch):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(CcgError, match=r"ccgtool\[documents\]"):
        vectorize(cases / "documents" / f"report.{ending}", skip_bad_rows=True)


@pytest.mark.parametrize("name", ["a.html", "a.md", "saved"])
def test_a_page_is_one_document(write, name):
    content = (
        "# Salt\n\nand oil\n" if name == "a.md" else "<!DOCTYPE html>\n<h1># Salt</h1>\nand oil"
    )
    (text,) = vectorize(write(name, content)).texts
    assert text.split() == ["#", "Salt", "and", "oil"]


def test_mbox(cases):
    corpus = vectorize(cases / "exports" / "mail.mbox")
    assert [text.split("\n")[:2] for text in corpus.texts] == [
        ["Late parcel", "My parcel is late."],
        ["Wrong invoice", "The invoice total is wrong."],
    ]
    assert corpus.column("sender") == ["ann@example.org"] * 2
    assert corpus.column("date") == ["Mon Jan  1 10:00:00 2024"] * 2


def test_each_message_has_its_own_encoding(write):
    message = (
        "From 1@x Tue Jan 02 10:00:00 +0000 2024\r\nDate: Tue, 2 Jan 2024 23:00:00 -0500\r\n"
        "Content-Type: text/plain; charset={}\r\n\r\n{}\r\n>From here\r\nFrom now on\r\n\r\n"
    )
    pairs = [("koi8-r", "посылка"), ("latin-1", "café")]
    corpus = vectorize(write("Inbox", b"".join(message.format(*p).encode(p[0]) for p in pairs)))
    assert [" ".join(text.split()) for text in corpus.texts] == [
        f"{word} From here From now on" for _, word in pairs
    ]
    assert corpus.column("date")[0] == "2024-01-02 23:00:00-05:00"


@pytest.mark.parametrize(("ending", "strip"), [(".eml", ()), (".eml", "mail"), ("", "mail")])
def test_mail_loses_its_footer_and_keeps_its_japanese(cases, write, ending, strip):
    for path in (cases / "exports" / "mail").iterdir():
        folder = write(f"d/{path.stem}{ending}", path.read_bytes()).parent
    texts = [text.strip() for text in vectorize(folder, strip=strip).texts]
    assert texts == ["hello\nreal body here", "hello\n料理は美味しい"]


RECORDS = {
    "scopus.ris": "Provider: Scopus\n\nTY  - JOUR\nT1  - Reef decline\nT2  - Sea Letters\n"
    "AU  - Example, A.\nAU  - Sample, B.\nY1  - 2020/03//\nN2  - Coral cover\nfell.\nZZ  - odd\n\n"
    "ER  -\nTY  - JOUR\nTI  - Soil carbon\n",
    "savedrecs.txt": (
        "\ufeffFN Clarivate Analytics Web of Science\nVR 1.0\nPT J\nAU Example, A.\n"
        "   Sample, B.\nTI Reef\n   decline\nSO Sea\n   Letters\nAB Coral cover fell.\n"
        "PY 2020\nER\n\nPT J\nTI Soil carbon\nER\n\nEF"
    ),
    "pubmed.txt": (
        "\nPMID- 1\nDP  - 2020 Mar 3\nTI  - Reef decline\nAB  - Coral cover\n      fell.\n"
        "FAU - Example, A.\nFAU - Sample, B.\nAD  - Some place,\n      X-ray unit\n"
        "JT  - Sea Letters\n\nPMID- 2\nTI  - Soil carbon\n"
    ),
    "scopus.bib": "Scopus\nEXPORT DATE: 1 May 2024\n\n@ARTICLE{Example2020,\n"
    " author = {Example, A.; Sample, B.},\n Title = {{R}eef decline},\n year = 2020,\n"
    ' journal = "Sea Letters",\n abstract = {Coral \\emph{cover}\n fell.}\n}\n'
    "@book{Example2020,\n title = {Soil carbon}\n}\n",
}


@pytest.mark.parametrize("name", RECORDS)
@pytest.mark.parametrize("way", ["alone", "unnamed", "in a folder"])
def test_citations(name, way, write):
    path = write(
        "d/export" if way == "unnamed" else f"d/{name}", RECORDS[name].replace("\n", "\r\n")
    )
    corpus = vectorize(path.parent if way == "in a folder" else path)
    assert corpus.texts == ["Reef decline\nCoral cover fell.", "Soil carbon"]
    assert [corpus.column(each)[0] for each in ("year", "journal", "authors")] == [
        "2020",
        "Sea Letters",
        "Example, A.; Sample, B.",
    ]


def test_ris_and_nbib(cases):
    corpus = vectorize(cases / "exports" / "refs.ris")
    assert corpus.texts[1] == "Soil carbon\nSoil carbon rose under clover."
    assert corpus.column("year") == ["2020", "2020"]
    assert vectorize(cases / "exports" / "pubmed.nbib", text="abstract").texts == [
        "Short sleep harmed recall in older adults.",
        "Less salt lowered blood pressure in a trial.",
    ]


def test_latex_becomes_text(write):
    path = write("a.bib", "@misc{a, title = {Caf{\\'e} sales rose 5% \\& fell}}")
    assert vectorize(path).texts == ["Café sales rose 5% & fell"]


def test_subtitles_are_cues_alone_and_one_document_in_a_folder(cases, write):
    cues = ["The harbour closed\nbefore the storm.", "Boats stayed in port."]
    assert vectorize(cases / "exports" / "talk.srt").texts == cues
    vtt = (
        "WEBVTT\n\nNOTE made by a meeting\n\nab-1\n00:01.000 --> 00:03.000 align:start\n"
        f"<v Ann Example>{cues[0]}</v>\n\n00:04.000 --> 00:06.000\nBob Sample: <i>{cues[1]}</i>\n"
    )
    corpus = vectorize(path := write("d/talk.txt", vtt))
    assert (corpus.texts, corpus.column("speaker")) == (cues, ["Ann Example", "Bob Sample"])
    assert vectorize(path.parent).texts == ["\n".join(cues)]


def test_whatsapp(cases):
    corpus = vectorize(cases / "exports" / "whatsapp.txt")
    assert corpus.texts == ["Is the bakery open today", "", "Yes, until noon\nbring cash"]
    assert corpus.column("sender") == ["Ann Example", "Bob Sample", "Bob Sample"]


def test_a_chat_among_its_pictures_is_messages_and_among_others_one_document(cases, write):
    chat = (cases / "exports" / "whatsapp.txt").read_bytes()
    write("d/_chat.txt", chat)
    folder = write("d/photo.jpg", bytes(range(256))).parent
    assert len(vectorize(folder)) == 3
    write("d/second.txt", chat)
    assert vectorize(folder).texts == ["Is the bakery open today\nYes, until noon\nbring cash"] * 2


@pytest.mark.parametrize(
    "message",
    [
        "\u200e[3/13/24, 9:01:07\u202fAM] {}: {}",
        "13.03.24, 09:00 - Messages are encrypted\n13.03.24, 09:01 - {}: {}",
        "[2024-03-13 09:01:07] <{}> {}",
        "09:01:07 From {} to Everyone:\n\t{}",
        "{}, [13.03.2024 09:01]\n{}\n",
        "{}  9:01 AM\n{}",
    ],
)
def test_other_chats(message, write):
    turns = [("Ann Example", "note: bakery open"), ("Bob", "until noon")]
    corpus = vectorize(write("chat.txt", "\n".join(message.format(*turn) for turn in turns)))
    assert list(zip(corpus.column("sender"), corpus.texts, strict=True)) == turns


def test_lines_that_mention_times_stay_lines(write):
    lines = ["10:30 - meeting moved", "Note: open at 9:00", "Ann: see you  9:01", "PT Cruiser sold"]
    assert vectorize(write("a.txt", "\n".join(lines))).texts == lines


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.doc", b"\xd0\xcf\x11\xe0" + bytes(600), "Word 97"),
        ("a.msg", b"\xd0\xcf\x11\xe0" + bytes(600), "Outlook"),
        ("a.sav", b"$FL2@(#) IBM", "SPSS"),
        ("feed", "<?xml version='1.0'?>\n<rss>\n<item>salt</item>\n</rss>", "XML"),
        ("a.txt", "%0 Journal Article\n%T Reef decline\n", "EndNote"),
        ("a.txt", "Scopus\nEXPORT DATE: 1 May 2024\n\nExample, A.\nReef decline\n", "Scopus"),
        ("a.txt", "1. Sea Lett. 2020.\n\nReef decline.\n\nPMID: 1\n", "PubMed"),
        ("a.html", "<!DOCTYPE html>\n<html><head><title>Exported Data</title>", "Telegram"),
        ("a.ics", "BEGIN:VCALENDAR\nSUMMARY:salt\n", "calendar"),
    ],
)
def test_other_kinds_are_refused_by_name(name, content, kind, write):
    with pytest.raises(CcgError, match=f"reads no {kind}"):
        vectorize(write(name, content))


@settings(max_examples=150)
@given(data=st.data())
def test_damaged_text_formats_give_a_corpus_or_an_error(cases, tmp_path_factory, data):
    names = ["mail.mbox", "talk.srt", "whatsapp.txt", "qualtrics.csv", "surveymonkey.csv"]
    files = {name: (cases / "exports" / name).read_text("utf-8") for name in names} | RECORDS
    name = data.draw(st.sampled_from(list(files)))
    content = files[name]
    edits = st.tuples(
        st.integers(0, 400), st.integers(0, 30), st.sampled_from([*'\n ,"{}\\:-', ""])
    )
    for place, length, text in data.draw(st.lists(edits, max_size=3)):
        content = content[:place] + text + content[place + length :]
    (path := tmp_path_factory.getbasetemp() / name).write_text(content, "utf-8")
    with suppress(CcgError):
        corpus = vectorize(path, skip_bad_rows=data.draw(st.booleans()))
        assert {len(cells) for cells in corpus.columns.values()} == {len(corpus)}


@pytest.mark.parametrize(
    ("names", "dates"),
    [
        (["a_2019.txt", "b 2021-03-04.txt"], ["2019", "2021"]),
        (["2019/a_20190228.txt", "2020/b 2020.12.01 v2.txt"], ["2019-02-28", "2020-12-01"]),
        (["a 2019.txt", "b.txt"], None),
        (["a 2019 to 2020.txt", "b 2018 to 2019.txt"], None),
        (["20190.txt", "20201.txt"], None),
    ],
)
def test_dates_in_the_names_of_files_become_a_column(tmp_path, names, dates):
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("Red foxes run", "utf-8")
    assert vectorize(tmp_path).columns.get("date") == dates
