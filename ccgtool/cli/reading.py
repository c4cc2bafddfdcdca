"""The options of the commands that read users' files."""

from typing import Annotated

from typer import Argument

from ccgtool.cli.options import expand_wildcards, flag, option

_INPUTS = (
    "Tables (CSV, TSV, .xlsx, JSON, JSON Lines, Parquet), one document a line, PDF or Word files, "
    "mail, citations, folders or archives with one subfolder for each label, or counts. "
    "Any may be gzipped; - is standard input."
)
_FORMATS = (
    "If the input is mistaken for another kind: csv, json, jsonl, lines, document (a file is one), "
    "mbox, ris, pubmed, wos, bibtex, subtitles, chat, mallet, ldac, uci or svmlight."
)
_MEANING = (
    "Also match paraphrases, by a sentence encoder that runs on this machine. "
    "It is downloaded once from the Hugging Face hub."
)

Inputs = Annotated[
    list[str] | None, Argument(metavar="INPUT...", help=_INPUTS, callback=expand_wildcards)
]
Text = Annotated[
    list[str] | None,
    option("COL", "The text column, if not 'text'. Repeat to join.", "Reading"),
]
Label = Annotated[str | None, option("COL", "The label column, if not 'label'.", "Reading")]
Id = Annotated[
    str | None, option("COL", "The id column, if not 'id'; else the row number.", "Reading")
]
Where = Annotated[
    list[str] | None,
    option("COL=VALUE,...", "Keep the rows with one of these values. Repeatable.", "Reading"),
]
SheetName = Annotated[str | None, option("NAME", "The sheet, by name or number.", "Reading")]
Encoding = Annotated[
    str | None, option("NAME", "Such as utf-8 or cp1252; detected by default.", "Reading")
]
Format = Annotated[str | None, option("NAME", _FORMATS, "Reading")]
Vocab = Annotated[str | None, option("FILE", "The words of a count file, one a line.", "Reading")]
Labels = Annotated[
    str | None,
    option("FILE", "One label a line, or a table joined by id or by row.", "Reading"),
]
SkipBadRows = Annotated[
    bool,
    flag("--skip-bad-rows", "Set malformed rows and files aside, and list them.", "Reading"),
]
Passages = Annotated[
    int | None,
    option("WORDS", "Cut documents into passages of up to this many words.", "Reading"),
]
MeaningName = Annotated[str | None, option("english|NAME|FOLDER", _MEANING, "Meaning")]
VectorsFile = Annotated[
    str | None, option("FILE", "Your own vectors: a .npy file, one row a document.", "Meaning")
]
