"""What happened in a game, and the truth about it. Metres and seconds, y up; a vector is a complex number."""

from dataclasses import dataclass, field
from types import SimpleNamespace

import numpy as np


@dataclass(frozen=True)
class Term:
    """A force, under the names of fit.json."""

    kind: str
    parameters: dict
    intervals: list | None = None
    inside: bool = False


@dataclass(frozen=True)
class Event:
    kind: str
    t: float
    parameters: dict = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Actor:
    """A moving object, with its state after every step of the engine."""

    name: str
    look: str
    radius: float
    path: np.ndarray
    angle: np.ndarray
    terms: list | None
    """None where no law of trackfit's should explain the motion."""
    events: list

    def terms_of(self, kind):
        return [term for term in self.terms if term.kind == kind]

    def events_of(self, kind):
        return [event for event in self.events if event.kind == kind]


@dataclass(frozen=True)
class Prop:
    """Scenery, in a box of this centre and size."""

    look: str
    centre: complex
    size: complex


@dataclass(frozen=True, eq=False)
class Scene:
    name: str
    constants: SimpleNamespace
    """Every keyword of the scene's function, as given or drawn."""
    rate: float
    """Steps of the engine per second."""
    actors: tuple
    props: tuple
    backdrop: str
    ruler: tuple | None = None
    """The two ends of something of known length."""
    scrolls: bool = False

    @property
    def actor(self):
        return self.actors[0]

    @property
    def integrator(self):
        return self.constants.integrator

    @property
    def tick_hz(self):
        return None if self.integrator == "continuous" else self.constants.tick

    @property
    def seconds(self):
        return (len(self.actor.path) - 1) / self.rate

    def state(self, actor, times):
        """An actor's position and angle at these times on the game's clock."""
        steps = np.arange(len(actor.path)) / self.rate
        return np.interp(times, steps, actor.path), np.interp(times, steps, actor.angle)


def choose(seed, given, **usual):
    """A scene's constants. A (usual, low, high) triple is drawn from its range when there is a seed."""
    usual = {"tick": 60.0, "integrator": "semi_implicit_euler", **usual}
    if unknown := set(given) - set(usual):
        raise TypeError(f"Unknown constants {sorted(unknown)}. This scene has: {', '.join(usual)}.")
    random = np.random.default_rng(seed or 0)
    for name, value in usual.items():
        if isinstance(value, tuple):
            usual[name] = value[0] if seed is None else float(random.uniform(*value[1:]))
    return SimpleNamespace(**usual | given), random


def resistances(inside=False, *, friction=0.0, linear=0.0, quadratic=0.0):
    """The terms for those of the three resistances that are not zero."""
    kinds = [
        ("friction", "accel", friction),
        ("linear_drag", "rate", linear),
        ("quadratic_drag", "coefficient", quadratic),
    ]
    return [Term(kind, {name: value}, inside=inside) for kind, name, value in kinds if value]


def gravity(accel):
    return Term("gravity", {"accel": accel, "direction": -np.pi / 2})
