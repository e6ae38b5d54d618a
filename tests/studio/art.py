"""Sprites and backdrops, drawn from a seed."""

import colorsys

import cv2
import numpy as np

_INK, _WHITE, _WOOD = (25, 20, 30), (250, 250, 245), (150, 95, 45)


def colour(hue, saturation=0.8, value=0.9):
    return tuple(255 * channel for channel in colorsys.hsv_to_rgb(hue % 1, saturation, value))


def shade(rgb, factor):
    return tuple(min(255, channel * factor) for channel in rgb)


class Canvas:
    """A sprite being drawn. Both axes run from -1 to 1, y up, and (0, 0) is the exact centre of the picture."""

    def __init__(self, width, height):
        self.fineness = 4 if width * height < 300**2 else 2
        self.size = int(width) + 4, int(height) + 4
        self.half = np.array([width, -height]) * self.fineness / 2
        self.image = np.zeros((self.size[1] * self.fineness, self.size[0] * self.fineness, 4), np.uint8)

    def polygon(self, points, rgb, opacity=1.0):
        corners = np.asarray(points) * self.half + (np.array(self.size) * self.fineness - 1) / 2
        paint = [channel * opacity for channel in (*rgb, 255)]
        cv2.fillPoly(self.image, [np.round(corners * 16).astype(np.int32)], paint, shift=4)

    def oval(self, x, y, width, rgb, height=None, opacity=1.0):
        turn = np.linspace(0, 2 * np.pi, 160, endpoint=False)
        self.polygon(np.column_stack([x + width * np.cos(turn), y + (height or width) * np.sin(turn)]), rgb, opacity)

    def box(self, left, bottom, right, top, rgb):
        self.polygon([(left, bottom), (right, bottom), (right, top), (left, top)], rgb)

    def finish(self):
        """RGBA, with the colours multiplied by the opacity."""
        return cv2.resize(self.image, self.size, interpolation=cv2.INTER_AREA)


def _bird(canvas, rgb, random):
    canvas.oval(0, 0, 1, _INK)
    canvas.oval(0, 0, 0.9, rgb)
    canvas.oval(0.05, -0.52, 0.52, (245, 225, 190), 0.32)
    for x in (0.08, 0.5):
        canvas.oval(x, 0.22, 0.22, _WHITE)
        canvas.oval(x + 0.05, 0.2, 0.09, _INK)
    canvas.polygon([(-0.2, 0.62), (0.3, 0.38), (0.72, 0.55), (0.3, 0.54)], _INK)
    canvas.polygon([(0.2, 0), (0.92, -0.14), (0.25, -0.36)], (255, 190, 30))


def _flapper(canvas, rgb, random, pose=0):
    _bird(canvas, rgb, random)
    canvas.polygon([(-0.1, 0), (-0.85, 0.5 - 0.45 * pose), (-0.7, 0.05 - 0.35 * pose), (-0.2, -0.3)], _WHITE)


def _pig(canvas, rgb, random):
    canvas.oval(0, -0.1, 0.75, _INK)
    canvas.oval(0, -0.1, 0.68, (120, 215, 80))
    canvas.oval(0, -0.2, 0.28, (165, 235, 100), 0.2)
    for side in (-1, 1):
        canvas.oval(0.4 * side, 0.08, 0.15, _WHITE)
        canvas.oval(0.42 * side, 0.08, 0.06, _INK)
        canvas.oval(0.1 * side, -0.2, 0.06, (40, 90, 30))


def _ball(canvas, rgb, random):
    canvas.oval(0, 0, 1, _INK)
    canvas.oval(0, 0, 0.92, rgb)
    canvas.oval(0, 0, 0.9, _WHITE, random.uniform(0.18, 0.35))
    canvas.oval(0.3, 0.58, 0.2, shade(rgb, 0.45))


def _puck(canvas, rgb, random):
    for radius, factor in ((1, 0.45), (0.88, 1), (0.55, 0.7), (0.4, 1.15)):
        canvas.oval(0, 0, radius, shade(rgb, factor))
    canvas.oval(0.68, 0, 0.13, _WHITE)


def _disc(canvas, rgb, random):
    canvas.oval(0, 0, 1, rgb)


