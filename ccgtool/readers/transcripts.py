"""What people said, in turns: subtitles, and logs of chats."""

import re
from collections.abc import Iterable, Iterator
from html import unescape
from itertools import groupby

from ccgtool.data.streams import OpenFile
from ccgtool.readers.tables import Table, batch_rows
from ccgtool.reporting import counted, note

_MOMENT = r"(?:\d+:)?\d\d:\d\d[.,]\d{1,3}"
_TIMING = re.compile(rf"\s*({_MOMENT})(?: *--> *|,)({_MOMENT})(?:\s|$)")
_VOICE = re.compile(r"<v(?:\.\S*)? ([^>]*)>|^((?:[A-Z][\w.'-]* ?){1,4}): ")
_STYLING = re.compile(r"<[^<>]*>|\{\\[^{}]*\}")

_DAY = r"\d{1,4}[./-] ?\d\d?[./-] ?\d{1,4}\.?"
_CLOCK = r"(?:[^\W\d]{2} ?)?\d\d?[:.]\d\d(?:[:.]\d\d)?(?:\s?(?i:[ap]\.?\s?m\.?))?"
_STAMP = rf"(?P<date>(?:{_DAY},?[\sT])?{_CLOCK})"
_SENDER = r"(?P<sender>[^:\s][^:]{0,60}?)"
_SAID = rf"(?:<?{_SENDER}(?:>|:)(?:\s+|$))?(?P<text>.*)"
_NAME = r"(?P<sender>[^\W\d][^\s,:]*(?: [^\s,:]+){0,3}?)"
# How a message starts. The lines up to the next such one belong to it.
_CHATS = [
    re.compile(pattern)
    for pattern in (
        rf"{_STAMP} [-–] {_SAID}",  # WhatsApp on Android
        rf"\[{_STAMP}\] {_SAID}",  # WhatsApp on iOS, IRC, Discord
        rf"{_STAMP}\s+<{_SENDER}> (?P<text>.*)",  # IRC
        rf"{_STAMP}\s+From\s+{_SENDER}(?:\s+[Tt]o\s[^:]*)? ?:\s*(?P<text>.*)",  # Zoom
        rf"{_NAME},? +\[{_STAMP}\]:?\s*(?P<text>.*)",  # Copied from Telegram
        rf"{_NAME}(?:  +|\t| — ){_STAMP}\s*(?P<text>)$",  # Copied from Slack, Teams or Discord
    )
]
_PLACEHOLDER = re.compile(r"<[^<>\n]{1,60}>$|^\u200e.*")  # Such as "<Media omitted>".
_SAMPLE_LINES = 200


def transcript_format(lines: list[str]) -> str | None:
    top = [line for line in lines[:8] if line.strip()][:2]
    if top and (top[0].startswith("WEBVTT") or any(map(_TIMING.match, top))):
        return "subtitles"
    return "chat" if _chat_pattern(lines) else None


def _cues(lines: Iterable[str]) -> Iterator[list[str]]:
    """The start, end, speaker and text of each cue of SubRip, WebVTT or SubViewer."""
    for _, group in groupby(map(str.strip, lines), bool):
        block = list(group)
        timings = [(at, found) for at, line in enumerate(block) if (found := _TIMING.match(line))]
        ends = [at - block[at - 1].isdecimal() for at, _ in timings[1:]] + [len(block)]
        for (at, timing), end in zip(timings, ends, strict=False):
            text = "\n".join(block[at + 1 : end])
            voice = _VOICE.search(text)
            speaker = (voice[1] or voice[2]).strip() if voice else ""
            text = text[voice.end() :] if voice and voice[2] else text
            yield [timing[1], timing[2], speaker, unescape(_STYLING.sub("", text)).strip()]


def read_subtitles(opened: OpenFile) -> Table:
    names = ["start", "end", "speaker", "text"]
    return Table(opened.name, batch_rows(names, _cues(opened.lines())))


def _chat_pattern(lines: list[str]) -> re.Pattern[str] | None:
    """The pattern by which one of the first lines, and many others, start with a sender."""
    sample = [
        line.lstrip("\u200e")[:200].rstrip() for line in lines[:_SAMPLE_LINES] if line.strip()
    ]
    for pattern in _CHATS:
        if any(map(pattern.match, sample[:3])):
            senders = [found["sender"] for found in map(pattern.match, sample) if found]
            named = list(filter(None, senders))
            if len(named) >= max(2, len(senders) / 2, len(sample) / 20):
                return pattern
    return None


def _turns(lines: Iterable[str], pattern: re.Pattern[str]) -> Iterator[list[str]]:
    """The date, sender and lines of each message."""
    turn = ["", ""]
    for line in lines:
        if found := pattern.match(line.lstrip("\u200e")):
            yield turn
            turn = [found["date"], found["sender"] or "", found["text"]]
        else:
            turn.append(line)
    yield turn


def read_chat(opened: OpenFile, start: list[str]) -> Table:
    def rows() -> Iterator[list[str]]:
        notices = 0
        for date, sender, *lines in _turns(opened.lines(), _chat_pattern(start) or _CHATS[0]):
            text = "\n".join(lines).strip()
            if sender:
                yield [date, sender, _PLACEHOLDER.sub("", text).strip()]
            else:
                notices += bool(text)
        skipped = f", without {counted(notices, 'notice')} from no sender" if notices else ""
        note(f"Read {opened.name} as a chat{skipped}; `--format lines` overrides.")

    return Table(opened.name, batch_rows(["date", "sender", "text"], rows()))


def all_said(text: str, kind: str) -> str:
    """Subtitles or a chat as one document, without the times and the speakers."""
    lines = text.splitlines()
    if kind == "subtitles":
        return "\n".join(cue[-1] for cue in _cues(lines))
    turns = _turns(lines, _chat_pattern(lines) or _CHATS[0])
    return "\n".join(
        filter(None, (_PLACEHOLDER.sub("", line) for turn in turns for line in turn[2:]))
    )
