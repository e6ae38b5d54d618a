"""Tell the mouse pointer, which travels like anything else, by its looks."""

import cv2
import numpy as np

from trackfit.tracking.geometry import Points, as_pairs
from trackfit.tracking.templates.template import Template

_SMALL_AREA = 150


def is_colourless(template: Template) -> bool:
    """Whether it is black, grey or white. Video keeps colour so coarsely that the backdrop's tints a small thing."""
    tints, behind = template.colours[:, 1:] - 128, template.backdrop[1:] - 128
    bled = np.clip(tints @ behind / (behind @ behind + 1), 0, 1 if template.area < _SMALL_AREA else 0)
    return bool(
        np.median(abs(tints - bled[:, None] * behind).sum(axis=1)) < (12 if template.area < _SMALL_AREA else 20)
    )


def is_pointer(template: Template) -> bool:
    """Whether it is a mouse pointer: a black and white arrow with its tip at the top left."""
    points = template.solid - complex(template.solid.real.min(), template.solid.imag.min())
    width, height = points.real.max() + 1, points.imag.max() + 1
    if not (is_colourless(template) and 1.1 < height / width < 2.3):
        return False
    tip = points[points.imag < 0.2 * height]
    return bool(tip.real.mean() < 0.3 * width and _left_edge_share(points, height) > 0.55)


def _left_edge_share(points: Points, height: float) -> float:
    """The share of its height along which it touches the left side of its box."""
    return cv2.boundingRect(as_pairs(points[points.real < 0.06 * height + 1]))[3] / height
