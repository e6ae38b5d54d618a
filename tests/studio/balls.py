"""Scenes of things that are thrown, bounce, collide, swing and glide."""

import cmath
import math

from tests.studio.engine import Game, resistance
from tests.studio.scene import Prop, Term, choose, gravity, resistances

_NO_AIR = {"friction": 0.0, "linear": 0.0, "quadratic": 0.0}


def _throw(ball, c):
    air = {name: getattr(c, name) for name in _NO_AIR}
    ball.terms += [gravity(c.gravity), *resistances(**air)]
    velocity = cmath.rect(c.speed, math.radians(c.aim_degrees))
    ball.launch(velocity, lambda ball: -1j * c.gravity + resistance(ball.velocity, **air), c.spin)


def projectile(seed=None, **given):
    """A shot from a slingshot that lands on the ground, y = 0. Give it `friction`, `linear` or `quadratic` drag."""
    c, _ = choose(
        seed,
        given,
        gravity=(9.81, 6, 14),
        speed=(24.0, 19, 28),
        aim_degrees=(55.0, 35, 68),
        spin=(-2.5, -6, 6),
        rest=(0.5, 0.3, 0.8),
        after=0.6,
        **_NO_AIR,
    )
    game = Game(c)
    bird = game.mover("bird", "bird", 0.7, 4.9j, grip=1.0)
    game.slab(-10j, 1000 + 20j, elasticity=0.15, grip=1.0)
    game.props += [Prop("ground", 0, 0), Prop("slingshot", 2.45j, 2.4 + 4.9j)]
    game.play(c.rest)
    _throw(bird, c)
    bird.touch = lambda bird, normal: bird.has("impact") or bird.log("impact", speed=abs(bird.velocity))
    game.play(60, until=lambda: bird.has("impact"))
    game.space.damping = 0.002
    game.play(c.after)
    game.props += [Prop("crate", bird.position.real + 5 + (1 + 2 * level) * 1j, 2 + 2j) for level in range(3)]
    return game.scene("projectile", "hills", ruler=(0j, 4.9j))


def bounce(seed=None, **given):
    """A ball between two walls, `width` apart, on a floor at y = 0. The scene ends before the bounces get tiny."""
    c, _ = choose(
        seed,
        given,
        gravity=(9.81, 7, 14),
        restitution=(0.8, 0.7, 0.9),
        wall_restitution=None,
        height=(7.0, 5, 8),
        speed=(5.0, 3.5, 6),
        aim_degrees=(20.0, -10, 40),
        width=16.0,
        spin=(-2.0, -5, 5),
        rest=0.0,
        seconds=7.0,
        **_NO_AIR,
    )
    wall_restitution = c.restitution if c.wall_restitution is None else c.wall_restitution
    game = Game(c)
    ball = game.mover("ball", "ball", 0.35, complex(2, c.height))
    game.slab(-10j, 1000 + 20j, elasticity=c.restitution)
    game.props.append(Prop("ground", 0, 0))
    for edge, outward in ((0, -1), (c.width, 1)):
        game.slab(edge + 10 * outward, 20 + 1000j, elasticity=wall_restitution)
        game.props.append(Prop("wall", edge + 0.4 * outward + 4.5j, 0.8 + 9j))

    def hit(ball, normal):
        restitution = c.restitution if normal.imag > 0.5 else wall_restitution
        ball.log("bounce", restitution=restitution, normal=cmath.phase(normal), speed=abs(ball.velocity))

    def is_spent():
        return ball.velocity.imag**2 / 2 + c.gravity * (ball.position.imag - ball.radius) < 0.4 * c.gravity and (
            ball.velocity.imag < 0
        )

    ball.touch = hit
    game.play(c.rest)
    _throw(ball, c)
    game.play(c.seconds, until=is_spent)
    return game.scene("bounce", "hills", ruler=(0j, complex(c.width)))


def collision(seed=None, **given):
    """One puck hits another, `mass_ratio` times as heavy. `offset` runs from 0, head on, to 1, a miss."""
    c, _ = choose(
        seed,
        given,
        mass_ratio=(2.0, 0.5, 4),
        restitution=(0.9, 0.5, 1),
        speed=(3.0, 2.5, 4),
        other_speed=(0.8, 0, 1.5),
        offset=(0.45, 0, 0.7),
        friction=0.0,
        seconds=3.2,
    )
    game = Game(c)
    radius, meeting = 0.3, 0.45 * c.seconds
    striker = game.mover("striker", "puck", radius, -c.speed * meeting + 2j * radius * c.offset)
    target = game.mover("target", "puck", radius, c.other_speed * meeting, mass=c.mass_ratio, elasticity=c.restitution)
    for puck, speed, ratio in ((striker, c.speed, c.mass_ratio), (target, -c.other_speed, 1 / c.mass_ratio)):
        puck.terms += resistances(friction=c.friction)
        # The last step before a stop takes only the speed that is left.
        puck.launch(speed, lambda p: resistance(p.velocity, min(c.friction, abs(p.velocity) * game.rate)))
        puck.touch = lambda puck, normal, ratio=ratio: puck.log(
            "collision", restitution=c.restitution, mass_ratio=ratio, normal=cmath.phase(normal)
        )
    game.play(c.seconds)
    game.props.append(Prop("circle", 0j, 3 + 3j))
    return game.scene("collision", "ice", ruler=(-1.5 + 0j, 1.5 + 0j))


def pendulum(seed=None, **given):
    """A bob on a rod, whose pivot is at (0, 0)."""
    c, _ = choose(seed, given, gravity=(9.81, 6, 14), length=(4.0, 2.5, 5), degrees=(60.0, 30, 110), seconds=6.0)
    game = Game(c)
    bob = game.mover("bob", "ball", 0.25, cmath.rect(c.length, math.radians(c.degrees - 90)))
    angle, spin = math.radians(c.degrees), 0.0

    def swing(bob):
        """The game steps the angle, since pymunk's joints lose energy."""
        nonlocal angle, spin
        spin -= c.gravity / c.length * math.sin(angle) / game.rate
        angle += spin / game.rate
        bob.velocity = (cmath.rect(c.length, angle - math.pi / 2) - bob.position) * game.rate
        return 0j

    bob.push = swing
    bob.terms += [gravity(c.gravity), Term("rope", {"length": c.length, "pivot_x": 0.0, "pivot_y": 0.0})]
    game.props.append(Prop("crate", 0j, 0.5 + 0.5j))
    game.play(c.seconds)
    return game.scene("pendulum", "hills", ruler=(-0.25 + 0j, 0.25 + 0j))


def glider(seed=None, **given):
    """A paper plane, whose lift no law of trackfit's describes."""
    c, _ = choose(
        seed,
        given,
        gravity=9.81,
        lift=(0.1, 0.07, 0.13),
        quadratic=(0.012, 0.008, 0.02),
        speed=(15.0, 13, 17),
        seconds=6.0,
    )
    game = Game(c)
    plane = game.mover("plane", "ship", 0.8, 20j)
    plane.terms = None

    def fly(plane):
        plane.body.angle += cmath.phase(plane.velocity / plane.heading)
        return -1j * c.gravity + (1j * c.lift - c.quadratic) * abs(plane.velocity) * plane.velocity

    plane.launch(c.speed, fly)
    game.play(c.seconds)
    return game.scene("glider", "hills")
