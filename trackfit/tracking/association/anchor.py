"""From sightings in many templates to the path of one point of the object: its pivot, or else its centre."""

from typing import NamedTuple

import numpy as np

from trackfit.tracking.association.offsets import on_grid, pose_offsets
from trackfit.tracking.association.pivot import smoothest_offset, snapped_offset
from trackfit.tracking.camera.layers import Motion
from trackfit.tracking.geometry import Points
from trackfit.tracking.passes import Target
from trackfit.tracking.templates.template import Template
from trackfit.tracks.record import Floats

_NO_TURN = 0.15


class Anchored(NamedTuple):
    screen: Points
    angle: Floats | None
    """In the world, clockwise."""


def anchored(target: Target, camera: Motion, game_pixel: int) -> Anchored:
    """`camera` has the view of each sighting."""
    bank, template = target.bank, target.template
    numbers, times, poses, _, quality, templates, runs = (np.array(one) for one in zip(*target.sightings, strict=True))
    screen, angle, size = poses[:, 0], poses[:, 1].real, poses[:, 2].real
    kinds, uses = np.unique(templates, return_counts=True)
    is_upright = not bank.has_turned and uses.max() < 0.85 * len(templates)
    turns = size * (np.ones_like(screen) if is_upright else np.exp(1j * angle))
    arms = turns / camera.factors

    def in_world(points: Points) -> Points:
        return (points - camera.shifts) / camera.factors

    if target.marker and np.ptp(angle) < _NO_TURN:
        # Every point of a body that does not turn moves alike, so the user's own mark is kept.
        screen = screen + (target.marker - screen[abs(numbers - target.frame).argmin()]) * size
    elif template.turns and not is_upright:
        screen = screen + bank.centre() * turns
        clean = (quality >= 0.9 * np.median(quality)) & (templates == kinds[uses.argmax()])
        offset = snapped_offset(screen[clean], turns[clean], template.radius)
        if offset is None and _is_steered(in_world(screen)[clean], arms[clean]):
            offset = 0j
        elif offset is None:
            offset = smoothest_offset(times[clean], in_world(screen)[clean], arms[clean], template.radius)
        screen = screen + offset * turns
    else:
        screen = screen + template.centre * turns
    readings = np.array([in_world(screen), screen][: 1 + bool(camera.shifts.any())])
    offsets = pose_offsets(times, readings, arms, templates, runs, template.radius, game_pixel)
    screen = screen + turns * (on_grid(screen, offsets, templates, game_pixel) if is_upright else offsets)
    angle = np.unwrap(angle - np.angle(camera.factors))
    return Anchored(screen, angle if not is_upright and _is_real_turning(template, angle) else None)


def _is_steered(path: Points, turns: Points) -> bool:
    """Whether it points along its path, like a car. An offset then only bends the path, which proves nothing."""
    slips = (path[4:] - path[:-4]) * turns[2:-2].conj()
    return bool(abs((slips**2).sum()) > 0.95 * (abs(slips) ** 2).sum())


def _is_real_turning(template: Template, angle: Floats) -> bool:
    """Whether the angle means something. The stair steps and the dither of a plain disc give it a faint false one."""
    if template.turn_share > 0.05 or not template.turns:
        return template.turns
    if len(angle) <= 5 or np.ptp(angle) <= 0.5:
        return False
    allowed_jitter = 0.6 if template.turn_share > 0.025 else 0.2
    return bool(np.median(abs(np.diff(angle, 2))) < allowed_jitter * abs(np.diff(angle)).mean())
