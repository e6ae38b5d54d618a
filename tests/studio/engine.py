"""A game loop on pymunk, which moves the bodies and resolves every contact."""

import cmath

import numpy as np
import pymunk

from tests.studio.scene import Actor, Event, Scene

# pymunk moves a body and then accelerates it. Giving it a share of the tick's push beforehand makes the other schemes.
_SHARE_BEFORE_MOVING = {"explicit_euler": 0.0, "average_velocity": 0.5, "semi_implicit_euler": 1.0, "continuous": 1.0}
_STEPS_PER_TICK_IF_CONTINUOUS = 32


def _pair(vector):
    return vector.real, vector.imag


def resistance(velocity, friction=0.0, linear=0.0, quadratic=0.0):
    speed = abs(velocity)
    return -velocity * (friction / speed + linear + quadratic * speed) if speed else 0j


class Mover:
    """A round body. `push(mover)` gives its acceleration, and `touch(mover, normal)` hears of each new contact."""

    def __init__(self, game, name, look, radius, position, mass, elasticity, grip):
        self.game, self.name, self.look, self.radius = game, name, look, radius
        self.body = pymunk.Body(mass, pymunk.moment_for_circle(mass, 0, radius))
        self.body.position = _pair(position)
        shape = pymunk.Circle(self.body, radius)
        shape.elasticity, shape.friction = elasticity, grip
        game.space.add(self.body, shape)
        self.push = lambda mover: 0j
        self.touch = lambda mover, normal: None
        self.terms, self.events, self.history = [], [], []

    @property
    def position(self):
        return complex(*self.body.position)

    @property
    def velocity(self):
        return complex(*self.body.velocity)

    @velocity.setter
    def velocity(self, value):
        self.body.velocity = _pair(value)

    @property
    def heading(self):
        return cmath.rect(1, self.body.angle)

    def log(self, kind, **parameters):
        self.events.append(Event(kind, self.game.time, parameters))

    def launch(self, velocity, push, spin=0.0):
        """Set off, and log it unless the recording starts in flight."""
        self.velocity, self.push, self.body.angular_velocity = velocity, push, spin
        if self.game.steps:
            self.log("launch", speed=abs(velocity), direction=cmath.phase(velocity))

    def has(self, kind):
        return any(event.kind == kind for event in self.events)

    def actor(self):
        path, angle = zip(*self.history, (self.position, self.body.angle), strict=True)
        return Actor(self.name, self.look, self.radius, np.array(path), np.array(angle), self.terms, self.events)


class Game:
    def __init__(self, constants):
        self.constants = constants
        self.rate = constants.tick * (_STEPS_PER_TICK_IF_CONTINUOUS if constants.integrator == "continuous" else 1)
        self.space = pymunk.Space()
        self.space.collision_slop = 0.02
        self.space.on_collision(begin=self._touch)
        self.movers, self.props, self.steps = [], [], 0

    @property
    def time(self):
        return self.steps / self.rate

    def mover(self, name, look, radius, position, *, mass=1.0, elasticity=1.0, grip=0.0):
        self.movers.append(Mover(self, name, look, radius, position, mass, elasticity, grip))
        return self.movers[-1]

    def rock(self, centre, radius):
        self._add_solid(pymunk.Circle(self.space.static_body, radius, _pair(centre)), elasticity=0.25, grip=1.0)

    def slab(self, centre, size, *, elasticity, grip=0.0):
        corners = [centre + complex(x * size.real, y * size.imag) / 2 for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
        self._add_solid(pymunk.Poly(self.space.static_body, list(map(_pair, corners))), elasticity, grip)

    def play(self, seconds, until=lambda: False):
        share = _SHARE_BEFORE_MOVING[self.constants.integrator]
        for _ in range(round(seconds * self.rate)):
            if until():
                return
            for mover in self.movers:
                mover.history.append((mover.position, mover.body.angle))
                force = mover.push(mover) * mover.body.mass
                mover.body.apply_impulse_at_world_point(_pair(force * share / self.rate), mover.body.position)
                mover.body.force = _pair(force * (1 - share))
            self.steps += 1
            self.space.step(1 / self.rate)

    def scene(self, name, backdrop, **more):
        actors = tuple(mover.actor() for mover in self.movers)
        return Scene(name, self.constants, self.rate, actors, tuple(self.props), backdrop, **more)

    def _add_solid(self, shape, elasticity, grip):
        shape.elasticity, shape.friction = elasticity, grip
        self.space.add(shape)

    def _touch(self, arbiter, space, data):
        towards_second = complex(*arbiter.normal)
        for shape, normal in zip(arbiter.shapes, (-towards_second, towards_second), strict=True):
            for mover in self.movers:
                if mover.body is shape.body:
                    mover.touch(mover, normal)
