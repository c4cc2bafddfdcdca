"""The colours that the page, the still figure and the terminal share."""

import numpy as np

from ccgtool.data.svg import CATEGORIES

GREY = "#9aa0a8"

_OKLAB_TO_CONES = np.array([[1, 0.39634, 0.2158], [1, -0.10556, -0.06385], [1, -0.08948, -1.29149]])
_CONES_TO_RGB = np.array(
    [[4.07674, -3.30771, 0.23097], [-1.26844, 2.60976, -0.34132], [-0.0042, -0.70342, 1.70761]]
)


def island_colour(index: int) -> str:
    return CATEGORIES[index % len(CATEGORIES)]


def group_colours(kind: str, n_proper: int, count: int) -> list[str]:
    """Distinct colours for categories, or a ramp for ranges and periods. The rest are grey."""
    if kind == "categories":
        colours = list(CATEGORIES[:n_proper])
    else:
        steps = np.linspace(0, 1, n_proper).tolist()
        colours = [
            _oklch(0.45 + 0.38 * step, 0.12 + 0.04 * step, 300 - 205 * step) for step in steps
        ]
    return colours + [GREY] * (count - len(colours))


def topic_colours(places: np.ndarray) -> list[str]:
    """From (topics, 2) places between 0 and 1: hues that turn once around the torus."""
    turns = np.argsort(np.argsort(places.sum(axis=1) % 1, kind="stable")) / len(places)
    return [_oklch(0.7, 0.135, 360 * turn + 20) for turn in turns.tolist()]


def _oklch(lightness: float, chroma: float, degrees: float) -> str:
    """In Ottosson's Oklab, equal lightness looks equal whatever the hue."""
    angle = np.radians(degrees)
    cones = (_OKLAB_TO_CONES @ [lightness, chroma * np.cos(angle), chroma * np.sin(angle)]) ** 3
    linear = (_CONES_TO_RGB @ cones).clip(0, 1)
    encoded = np.where(linear > 0.0031308, 1.055 * linear ** (1 / 2.4) - 0.055, 12.92 * linear)
    return "#" + bytes(np.rint(255 * encoded).astype(np.uint8)).hex()
