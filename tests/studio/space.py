"""Scenes with planets."""

import cmath
import math
from dataclasses import dataclass, field

from tests.studio.engine import Game, resistance
from tests.studio.scene import Prop, Term, choose, resistances

_SLINGSHOT = 4.9
_BIRD = 0.9


@dataclass
class _Planet:
    centre: complex
    rock: float
    field_radius: float
    strength: float
    exponent: float = 0.0
    air: dict = field(default_factory=dict)
    boost: float = 1.0
    holds_bird: bool = False

    def build(self, game, bird):
        game.rock(self.centre, self.rock)
        law = {"strength": self.strength, "exponent": self.exponent}
        law |= {"centre_x": self.centre.real, "centre_y": self.centre.imag}
        has_edge = math.isfinite(self.field_radius)
        if has_edge:
            law["field_radius"] = self.field_radius
            game.props.append(Prop("field", self.centre, self.field_radius * (2 + 2j)))
        game.props.append(Prop("planet", self.centre, self.rock * (2 + 2j)))
        bird.terms += [Term("central", law), *resistances(has_edge, **self.air)]
        self.holds_bird = not has_edge

    def push(self, bird):
        inward = self.centre - bird.position
        inside = abs(inward) < self.field_radius
        if inside and not self.holds_bird:
            entry_angle = math.pi / 2 - abs(cmath.phase(bird.velocity / inward))
            bird.log("enter_field", speed_factor=self.boost, speed=abs(bird.velocity), entry_angle=entry_angle)
            bird.velocity *= self.boost
        elif self.holds_bird and not inside:
            bird.log("leave_field", speed=abs(bird.velocity))
        self.holds_bird = inside
        if not inside:
            return 0j
        return inward * self.strength * abs(inward) ** (self.exponent - 1) + resistance(bird.velocity, **self.air)


def _air(c):
    return {"friction": c.friction, "linear": c.linear, "quadratic": c.quadratic}


def _centre_ahead(entry, direction, field_radius, entry_degrees, side):
    """Where a field must lie for a bird to enter it here, at this angle to its edge, on the left (1) or right (-1)."""
    return entry + field_radius * direction * cmath.rect(1, side * math.radians(90 - entry_degrees))


def _shoot(c, planets, start, direction):
    """A game in which the bird has just left the slingshot."""
    game = Game(c)
    bird = game.mover("bird", "bird", _BIRD, start, grip=1.0)
    for planet in planets:
        planet.build(game, bird)
    foot = start - _SLINGSHOT * 1j
    game.props += [Prop("planet", foot - 3j, 6.2 + 6.2j), Prop("slingshot", (start + foot) / 2, 2.6 + _SLINGSHOT * 1j)]
    game.props.append(Prop("pig", planets[-1].centre + (planets[-1].rock + 0.9) * 1j, 2.8 + 2.8j))

    def crash(bird, normal):
        if not bird.has("impact"):
            radius = min((abs(planet.centre - bird.position), planet.rock) for planet in planets)[1] + _BIRD
            bird.log("impact", speed=abs(bird.velocity), radius=radius)
            game.space.damping = 0.03

    bird.touch = crash
    game.play(c.rest)
    bird.launch(c.speed * direction, lambda bird: sum(planet.push(bird) for planet in planets), c.spin)
    return game, bird


def _finish(name, game, bird, planets):
    c = game.constants

    def is_over():
        gone = bird.has("enter_field") and all(abs(p.centre - bird.position) > p.field_radius + 14 for p in planets)
        return gone or bird.has("impact")

    start = bird.position
    game.play(c.seconds, until=is_over)
    if bird.has("impact"):
        game.play(c.after)
    return game.scene(name, "stars", ruler=(start - _SLINGSHOT * 1j, start))


def orbit(seed=None, **given):
    """A bird is shot into the field of one planet, at (0, 0). `pull` is the acceleration 15 m from its centre."""
    c, _ = choose(
        seed,
        given,
        speed=(25.0, 21, 29),
        aim_degrees=(22.0, 5, 30),
        entry_degrees=(38.0, 25, 42),
        approach=(26.0, 18, 32),
        field_radius=(25.0, 21, 28),
        rock=(6.5, 4.5, 6.8),
        pull=(65.0, 40, 75),
        exponent=0.0,
        friction=(3.0, 2, 4.5),
        linear=0.0,
        quadratic=0.0,
        boost=1.0,
        spin=(-2.5, -6, 6),
        rest=(0.5, 0.3, 0.8),
        seconds=10.0,
        after=0.7,
    )
    direction = cmath.rect(1, math.radians(c.aim_degrees))
    entry = -_centre_ahead(0, direction, c.field_radius, c.entry_degrees, side=-1)
    planets = [_Planet(0j, c.rock, c.field_radius, c.pull / 15**c.exponent, c.exponent, _air(c), c.boost)]
    return _finish("orbit", *_shoot(c, planets, entry - c.approach * direction, direction), planets)


def two_planets(seed=None, **given):
    """The bird swings past one planet and is caught by another. With a negative `gap` their fields overlap."""
    c, _ = choose(
        seed,
        given,
        speed=(25.0, 23, 28),
        pull=(30.0, 22, 34),
        field_radius=(16.0, 14, 18),
        friction=(1.5, 1, 2),
        second_pull=(55.0, 45, 65),
        second_field_radius=(20.0, 18, 23),
        second_friction=(4.0, 3.5, 5),
        gap=(14.0, 10, 17),
        spin=(-2.5, -6, 6),
        rest=(0.5, 0.3, 0.8),
        seconds=9.0,
        after=0.7,
    )
    direction = cmath.rect(1, math.radians(42))
    entry = -_centre_ahead(0, direction, c.field_radius, 35, side=-1)
    start = entry - 16 * direction

    def first():
        return _Planet(0j, 4.0, c.field_radius, c.pull, air={"friction": c.friction})

    # A trial shot shows where the second planet has to be.
    trial, bird = _shoot(c, [first()], start, direction)
    trial.play(c.seconds, until=lambda: bird.has("leave_field"))
    onward = bird.velocity / abs(bird.velocity)
    centre = _centre_ahead(bird.position + c.gap * onward, onward, c.second_field_radius, 30, side=1)
    second = _Planet(centre, 5.0, c.second_field_radius, c.second_pull, air={"friction": c.second_friction})
    planets = [first(), second]
    return _finish("two_planets", *_shoot(c, planets, start, direction), planets)


def satellite(seed=None, **given):
    """Flight from first frame to last, in a field with no edge. A `circularity` of 1 starts on a circular orbit."""
    c, _ = choose(
        seed,
        given,
        radius=(22.0, 18, 26),
        pull=(40.0, 25, 60),
        exponent=-2.0,
        circularity=(0.75, 0.68, 0.85),
        start_degrees=(180.0, 0, 360),
        friction=0.0,
        linear=0.0,
        quadratic=0.0,
        spin=(1.5, -4, 4),
        seconds=6.0,
    )
    game = Game(c)
    outward = cmath.rect(1, math.radians(c.start_degrees))
    ship = game.mover("ship", "ship", 1.1, c.radius * outward)
    planet = _Planet(0j, 2.5, math.inf, c.pull / 15**c.exponent, c.exponent, _air(c))
    planet.build(game, ship)
    circular_speed = math.sqrt(planet.strength * c.radius ** (c.exponent + 1))
    ship.launch(-1j * outward * circular_speed * c.circularity, planet.push, c.spin)
    game.play(c.seconds, until=lambda: abs(ship.position) < 4.5)
    return game.scene("satellite", "stars")
