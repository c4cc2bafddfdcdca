"""What reading left out or had to judge, gathered for the summary."""

from collections import Counter, defaultdict

from ccgtool.errors import CcgError
from ccgtool.reporting import counted, note

_MOST_LISTED = 100


class Remarks:
    def __init__(self, skip_bad_rows: bool = False) -> None:
        self.skips_bad_rows = skip_bad_rows
        self.skipped: Counter[str] = Counter()  # Files, by their kind.
        self.scans: list[str] = []  # PDFs whose pages are pictures.
        self.blank_scans = 0  # Those with no text at all.
        self._bad_lines: dict[str, list[int]] = defaultdict(list)
        self._bad_files: list[str] = []
        self._encoded: dict[str, list[str]] = defaultdict(list)

    def bad_row(self, name: str, line: int, fault: str) -> None:
        """Set a row aside, or raise. `fault` says what the row has, and how to mend it."""
        if not self.skips_bad_rows:
            raise CcgError(
                f"{name}, line {line:,}, {fault} `--skip-bad-rows` sets such rows aside."
            )
        self._bad_lines[name].append(line)

    def bad_file(self, name: str, fault: str) -> None:
        """As `bad_row`, for a file that is one document."""
        if not self.skips_bad_rows:
            raise CcgError(f"{name} {fault} `--skip-bad-rows` sets such files aside.")
        self._bad_files.append(name)

    def decoded(self, name: str, encoding: str | None) -> None:
        if encoding and not encoding.lower().startswith(("utf", "ascii")):
            self._encoded[encoding].append(name)

    def take_in(self, other: "Remarks") -> None:
        self.skipped += other.skipped
        self.scans += other.scans
        self.blank_scans += other.blank_scans
        self._bad_lines |= other._bad_lines
        self._bad_files += other._bad_files
        for encoding, names in other._encoded.items():
            self._encoded[encoding] += names

    def tell(self, n_documents: int) -> None:
        for encoding, (first, *others) in self._encoded.items():
            more = f" and {counted(len(others), 'more file')}" if others else ""
            note(f"Read {first}{more} as {encoding}; `--encoding` overrides.")
        skipped = [counted(n, f"{kind} file") for kind, n in sorted(self.skipped.items()) if n]
        if skipped:
            note(f"Skipped {' and '.join(skipped)}.")
        for name, lines in self._bad_lines.items():
            listed = ", ".join(map(str, sorted(lines)[:_MOST_LISTED]))
            more = " and later ones" if len(lines) > _MOST_LISTED else ""
            place = "line" if len(lines) == 1 else "lines"
            note(f"Set aside {counted(len(lines), 'bad row')} of {name}: {place} {listed}{more}.")
        if self._bad_files:
            listed = ", ".join(self._bad_files[:_MOST_LISTED])
            note(f"Set aside {counted(len(self._bad_files), 'bad file')}: {listed}.")
        if self.scans:
            scans = (
                f"Most pages have no text in {counted(len(self.scans), 'PDF')}, probably scanned: "
                f"{', '.join(self.scans[:_MOST_LISTED])}. Run text recognition (OCR) first."
            )
            if self.blank_scans == n_documents:
                raise CcgError(scans)
            note(scans)