def _ship(canvas, rgb, random):
    canvas.polygon([(1, 0), (-0.7, 0.72), (-0.4, 0), (-0.7, -0.72)], rgb)
    canvas.oval(0.05, 0, 0.6, _WHITE, 0.2)
    canvas.oval(0.25, 0, 0.2, (40, 110, 200), 0.13)


def _lander(canvas, rgb, random):
    for side in (-1, 1):
        canvas.polygon([(-0.2, 0.3 * side), (-0.9, 0.85 * side), (-0.9, 0.65 * side), (-0.4, 0.25 * side)], _WHITE)
    canvas.oval(0.35, 0, 0.55, (205, 210, 220))
    canvas.box(-0.5, -0.6, 0.05, 0.6, rgb)
    canvas.polygon([(-0.5, 0.15), (-0.78, 0.28), (-0.78, -0.28), (-0.5, -0.15)], (120, 120, 130))
    canvas.oval(0.42, 0.1, 0.22, (30, 70, 140))


def _flame(canvas, rgb, random):
    for size, paint in ((1, (255, 120, 20)), (0.55, (255, 235, 130))):
        canvas.polygon([(1, 0.3 * size), (1 - 2 * size * random.uniform(0.6, 1), 0), (1, -0.3 * size)], paint)


def _car(canvas, rgb, random):
    for x in (-0.6, 0.55):
        canvas.box(x - 0.2, -0.52, x + 0.2, 0.52, _INK)
    canvas.polygon([(-1, -0.42), (0.8, -0.42), (1, -0.25), (1, 0.25), (0.8, 0.42), (-1, 0.42)], rgb)
    canvas.box(-1, -0.07, 1, 0.07, _WHITE)
    canvas.polygon([(0.1, -0.33), (0.42, -0.27), (0.42, 0.27), (0.1, 0.33)], (30, 50, 80))
    canvas.box(-0.65, -0.3, -0.48, 0.3, (30, 50, 80))


def _field(canvas, rgb, random):
    canvas.oval(0, 0, 1, (150, 215, 255), opacity=0.55)
    for radius in np.linspace(0.992, 0.75, 24):
        canvas.oval(0, 0, radius, (90, 170, 255), opacity=0.14 + 0.18 * ((radius - 0.75) / 0.25) ** 3)


def _planet(canvas, rgb, random):
    soil = colour(random.uniform(0.04, 0.13), random.uniform(0.25, 0.55), 0.62)
    canvas.oval(0, 0, 1, shade(soil, 0.6))
    canvas.oval(-0.04, 0.04, 0.92, soil)
    for _ in range(14):
        place, radius = random.uniform(0.1, 0.72) * np.exp(6.3j * random.random()), random.uniform(0.05, 0.16)
        canvas.oval(place.real, place.imag, radius, shade(soil, 1.2))
        canvas.oval(place.real - 0.015, place.imag + 0.015, radius * 0.88, shade(soil, 0.75))


def _slingshot(canvas, rgb, random):
    canvas.box(-0.2, -1, 0.2, 0.1, _WOOD)
    for side in (-1, 1):
        canvas.polygon(
            [(0, 0.2), (0.2 * side, -0.1), (side, 0.55), (side, 1), (0.72 * side, 1), (0.7 * side, 0.6)], _WOOD
        )


def _crate(canvas, rgb, random):
    canvas.box(-1, -1, 1, 1, shade(_WOOD, 0.7))
    canvas.box(-0.8, -0.8, 0.8, 0.8, shade(_WOOD, 1.3))
    canvas.polygon([(-0.8, -0.6), (0.6, 0.8), (0.8, 0.6), (-0.6, -0.8)], _WOOD)


def _wall(canvas, rgb, random):
    canvas.box(-1, -1, 1, 1, (90, 80, 80))
    for bottom in np.arange(-1, 0.99, 0.1):
        canvas.box(-0.94, bottom + 0.008, 0.94, bottom + 0.092, shade((175, 105, 80), random.uniform(0.8, 1.15)))


def _pipe(canvas, rgb, random):
    for half, factor in ((0.88, 0.45), (0.8, 1)):
        canvas.box(-half, -1, half, 1, shade((100, 190, 60), factor))
    canvas.box(-0.55, -1, -0.3, 1, (165, 230, 110))
    for side in (-1, 1):
        canvas.box(-1, 0.88 * side, 1, side, (55, 120, 40))


