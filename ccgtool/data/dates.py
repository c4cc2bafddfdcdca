"""Reading a column's cells as days, or as steps of time such as months' names and decades.

Times and zones are ignored, so a day is the one written. General parsers judge each cell alone,
know only English, and take seconds over a column of timestamps.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, timedelta
from functools import cache, lru_cache, partial

from ccgtool.data.values import plain_digits, read_column

# English, German, French, Spanish, Italian, Portuguese, Dutch, Polish, Russian and Turkish.
_MONTHS = (
    "january januar janner janvier enero gennaio janeiro januari styczen stycznia январь января "
    "ocak",
    "february februar fevrier febrero febbraio fevereiro februari luty lutego февраль февраля "
    "subat",
    "march marz mrz mars marzo marco maart mrt marzec marca март марта mart",
    "april avril abril aprile kwiecien kwietnia апрель апреля nisan",
    "may mai mayo maggio maio mei maj maja маи мая mayıs",
    "june juni juin junio giugno junho czerwiec czerwca июнь июня haziran",
    "july juli juillet julio luglio julho lipiec lipca июль июля temmuz",
    "august aout agosto augustus augusti sierpien sierpnia август августа agustos",
    "september septembre septiembre settembre setembro wrzesien wrzesnia сентябрь сентября eylul",
    "october oktober octobre octubre ottobre outubro pazdziernik pazdziernika октябрь октября ekim",
    "november novembre noviembre novembro listopad listopada ноябрь ноября kasım",
    "december dezember decembre diciembre dicembre dezembro grudzien grudnia декабрь декабря "
    "aralık",
)
_WEEKDAYS = (
    "monday montag lundi lunes lunedi segunda maandag poniedziałek понедельник pazartesi",
    "tuesday dienstag mardi martes martedi terca dinsdag wtorek вторник salı",
    "wednesday mittwoch mercredi miercoles mercoledi quarta woensdag sroda среда carsamba",
    "thursday donnerstag jeudi jueves giovedi quinta donderdag czwartek четверг persembe",
    "friday freitag vendredi viernes venerdi sexta vrijdag piatek пятница cuma",
    "saturday samstag samedi sabado sabato zaterdag sobota суббота cumartesi",
    "sunday sonntag dimanche domingo domenica zondag niedziela воскресенье pazar",
)

_CLOCK = r"\d\d?:\d\d[\d:.]*(?: ?[ap]m)?"
_LEAD = rf"(?:{_CLOCK},? )?(?:[^\W\d][^\d\s]* )??"  # A time or a weekday may come first.
_YEAR, _ANY_YEAR = r"(?P<year>\d{4})", r"(?P<year>\d{4}|\d\d(?!:))"
_MONTH, _NAME = r"(?P<month>\d\d?)", r"(?P<month>[^\W\d_]{3,})"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|o)?"
_TO = r"[-/., ]*(?:(?:de|del|of) )?"
_END = r"(?!\d|[./]\d|-\d+(?![\d:]))"  # Anything may follow but more of a code.
_SPELLINGS = (
    rf"{_LEAD}{_YEAR} ?[-/.年년] ?{_MONTH} ?[-/.月월] ?{_DAY}{_END}",
    rf"{_LEAD}(?P<day>\d\d?)(?P<mark>[-/.]) ?{_MONTH}(?P=mark) ?{_ANY_YEAR}{_END}",
    rf"{_LEAD}{_DAY}{_TO}{_NAME}{_TO}{_ANY_YEAR}{_END}",
    rf"{_LEAD}{_NAME}{_TO}{_DAY}[-/., ]+(?:{_CLOCK} (?:\S+ )?)?{_ANY_YEAR}{_END}",
    rf"{_YEAR}{_TO}{_NAME}(?:{_TO}{_DAY}{_END}|$)",
    rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?:$|[T _]\d)",
    rf"{_YEAR} ?(?:[-/年년] ?|m){_MONTH}[月월]?$",
    rf"{_MONTH}[-/]{_YEAR}$",
    rf"{_NAME}(?:{_TO}(?=\d{{4}})|-| '){_ANY_YEAR}$",
)
_IN_NAME = re.compile(
    r"(?<!\d)((?:1[6-9]|20)\d\d)"
    r"(?:[-_./ ]?(0[1-9]|1[0-2])(?:[-_./ ]?(0[1-9]|[12]\d|3[01]))?)?(?!\d)"
)
_LONGEST = 80
_LAST_TWO_DIGIT_YEAR = 2068  # As in POSIX.

_HEADING_WORD = re.compile(r"[A-Z]?[a-z]+|[^\W\d_]+")
_DATE_WORDS = {"date", "day", "datum", "fecha", "data", "дата"}
_TIME_WORDS = {
    "time", "timestamp", "datetime", "ts", "epoch", "unix", "utc", "at", "created", "updated",
    "modified", "posted", "published", "sent", "unixtime", *_DATE_WORDS,
}  # fmt: skip
_YEAR_WORDS = {"year", "yr", "jahr", "année", "annee", "año", "ano", "anno", "jaar", "rok", "год"}
_YEARS = frozenset(range(1000, 2200)) | {9999}
_UNIX_SECONDS = (1e8, 4e9)  # From 1973 to 2096.
_SHEET_DAYS = (20_000, 70_000)  # From 1954 to 2091.
# Decades, quarters, weeks, centuries, waves, and spans of years or ages.
_STEP = re.compile(
    r"(?:[\d\W]|q|h|w|fy|cw|kw|s|er|st|nd|rd|th|to|under|over|or|and|more|older"
    r"|quarter|week|month|year|day|century|wave|round)+",
    re.IGNORECASE,
)
_STEP_OF_TIME = re.compile(r"^(?!under|over)[a-z]|\b(1[6-9]|20)\d\d|century", re.IGNORECASE)


class AmbiguousDates(Exception):
    """Every date in the column could be read day first or month first."""


@lru_cache(4096)
def _place(word: str, names: tuple[str, ...]) -> int | None:
    """The number, from 1, of the only month or weekday that a word names or abbreviates."""
    plain = re.sub(r"[\u0300-\u036f]|\.$|-feira", "", unicodedata.normalize("NFD", word.lower()))
    whole = [at for at, each in enumerate(names, start=1) if f" {plain} " in f" {each} "]
    short = [at for at, each in enumerate(names, start=1) if f" {plain}" in f" {each}"]
    return (whole or short)[0] if len(whole or short) == 1 and len(plain) > 2 else None


@cache
def _compiled_spellings() -> list[re.Pattern[str]]:
    return [re.compile(pattern, re.IGNORECASE) for pattern in _SPELLINGS]


def _parts(cell: str) -> tuple[int, int, int, str] | None:
    """The year, month and day, and the mark between them if those two could be swapped."""
    if len(cell) <= _LONGEST:
        cell = " ".join(plain_digits(cell).split())
        for spelling in _compiled_spellings():
            if found := spelling.match(cell):
                parts = found.groupdict()
                name, year = parts["month"], int(parts["year"])
                if len(parts["year"]) == 2:
                    year = _LAST_TWO_DIGIT_YEAR - (_LAST_TWO_DIGIT_YEAR - year) % 100
                if month := int(name) if name.isdecimal() else _place(name, _MONTHS):
                    return year, month, int(parts.get("day") or 1), parts.get("mark", "")
    return None


def read_dates(tally: Counter[str]) -> dict[str, date]:
    """The day of each cell. A month stands for its first day."""
    parts = read_column(tally, _parts)
    swappable = {cell: each for cell, each in parts.items() if each[3]}
    day_first = any(day > 12 >= month for _, month, day, _ in swappable.values())
    month_first = any(month > 12 >= day for _, month, day, _ in swappable.values())
    if not day_first and not month_first:
        # Nobody writes month.day.year.
        day_first = all(mark == "." for *_, mark in swappable.values())

    def day_of(cell: str) -> date | None:
        year, month, day, mark = parts.get(cell, (0, 0, 0, ""))
        if mark and (month > 12 or (day <= 12 and not day_first)):
            month, day = day, month
        with suppress(ValueError):
            return date(year, month, day) if year > 1000 else None
        return None

    dates = read_column(tally, day_of)
    doubtful = [cell for cell, (_, month, day, _) in swappable.items() if 13 > month != day < 13]
    if dates and doubtful and day_first == month_first:
        raise AmbiguousDates(f"Dates such as {min(doubtful)} could be day first or month first")
    return dates


def dates_in_names(paths: Sequence[str]) -> dict[str, str]:
    """If nearly all have one, as report_2019.pdf does. Each is as exact as the vaguest."""

    def date_in(path: str) -> list[str] | None:
        found = set(_IN_NAME.findall(path))
        is_one_year = len({year for year, _, _ in found}) == 1
        return list(filter(None, max(found))) if is_one_year else None

    parts = read_column(Counter(paths), date_in)
    size = min(map(len, parts.values()), default=0)
    dates = {path: "-".join(own[:size]) for path, own in parts.items()}
    return dates if len(set(dates.values())) > 1 else {}


def dates_of_numbers(numbers: dict[str, float], heading: str) -> dict[str, date]:
    """Years, Unix times in UTC, or a spreadsheet's numbers of days. Only the heading can tell."""
    words = {word.lower() for word in _HEADING_WORD.findall(heading)}
    known = {cell: number for cell, number in numbers.items() if number > 0}  # 0 is "never".
    if not known or "id" in words or words.isdisjoint(_TIME_WORDS | _YEAR_WORDS):
        return {}
    if words & (_YEAR_WORDS | _DATE_WORDS) and all(n in _YEARS for n in known.values()):
        return {cell: date(int(year), 1, 1) for cell, year in known.items()}
    clocks = [(date(1970, 1, 1), unit, 86_400, _UNIX_SECONDS) for unit in (1, 1e3, 1e6, 1e9)]
    if words & _DATE_WORDS - {"day", "data"}:
        clocks.append((date(1899, 12, 30), 1, 1, _SHEET_DAYS))
    for start, unit, per_day, (least, most) in clocks:
        if least <= min(known.values()) / unit and max(known.values()) / unit <= most:
            return {cell: start + timedelta(n / unit // per_day) for cell, n in known.items()}
    return {}


def read_steps(tally: Counter[str]) -> dict[str, tuple[float, ...]]:
    """Sort keys for the names of months or weekdays, or for steps such as 1810s and Q3 2024."""

    def numbered(cell: str) -> tuple[float, ...] | None:
        numbers = re.findall(r"\d+", cell)
        if (
            not numbers
            or len(numbers) > 2
            or len(cell) > 30
            or cell.isdecimal()
            or not _STEP.fullmatch(cell)
        ):
            return None
        is_below = cell.lower().startswith(("<", "under"))
        return tuple(
            int(each) - is_below / 2 for each in sorted(numbers, key=lambda each: len(each) != 4)
        )

    for names in _MONTHS, _WEEKDAYS:
        if places := read_column(tally, partial(_place, names=names)):
            return {cell: (place,) for cell, place in places.items()}
    return read_column(tally, numbered)


def are_steps_of_time(steps: Iterable[str]) -> bool:
    """Months, quarters and waves follow each other. Weekdays and spans of ages do not."""
    return all(
        _STEP_OF_TIME.search(step) if re.search(r"\d", step) else _place(step, _MONTHS)
        for step in steps
    )
