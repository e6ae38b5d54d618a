"""A law: forces with values for their constants, and the times or places at which each acts."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from trackfit.physics.forces import Aim, Central, Force, Gravity, unit_vector
from trackfit.physics.integrators import Acceleration
from trackfit.tracks.record import Floats

Key = tuple[int, str]
"""A constant of a law: its term's place, and its name."""
_PULLS = {0.0: "constant pull", -2.0: "inverse-square pull", 1.0: "spring"}


@dataclass(frozen=True, eq=False)
class Action:
    """A force as it acts in one law."""

    force: Force
    values: Mapping[str, float]
    held: frozenset[str] = frozenset()
    """Constants that a fit leaves as they are."""
    switches: Floats | None = None
    """The times at which it goes on, off, on, off...; infinite where the track does not show one."""
    inside: tuple[int, ...] = ()
    """The places of the central terms whose fields it needs. Where fields overlap it acts once for each."""
    aim: Aim = "fixed"
    roughness: float = 0.0
    """How much its size and direction vary at random from tick to tick, as a share of its size."""

    @property
    def is_central(self) -> bool:
        return isinstance(self.force, Central)

    @property
    def is_tilted(self) -> bool:
        """A gravity that does not point down."""
        is_gravity = isinstance(self.force, Gravity)
        return is_gravity and bool(abs(np.copysign(1, self.size) * np.sin(self.values["direction"]) + 1) > 0.01)

    @property
    def has_edge(self) -> bool:
        return "field_radius" in self.values

    @property
    def centre(self) -> complex:
        return complex(self.values["centre_x"], self.values["centre_y"])

    @property
    def size(self) -> float:
        """The first constant, which scales the force."""
        return self.values[self.force.parameters[0].name]

    def with_values(self, **values: float) -> Action:
        return replace(self, values={**self.values, **values})

    def holding(self, **values: float) -> Action:
        return replace(self, values={**self.values, **values}, held=self.held | set(values))

    def with_exponent(self, exponent: float, radius: float) -> Action:
        """A central force with another exponent, and the same pull at this radius."""
        strength = self.values["strength"] * radius ** (self.values["exponent"] - exponent)
        return self.with_values(exponent=exponent, strength=self.force.fixed.get("strength", strength))

    def on_share(self, start: Any, end: Any) -> Any:
        """How much of each span of time it is switched on for."""
        if self.switches is None:
            return 1.0
        if not len(self.switches):
            return 0.0 * start
        times = np.clip(self.switches, np.min(start), np.max(end))
        on_so_far = np.concatenate([[0.0], np.cumsum(np.diff(times) * (np.arange(1, len(times)) % 2))])
        return (np.interp(end, times, on_so_far) - np.interp(start, times, on_so_far)) / (end - start)

    @property
    def name(self) -> str:
        if self.is_tilted:
            return "uniform acceleration"
        if not self.is_central:
            return self.force.kind.replace("_", " ")
        exponent = self.values["exponent"]
        pull = (
            _PULLS.get(exponent, f"pull as r^{exponent:.3g}")
            if "exponent" in self.held
            else "pull as a free power of r"
        )
        pull = pull.replace("pull", "push") if self.size < 0 else pull
        return f"{pull} in a field" if self.has_edge else pull


@dataclass(frozen=True, eq=False)
class Law:
    actions: tuple[Action, ...] = field(default=())

    def __iter__(self) -> Iterator[Action]:
        return iter(self.actions)

    def __getitem__(self, place: int) -> Action:
        return self.actions[place]

    def __add__(self, action: Action) -> Law:
        return Law((*self.actions, action))

    @property
    def name(self) -> str:
        counts = Counter(action.name for action in self)
        return " + ".join(name if count == 1 else f"{name} (×{count})" for name, count in counts.items()) or "no force"

    @property
    def fields(self) -> tuple[int, ...]:
        """The places of the central terms that have an edge."""
        return tuple(place for place, action in enumerate(self) if action.has_edge)

    @property
    def engine_count(self) -> int:
        return sum(action.force.switched for action in self)

    @property
    def has_centre(self) -> bool:
        return any(action.is_central for action in self)

    def replacing(self, place: int, action: Action) -> Law:
        return Law((*self.actions[:place], action, *self.actions[place + 1 :]))

    def only(self, places: Sequence[int]) -> Law:
        """The law with just these terms."""
        kept = [self[place] for place in places]
        return Law(tuple(replace(a, inside=tuple(places.index(p) for p in a.inside if p in places)) for a in kept))

    def free(self) -> list[Key]:
        return [(place, name) for place, a in enumerate(self) for name in a.values if name not in a.held]

    def value(self, key: Key) -> float:
        return self[key[0]].values[key[1]]

    def acceleration(
        self, shares: Sequence[Any], heading: Any = 1.0, overrides: Mapping[Key, Any] | None = None
    ) -> Acceleration:
        """The summed acceleration as a function of time, position and velocity.

        `shares` says how far each term is switched on, from 0 to 1, and `heading` is a unit vector.
        """
        parts = []
        for place, action in enumerate(self):
            values = {
                p.name: (overrides or {}).get((place, p.name), action.values[p.name]) for p in action.force.parameters
            }
            share = shares[place] * sum(shares[p] for p in action.inside) if action.inside else shares[place]
            parts.append((action, values, share * heading if action.aim == "heading" else share))

        def total(t: Any, position: Any, velocity: Any) -> Any:
            summed = 0 * position
            for action, values, factor in parts:
                part = action.force.acceleration(t, position, velocity, **values)
                if action.aim == "velocity":
                    part = part * unit_vector(velocity)
                summed = summed + (part if isinstance(factor, float) and factor == 1 else part * factor)
            return summed

        return total

    def potential(self, position: Any) -> Any:
        """Potential energy, which stays level outside a field."""
        total = 0 * np.real(position)
        for action in self:
            place = position
            if action.has_edge:
                place = action.centre + np.minimum(abs(position - action.centre), action.values["field_radius"])
            total = total + action.force.potential(
                place, **{p.name: action.values[p.name] for p in action.force.parameters}
            )
        return total


def crossings(t: Floats, depth: Floats) -> Floats:
    """Switch times for something that is on while `depth` is positive."""
    on = depth > 0
    before = np.flatnonzero(on[1:] != on[:-1])
    times = t[before] + (t[before + 1] - t[before]) * depth[before] / (depth[before] - depth[before + 1])
    return np.concatenate([[-np.inf] * int(on[0]), times, [np.inf] * int(on[-1])])
