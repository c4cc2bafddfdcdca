"""A sheet whose cells and column names would act on a page, a terminal or a spreadsheet."""

import csv
import random

NASTY = [
    "</script><script>window.broken=1</script>",
    "<img src=x onerror=window.broken=1>",
    "[bold]loud[/x]",
    "\x1b[31mred\x1b]0;title\x07",
    "=SUM(A1)",
]
COLUMN = "=<img src=x onerror=window.broken=1>[bold]"
THEMES = [
    "apple pear plum grape melon",
    "train tram ferry cycle plane",
    "flute drum harp viola oboe",
]


def write_sheet(path):
    choose = random.Random(0)
    with open(path, "w", newline="", encoding="utf-8") as stream:
        writer = csv.writer(stream)
        writer.writerow(["id", "label", "text", COLUMN, "email", "topic"])
        for row in range(60):
            nasty, words = NASTY[row % 5], " ".join(choose.choices(THEMES[row % 3].split(), k=12))
            writer.writerow(
                [
                    f"{nasty}{row}",
                    nasty,
                    f"{nasty} {words}",
                    nasty,
                    f"p{row}@secret.example",
                    "mine",
                ]
            )


def read_sheet(path):
    with open(path, newline="", encoding="utf-8-sig") as stream:
        return list(csv.DictReader(stream))


def has_formula(rows):
    return any(cell.startswith("=") for row in rows for cell in [*row, *row.values()])


def fit_sheet(ccg, folder):
    """The model and the corpus of that sheet."""
    model, corpus = folder / "model.npz", folder / "corpus.npz"
    write_sheet(folder / "sheet.csv")
    ccg("vectorize", folder / "sheet.csv", "-o", corpus)
    ccg("fit", corpus, "--grid", "9x7", "--window", "3x2", "-o", model)
    return model, corpus
