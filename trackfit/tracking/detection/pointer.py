"""Tell the mouse pointer, which travels like anything else, by its looks."""

import cv2
import numpy as np

from trackfit.tracking.templates.template import Template
from trackfit.video import Pixels, Window

_SMALL_AREA = 150
_LEAST_HEIGHT = 7


def is_colourless(template: Template) -> bool:
    """Whether it is black, grey or white. Video keeps colour so coarsely that the backdrop's tints a small thing."""
    tints, behind = template.colours[:, 1:] - 128, template.backdrop[1:] - 128
    bled = np.clip(tints @ behind / (behind @ behind + 1), 0, 1 if template.area < _SMALL_AREA else 0)
    return bool(
        np.median(abs(tints - bled[:, None] * behind).sum(axis=1)) < (12 if template.area < _SMALL_AREA else 20)
    )


def is_pointer(window: Window, size: float) -> bool:
    """Whether the thing of about this width in the middle is an arrow with its tip at the top left, white or black."""
    pixels, size = window.pixels, size / window.step
    luma = pixels[..., 0]
    for mask in (luma > 130, luma > 180, luma > 215, luma < 50, luma < 100):
        _, labels, boxes, centres = cv2.connectedComponentsWithStats(mask.view(np.uint8), connectivity=4)
        is_near = np.hypot(*(centres - len(luma) / 2).T) < 0.75 * size + 6
        for label in np.flatnonzero(is_near & (boxes[:, cv2.CC_STAT_HEIGHT] >= max(_LEAST_HEIGHT, 0.5 * size + 2))):
            left, top, width, height, _ = boxes[label]
            inside = labels == label
            is_grey = abs(pixels[inside][:, 1:].mean(axis=0) - 128).sum() < 45
            if label and is_grey and _is_arrow(inside[top : top + height, left : left + width]):
                return True
    return False


def _is_arrow(shape: Pixels) -> bool:
    """Whether it has a tip, an upright left side and a slanting right one, and then narrows to a tail."""
    height, width = shape.shape
    head = shape[: round(0.6 * height)]
    lefts, widths, rows = head.argmax(axis=1), head.sum(axis=1), np.arange(len(head))
    slope, tip = np.polyfit(rows, widths, 1)
    is_wedge = 0.45 < slope < 1.25 and tip < 2.5 + height / 15 and np.std(widths - slope * rows) < 0.5 + height / 50
    return bool(is_wedge and lefts.max() <= 1 and height > 1.1 * width and shape[-1].mean() < 0.6)
