"""The movement card: the figures that make a played body feel as it does, in the units that a game's source uses."""

import math

from trackfit.fitting.result import Body, Result
from trackfit.physics.digits import plain, show
from trackfit.physics.measured import Measured
from trackfit.physics.units import per_tick_text, unit_text
from trackfit.reporting.tables import Table
from trackfit.tracks.record import Track

_ROWS = {
    "jump_height": ("Jump height", 1, 0),
    "time_to_apex": ("Time to the top", 0, 1),
    "jump_speed": ("Take-off speed", 1, -1),
    "tap_velocity": ("Speed after a tap", 1, -1),
    "gravity_rising": ("Gravity, rising", 1, -2),
    "gravity_falling": ("Gravity, falling", 1, -2),
    "max_fall_speed": ("Fastest fall", 1, -1),
    "top_speed": ("Top speed", 1, -1),
    "run_accel": ("Speeding up", 1, -2),
    "time_to_top_speed": ("Time to top speed", 0, 1),
    "run_decel": ("Slowing down", 1, -2),
    "time_to_stop": ("Time to stop", 0, 1),
}
"""Each quantity's name, and the powers of length and time in its unit."""
_OF_A_PLAYER = ("jump_speed", "tap_velocity", "top_speed")


def card_keys(body: Body) -> list[str]:
    """The quantities on its card, or none if it is no player's body."""
    found = [name for name in _ROWS if name in body.quantities]
    return found if body.verdict != "unexplained" and found[1:] and any(name in found for name in _OF_A_PLAYER) else []


def card(body: Body, track: Track, result: Result) -> Table | None:
    if not card_keys(body):
        return None
    tracks, clock = result.tracks, result.clock
    pixel = tracks.pixel
    game_pixel = tracks.game_pixel * pixel if tracks.game_pixel > 1 else 0.0
    tick_error = math.hypot(clock.tick_hz_error / (clock.tick_hz or 1), tracks.time_error)
    rows = []
    for key in card_keys(body):
        (name, length, time), number = _ROWS[key], body.quantities[key]
        row = [name, show(number)]
        if clock.tick_hz or game_pixel:
            text = per_tick_text if clock.tick_hz else unit_text
            factor = (clock.tick_hz or 1) ** time / (game_pixel or 1) ** length
            # Neither the ruler nor the clock enters into a game's own units.
            spared = math.hypot(length * tracks.scale_error * bool(game_pixel), time * tick_error * bool(clock.tick_hz))
            unit = text("game px" if game_pixel else result.length_unit, length, time)
            unit = "ticks" if unit == "tick" else unit
            row.append(show(_converted(number, factor, unit, spared)) if unit != number.unit else "")
        if track.height:
            blur = (game_pixel or pixel) / track.height / 2
            heights = _converted(number, 1 / track.height, unit_text("heights", length, time), tracks.scale_error, blur)
            row.append(show(heights) if length else "")
        rows.append(tuple(row))
    own = "In the game's own units" if game_pixel else "Per tick"
    head = (
        "Quantity",
        "Per second",
        *[own] * bool(clock.tick_hz or game_pixel),
        *["In its own heights"] * bool(track.height),
    )
    return Table("Movement card", head, rows, _note(track, result, bool(game_pixel)))


def _converted(number: Measured, factor: float, unit: str, spared: float, added: float = 0.0) -> Measured:
    """`spared` and `added` are relative errors that the new unit takes away and brings."""
    variance = max(number.error**2 - (spared * number.value) ** 2, 0.01 * number.error**2) + (added * number.value) ** 2
    return Measured(number.value * factor, math.sqrt(variance) * factor, unit)


def _note(track: Track, result: Result, in_game_pixels: bool) -> str:
    notes, clock = [], result.clock
    if clock.tick_hz:
        notes.append(f"A tick is 1/{plain(clock.tick_hz, 4)} s{', if there is one in each frame' * clock.assumed}.")
    if in_game_pixels:
        notes.append(f"A game pixel is {result.tracks.game_pixel} pixels of the video.")
    if track.height:
        notes.append(f"The body is {plain(track.height)} {result.length_unit or 'units'} high.")
    return " ".join(notes)
