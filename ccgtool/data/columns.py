"""Finding a column by its name, and telling which of its cells say the same."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection

from ccgtool.errors import CcgError
from ccgtool.reporting import examples

HEADING_JOINT = " | "  # Between the cells of a header of two rows, as in "Q2 | What went wrong?".
_REPEAT = re.compile(r" \(\d+\)$")  # As readers/tables.py names a second column of one name.


def label_key(label: str) -> str:
    """A label without the accidents of typing: case, spacing, Unicode form and a closing stop."""
    key = " ".join(unicodedata.normalize("NFKC", label).casefold().split())
    return key.rstrip(".,;。 ") or key


def plain_name(name: str) -> str:
    """A column's name, in which spaces and underscores do not matter either."""
    return re.sub("[ _]", "", label_key(name))


def matching_columns(names: Collection[str], name: str) -> list[str]:
    """The columns that answer to a name: by their whole heading, else by one of its rows."""
    plain = plain_name(name)
    found = [name] if name in names else [each for each in names if plain_name(each) == plain]
    found = found or [each for each in names if plain in map(plain_name, each.split(HEADING_JOINT))]
    return [each for each in names if each in found or _REPEAT.sub("", each) in found]


def missing_column(names: Collection[str], name: str, owner: str) -> CcgError:
    return CcgError(f"{owner} has no column {name!r}. Its columns are {examples(names, 30)}.")


def find_column(names: Collection[str], name: str, owner: str, needed: bool = True) -> str | None:
    matches = matching_columns(names, name)
    if len(matches) > 1 and _REPEAT.search(matches[-1]):
        raise CcgError(f"{owner} has two columns called {matches[0]!r}. Rename one of them.")
    if len(matches) > 1:
        raise CcgError(f"{owner} has the columns {examples(matches)}. Name one of them exactly.")
    if needed and not matches:
        raise missing_column(names, name, owner)
    return matches[0] if matches else None


def usual_spellings(tally: Counter[str]) -> dict[str, str]:
    """For each cell that is not blank, the commonest of those that are the same label."""
    usual: dict[str, str] = {}
    keys = {cell: key for cell, _ in tally.most_common() if (key := label_key(cell))}
    return {cell: usual.setdefault(key, cell.strip()) for cell, key in keys.items()}
