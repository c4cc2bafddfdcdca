"""Finding a column by its name, and telling which of its cells say the same."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection

from ccgtool.errors import CcgError
from ccgtool.reporting import examples


def label_key(label: str) -> str:
    """A label without the accidents of typing: letter case, spacing and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())


def plain_name(name: str) -> str:
    """A column's name, in which spaces and underscores do not matter either."""
    return re.sub("[ _]", "", label_key(name))


def find_column(names: Collection[str], name: str, owner: str, needed: bool = True) -> str | None:
    matches = [each for each in names if plain_name(each) == plain_name(name)]
    matches = [name] if name in matches else matches
    if len(matches) > 1:
        raise CcgError(f"{owner} has the columns {examples(matches)}. Name one of them exactly.")
    if needed and not matches:
        raise CcgError(f"{owner} has no column {name!r}. Its columns are {examples(names, 30)}.")
    renamed = {f"{each} ({number})" for each in matches for number in range(len(names) + 2)}
    if not renamed.isdisjoint(names):  # As readers/tables.py names a second column of one name.
        raise CcgError(f"{owner} has two columns called {matches[0]!r}. Rename one of them.")
    return matches[0] if matches else None


def usual_spellings(tally: Counter[str]) -> dict[str, str]:
    """For each cell that is not blank, the commonest of those that are the same label."""
    usual: dict[str, str] = {}
    keys = {cell: key for cell, _ in tally.most_common() if (key := label_key(cell))}
    return {cell: usual.setdefault(key, cell.strip()) for cell, key in keys.items()}
