"""An SVG drawing of a 2-D grid, whose text never overlaps. Places are (row, column), in cells."""

from collections.abc import Sequence

import numpy as np

from ccgtool.data.svg import INK, fitted, svg_document, svg_text, text_width

_MARGIN, _LINE = 16, 22
_NUDGES = [(0, 0), (-0.33, 0), (0.33, 0), (0, -0.5), (0, 0.5), (-0.6, 0), (0.6, 0)]


class Drawing:
    def __init__(self, grid: tuple[int, ...], title: str | None) -> None:
        self.rows, self.columns = grid
        self.cell = max(26, min(90, 1040 // max(grid)))
        self.width, self.height = self.columns * self.cell, self.rows * self.cell
        self.title, self.n_words = title, 0
        self._shapes: list[str] = []
        self._texts: list[str] = []
        self._captions = 0
        self._taken = np.zeros((self.height // 2 + 1, self.width // 2 + 1), bool)

    def shade(self, owners: np.ndarray, colours: Sequence[str], strengths: np.ndarray) -> None:
        """Fill each cell with its owner's colour; -1 is no owner."""
        for cell in np.flatnonzero(owners >= 0).tolist():
            row, column = divmod(cell, self.columns)
            self._shapes.append(
                f'<rect x="{column * self.cell}" y="{row * self.cell}" width="{self.cell}" '
                f'height="{self.cell}" fill="{colours[owners[cell]]}" '
                f'fill-opacity="{strengths[cell]:.2f}" shape-rendering="crispEdges"/>'
            )

    def borders(self, owners: np.ndarray) -> None:
        table, strokes = owners.reshape(self.rows, self.columns), []
        for axis, direction in enumerate("hv"):
            for row, column in np.argwhere(table != np.roll(table, 1, axis)).tolist():
                strokes.append(f"M{column * self.cell} {row * self.cell}{direction}{self.cell}")
        self._shapes.append(
            f'<path d="{"".join(strokes)}" stroke="#fff" stroke-width="2" stroke-linecap="square"/>'
        )

    def window(self, position: int, sides: tuple[int, ...], colour: str, thickness: float) -> None:
        """Outline a window, with the parts that wrap round the torus."""
        row, column = divmod(position, self.columns)
        for top in (row, row - self.rows):
            for left in (column, column - self.columns):
                if top + sides[0] > 0 and left + sides[1] > 0:
                    self._shapes.append(
                        f'<rect class="window" x="{left * self.cell}" y="{top * self.cell}" '
                        f'width="{sides[1] * self.cell}" height="{sides[0] * self.cell}" rx="4" '
                        f'fill="{colour}" fill-opacity="0.12" stroke="{colour}" '
                        f'stroke-width="{thickness:.1f}"/>'
                    )

    def write(
        self, text: str, place: np.ndarray, size: float, colour: str = INK, bold: bool = False
    ) -> bool:
        """Write at or beside a place, if there is room."""
        half_width, half_height = text_width(text, size) * (0.56 if bold else 0.5) + 2, size * 0.62
        if 2 * half_width > self.width:
            return False
        for down, across in _NUDGES + [(a * 2.5, b * 2.5) for a, b in _NUDGES[1:] if bold]:
            x = min(max((place[1] + across) * self.cell, half_width), self.width - half_width)
            y = min(max((place[0] + down) * self.cell, half_height), self.height - half_height)
            room = self._taken[
                int(y - half_height) // 2 : int(y + half_height) // 2 + 1,
                int(x - half_width) // 2 : int(x + half_width) // 2 + 1,
            ]
            if not room.any():
                room[:] = True
                style = f'font-size="{size:.1f}" fill="{colour}"' + ' font-weight="bold"' * bold
                self._texts.append(
                    svg_text(text, x, y + 0.33 * size, f'{style} text-anchor="middle"')
                )
                self.n_words += 1
                return True
        return False

    def caption(self, text: str, colour: str | None = None) -> None:
        """Add a line, with its colour's swatch, below the grid."""
        self._captions += 1
        y = self.height + 4 + self._captions * _LINE
        text = fitted(text, 13, self.width - 20)
        if colour:
            self._texts.append(
                f'<rect y="{y - 11}" width="12" height="12" rx="3" fill="{colour}"/>'
            )
        self._texts.append(svg_text(text, 20 if colour else 0, y, f'font-size="13" fill="{INK}"'))

    def svg(self) -> str:
        top = _MARGIN + (32 if self.title else 0)
        width = self.width + 2 * _MARGIN
        height = top + self.height + self._captions * _LINE + _MARGIN
        heading = (
            [svg_text(self.title, 0, -14, 'font-size="20" font-weight="bold"')]
            if self.title
            else []
        )
        frame = f'width="{self.width}" height="{self.height}"'
        return svg_document(
            width,
            height,
            [
                f'<g transform="translate({_MARGIN} {top})"><svg {frame}>',
                *self._shapes,
                f'</svg><rect {frame} fill="none" stroke="#c9ccd2"/>',
                *heading,
                *self._texts,
                "</g>",
            ],
        )