def _circle(canvas, rgb, random):
    canvas.oval(0, 0, 1, (200, 60, 70), opacity=0.7)
    canvas.oval(0, 0, 0.95, _WHITE, opacity=0)


def _chequers(canvas, rgb, random):
    for column, row in np.ndindex(2, 10):
        canvas.box(column - 1, row / 5 - 1, column, row / 5 - 0.8, _WHITE if (column + row) % 2 else _INK)


def _soil(top, below):
    def draw(canvas, rgb, random):
        canvas.box(-1.1, -1.1, 1.1, 1, below)
        canvas.box(-1.1, 0.92, 1.1, 1, top)
        for x, y, size in random.uniform((-0.95, -1, 0.012), (0.95, 0.84, 0.04), (90, 3)):
            canvas.oval(x, y, size, shade(below, random.uniform(0.65, 1.35)), size * 0.7)

    return draw


def _cloud(canvas, rgb, random):
    for x in np.linspace(-0.6, 0.6, 5):
        canvas.oval(x, random.uniform(-0.2, 0.2), 0.36, _WHITE, random.uniform(0.45, 0.8), opacity=0.8)


def _cursor(canvas, rgb, random):
    arrow = np.array([(-0.6, 1), (-0.6, -0.6), (-0.2, -0.25), (0.1, -0.95), (0.35, -0.82), (0.08, -0.15), (0.6, -0.15)])
    canvas.polygon(arrow, _INK)
    canvas.polygon(arrow * 0.75 + (-0.05, 0), _WHITE)


_LOOKS = {
    draw.__name__[1:]: draw
    for draw in (
        *(_bird, _flapper, _ball, _puck, _disc, _ship, _lander, _car, _flame, _cursor, _cloud),
        *(_pig, _field, _planet, _slingshot, _crate, _wall, _pipe, _circle, _chequers),
    )
} | {"ground": _soil((95, 175, 60), (120, 85, 55)), "moon": _soil((175, 175, 180), (115, 115, 125))}


def sprite(look, size, random, rgb=_WHITE, **options):
    """A picture whose drawing is `size` (width + 1j * height) pixels."""
    canvas = Canvas(size.real, size.imag)
    _LOOKS[look](canvas, rgb, random, **options)
    return canvas.finish()


def _blotches(width, height, across, random):
    """Smooth noise from about -1 to 1."""
    coarse = random.uniform(-1, 1, (max(across * height // width, 2), across)).astype(np.float32)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)[..., None]


def backdrop(kind, width, height, random):
    """What lies behind the world: stars, hills, ice or asphalt."""
    mist = _blotches(width, height, 6, random) + 0.4 * _blotches(width, height, 20, random)
    down = np.linspace(0, 1, height)[:, None, None]
    if kind == "stars":
        image = np.array(colour(random.uniform(0.58, 0.75), 0.7, 0.2)) * (1 + 0.4 * mist)
    elif kind == "hills":
        image = np.array(colour(random.uniform(0.53, 0.62), 0.55, 0.92)) * (1 - down) + 235 * down + 3 * mist
    else:
        base = (218, 232, 242) if kind == "ice" else (72, 75, 82)
        image = np.array(base) + 5 * mist + 5 * _blotches(width, height, 160, random)
    image = image.clip(0, 255).astype(np.uint8)
    if kind == "stars":
        for x, y, size in random.random((260, 3)):
            centre, radius = (int(x * width * 16), int(y * height * 16)), int((4 + 16 * size**4) * height / 540)
            cv2.circle(image, centre, radius, shade(_WHITE, 0.45 + 0.55 * size), -1, cv2.LINE_AA, 4)
    if kind == "hills":
        x = np.linspace(0, 1, 200)
        for level, paint in ((0.62, (160, 195, 205)), (0.75, (135, 185, 150))):
            ridge = level + sum(0.05 / k * np.sin(7 * k * x + random.uniform(0, 7)) for k in (1, 2.3, 4.1))
            outline = np.vstack([np.column_stack([x, ridge]), (1, 1), (0, 1)]) * (width, height)
            cv2.fillPoly(image, [(outline * 16).astype(np.int32)], paint, cv2.LINE_AA, 4)
    return image
