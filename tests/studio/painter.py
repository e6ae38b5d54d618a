"""The picture of a scene at one moment. A pixel is a complex number too: column + 1j * row."""

from dataclasses import dataclass

import cv2
import numpy as np

from tests.studio import art, pixel_art

_GROUNDS = ("ground", "moon")


@dataclass(frozen=True)
class Style:
    hue: float = 0.0
    sprite: float = 1.0
    """The moving objects' size on screen, over their true one."""
    look: str | None = None
    """Draw the moving objects as this instead, such as a plain "disc"."""
    hud: bool = True
    trail: bool = True
    clouds: bool = False
    cursor: bool = False
    twins: int = 0
    """Idle look-alikes of the first object."""
    parallax: float = 0.3
    """How fast the backdrop scrolls, over the world."""
    snap: bool = False
    flash: bool = False
    """The moving objects turn pale for a tenth of every second."""
    shadow: bool = False
    squash: float = 0.0
    """By what share the moving objects' outlines swell and shrink, as if they tumbled."""
    exposure: float = 0.0
    """The seconds of motion that each picture blurs together."""
    blend: float = 0.0
    """The share of the picture before that is left in each one, as after a change of frame rate."""
    pillar: float = 0.0
    """The width, in radii, of a wall that stands in front of the middle of the first object's path."""

    @classmethod
    def drawn(cls, seed, **given):
        """The usual style, or with a seed a random one."""
        if seed is None:
            return cls(**given)
        random = np.random.default_rng([seed, 3])
        usual = {"hue": random.random(), "sprite": random.uniform(0.7, 1.4), "parallax": random.uniform(0, 0.5)}
        usual |= {name: bool(random.random() < 0.6) for name in ("hud", "trail", "clouds", "cursor")}
        return cls(**usual | {"twins": int(random.integers(3))} | given)


@dataclass(frozen=True)
class View:
    origin: complex
    """The pixel of world (0, 0)."""
    scale: float

    def pixel(self, position):
        return self.origin + self.scale * np.conj(position)


def stamp(image, sprite, pixel, angle=0.0, zoom=1.0):
    """Draw a sprite with its centre on this pixel, to a fraction of a pixel."""
    size = np.array(sprite.shape[1::-1])
    matrix = cv2.getRotationMatrix2D(tuple((size - 1) / 2), np.degrees(angle), zoom)
    reach, centre = np.abs(matrix[:, :2]) @ size / 2 + 1, np.array([pixel.real, pixel.imag])
    low = np.maximum(centre - reach, 0).astype(int)
    high = np.minimum(centre + reach + 1, image.shape[1::-1]).astype(int)
    if (high <= low).any():
        return
    matrix[:, 2] += centre - (size - 1) / 2 - low
    patch = cv2.warpAffine(sprite, matrix, tuple(map(int, high - low)))
    window = image[low[1] : high[1], low[0] : high[0]]
    behind = cv2.multiply(window, cv2.cvtColor(255 - patch[..., 3], cv2.COLOR_GRAY2RGB), scale=1 / 255)
    window[:] = cv2.add(behind, cv2.cvtColor(patch, cv2.COLOR_RGBA2RGB))


