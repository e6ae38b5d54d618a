"""The colours of the figures and the player: Okabe and Ito's, which colour-blind readers can tell apart."""

import re
from collections.abc import Sequence
from itertools import cycle

BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"
INK, MUTED, GREY, GRID = "#1c2330", "#566070", "#a9b0ba", "#e6e9ed"
MEASURED, SIMULATED = SKY, VERMILION
CROWDED = "#a6d7f4"
"""For measurements that run together. Seen from afar, a thin vermilion line on a band of full sky blue is grey."""
_OF_OBJECTS = (SKY, PURPLE, GREEN, BLUE, ORANGE, INK)
_NEAREST = {"blue": SKY, "red": PURPLE, "pink": PURPLE, "green": GREEN, "yellow": ORANGE, "orange": ORANGE}


def object_colours(names: Sequence[str]) -> list[str]:
    """Never the simulation's colour. Where colours tell objects apart, one that is called "blue" is not pink."""
    claimed: dict[int, str] = {}
    for place, name in enumerate(names if len(names) > 1 else ()):
        for colour in map(_NEAREST.get, re.findall("[a-z]+", name.lower())):
            if colour and colour not in claimed.values():
                claimed.setdefault(place, colour)
    spare = cycle([colour for colour in _OF_OBJECTS if colour not in claimed.values()])
    return [claimed.get(place) or next(spare) for place in range(len(names))]


def run_colour(place: int) -> str:
    """Never the colour of measurements."""
    return (VERMILION, GREEN, PURPLE, ORANGE, BLUE, GREY)[place % 6]
