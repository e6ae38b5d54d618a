"""The colours of the figures and the player: Okabe and Ito's, which colour-blind readers can tell apart."""

BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"
INK, MUTED, GREY, GRID = "#1c2330", "#566070", "#a9b0ba", "#e6e9ed"
MEASURED, SIMULATED = SKY, VERMILION


def object_colour(place: int) -> str:
    """Never the simulation's colour."""
    return (SKY, PURPLE, GREEN, BLUE, ORANGE, INK)[place % 6]


def run_colour(place: int) -> str:
    """Never the colour of measurements."""
    return (VERMILION, GREEN, PURPLE, ORANGE, BLUE, GREY)[place % 6]