class Painter:
    def __init__(self, scene, size, home, style, seed):
        self.scene, self.size, self.home, self.style = scene, size, home, style
        random = np.random.default_rng([seed or 0, 4])
        self.backdrop = art.backdrop(scene.backdrop, *size, random)
        self.unit = max(size[1] / 540, 0.55)
        self.poses = [self._poses(actor, style.hue + 0.58 * n, random) for n, actor in enumerate(scene.actors)]
        self.flames = [art.sprite("flame", scene.actor.radius * home.scale * (2 + 2j), random) for _ in range(5)]
        self.puff = art.sprite("disc", 3.5 * self.unit * (1 + 1j), random)
        self.cursor = art.sprite("cursor", self.unit * (14 + 20j), random)
        cloudy = style.clouds and scene.backdrop == "hills"
        self.clouds = [art.sprite("cloud", self.unit * (130 + 50j), random) for _ in range(3 * cloudy)]
        self.scenery = [piece for prop in scene.props for piece in self._pieces(prop, random)]
        beside = scene.actor.path[0] - scene.actor.radius * style.sprite * (1.5 + 3j)
        spacing = 2.6 * scene.actor.radius * style.sprite
        self.scenery += [(self.poses[0][0], beside - spacing * n) for n in range(style.twins)]
        self.pillar = None
        if style.pillar:
            width = style.pillar * style.sprite * scene.actor.radius * home.scale
            self.pillar = art.sprite("wall", complex(width, 2 * size[1]), random)
        self._last_still, self._last_picture = (None, None), None

    def _poses(self, actor, hue, random):
        look, size = self.style.look or actor.look, actor.radius * self.style.sprite * self.home.scale * (2 + 2j)
        if look == "hero":
            return [pixel_art.hero(pose, hue) for pose in pixel_art.HERO]
        poses = [{"pose": pose} for pose in (0, 1, 2, 1)] if look == "flapper" else [{}]
        return [art.sprite(look, size, random, art.colour(hue), **pose) for pose in poses]

    def _pieces(self, prop, random):
        """(sprite, position) pairs. Ground is tiled as far as any camera can see."""
        if prop.look in ("turf", "bricks"):
            return [(pixel_art.tiles(prop.look, prop.size, random), prop.centre)]
        if prop.look not in _GROUNDS:
            return [(art.sprite(prop.look, prop.size * self.home.scale, random), prop.centre)]
        side = self.size[1] / self.home.scale
        tiles = [art.sprite(prop.look, self.size[1] * (1 + 1j), random) for _ in range(3)]
        x = self.scene.actor.path.real
        places = np.arange(x.min() - 3 * side, x.max() + 3 * side, side)
        return [(tiles[n % 3], complex(place, prop.centre.imag - side / 2)) for n, place in enumerate(places)]

    def pixel(self, view, position):
        return np.round(view.pixel(position)) if self.style.snap else view.pixel(position)

    def paint(self, time, view):
        if self.style.exposure:
            moments = time + self.style.exposure * np.linspace(-0.5, 0.5, 7)
            image = np.mean([self._instant(moment, view) for moment in moments], axis=0).round().astype(np.uint8)
        else:
            image = self._instant(time, view)
        before, self._last_picture = self._last_picture, image
        if self.style.blend and before is not None:
            return cv2.addWeighted(image, 1 - self.style.blend, before, self.style.blend, 0)
        return image

    def _instant(self, time, view):
        image, zoom = self._still(time, view).copy(), view.scale / self.home.scale
        if self.style.trail:
            for position in self.scene.state(
                self.scene.actor, np.arange(max(time - 1.5, 0) // 0.1, time / 0.1 - 1) / 10
            )[0]:
                stamp(image, self.puff, view.pixel(position), 0, zoom)
        for actor, poses in zip(self.scene.actors, self.poses, strict=True):
            position, angle = self.scene.state(actor, time)
            if actor.look == "lander" and any(on <= time < off for on, off in actor.terms_of("thrust")[0].intervals):
                nozzle = position - actor.radius * (1 + 0.8 * self.style.sprite) * np.exp(1j * angle)
                stamp(image, self.flames[int(time * 30) % 5], view.pixel(nozzle), angle, zoom)
            for rope in actor.terms_of("rope") if actor.terms else ():
                pivot = complex(rope.parameters["pivot_x"], rope.parameters["pivot_y"])
                ends = [(round(16 * end.real), round(16 * end.imag)) for end in map(view.pixel, (pivot, position))]
                cv2.line(image, *ends, (70, 55, 45), 2, cv2.LINE_AA, 4)
            self._draw_actor(image, self._pose(actor, poses, time), time, self.pixel(view, position), angle, zoom)
        if self.pillar is not None:
            path = self.scene.actor.path
            stamp(image, self.pillar, view.pixel(path[len(path) // 2]), 0, zoom)
        self._overlay(image, time)
        return image

    def _pose(self, actor, poses, time):
        if (self.style.look or actor.look) != "hero":
            return poses[int(time * 10) % len(poses)]
        path = actor.path[: round(time * self.scene.rate) + 1].round(6)
        steps = np.diff(path, prepend=path[0] - 1e-9)
        name = pixel_art.pose_of(steps[-1].round(6), path[-1].imag > actor.radius, time)
        return poses[list(pixel_art.HERO).index(name)][:, :: int(np.sign(steps.real[steps.real != 0][-1]))].copy()

    def _draw_actor(self, image, sprite, time, pixel, angle, zoom):
        if self.style.squash:
            swell = 1 + self.style.squash * np.cos(5 * time)
            sprite = cv2.resize(sprite, None, fx=swell, fy=1 - self.style.squash * np.sin(3 * time) ** 2)
        if self.style.flash and 0.6 < time % 1 <= 0.7:
            sprite = cv2.addWeighted(sprite, 0.35, sprite[..., [3, 3, 3, 3]], 0.65, 0)
        if self.style.shadow:
            shadow = (sprite * (0, 0, 0, 0.4)).astype(np.uint8)
            stamp(image, shadow, pixel + len(sprite) * zoom * (0.2 + 0.25j), angle, zoom)
        stamp(image, sprite, pixel, angle, zoom)

    def _still(self, time, view):
        """The backdrop and the scenery, which are drawn again only if they have moved."""
        if view == self._last_still[0] and not self.clouds:
            return self._last_still[1]
        width, height = self.size
        middle = complex(width, height) / 2
        parallax = self.style.parallax if self.scene.backdrop in ("stars", "hills") else 1.0
        zoom = view.scale / self.home.scale
        # With a parallax of 1 this is the world's own map from the first view to this one.
        growth = zoom**parallax
        shift = middle * (1 - growth) + parallax * (view.origin - middle - zoom * (self.home.origin - middle))
        matrix = np.array([[growth, 0, shift.real], [0, growth, shift.imag]])
        image = cv2.warpAffine(self.backdrop, matrix, self.size, borderMode=cv2.BORDER_REFLECT)
        for n, cloud in enumerate(self.clouds):
            x = (0.37 * n + 0.2 + 0.012 * (n + 1) * time + shift.real / width) % 1.2 - 0.1
            stamp(image, cloud, complex(x * width, (0.12 + 0.09 * n) * height))
        for sprite, position in self.scenery:
            stamp(image, sprite, view.pixel(position), 0, zoom)
        self._last_still = view, image
        return image

    def _overlay(self, image, time):
        width, height = self.size
        if self.style.hud:
            ink = (40, 50, 70) if self.scene.backdrop == "ice" else (255, 255, 255)
            for text, x in (
                (f"SCORE {int(time * 2) * 150:05d}", width - 175 * self.unit),
                ("LEVEL 1-3", 16 * self.unit),
            ):
                place = int(x), int(30 * self.unit)
                cv2.putText(image, text, place, cv2.FONT_HERSHEY_DUPLEX, 0.7 * self.unit, ink, 1, cv2.LINE_AA)
        if self.style.cursor:
            wander = complex(width * (0.25 + 0.1 * np.sin(1.3 * time) ** 3), height * (0.7 + 0.1 * np.sin(2.1 * time)))
            stamp(image, self.cursor, np.round(wander))
