"""The names by which our workbooks are read back. The readers' own process imports little else."""

ROWS_TAB, CHARTS_TAB, NAMES_TAB = "Rows", "Charts", "Names"


def continued(heading: str, part: int) -> str:
    """The column in which cells that are too long go on, for each part from 2."""
    return f"{heading} (continued {part})"
