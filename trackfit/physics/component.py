"""The component: one class that holds all that is particular to one force or constraint.

A vector is a complex number, x + 1j * y, so `abs(v)` is its length and `1j * v` is v turned left. In a component's
physics, every argument may be a number or an array, and they broadcast together.
"""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Self

from trackfit.errors import UsageError
from trackfit.motion.arrays import Vectors
from trackfit.physics import words
from trackfit.physics.digits import show
from trackfit.physics.engines import EngineTick, Setting
from trackfit.physics.law import Law, Term
from trackfit.physics.measured import Measured
from trackfit.physics.plots import Mark, Mode, Plot, Trace
from trackfit.physics.records import Event, Findings, FittedTerm
from trackfit.physics.schedule import Schedule

if TYPE_CHECKING:
    from trackfit.physics.account import Account
    from trackfit.physics.clues import Clues
    from trackfit.physics.world import Prop, Replayed


@dataclass(frozen=True)
class Parameter:
    """A constant of a component, whose unit is length ** `length` * seconds ** `time`."""

    name: str
    length: float = 0
    time: float = 0
    guess: float = 0.0
    lower: float = -math.inf
    upper: float = math.inf
    angle: bool = False
    usual: tuple[float, ...] = ()
    """Values that are preferred where the data agree with them."""
    by_ratio: bool = False
    """Adjusted by factors rather than by steps, so it keeps the sign of its guess."""
    optional: bool = False
    """It stays at its guess, and is not reported, unless the data ask for another value."""
    squared: bool = False
    """The effect depends on its square, so a fit adjusts that."""
    geometric: bool = False
    """The shape of the path gives it, rather than the accelerations along it."""
    nuisance: bool = False
    """A habit of the game that a fit allows for. The law does not rest on its being measured."""
    coordinate: bool = False
    """It tells where something is, so its error is weighed against the path's extent and not against its value."""


@dataclass(frozen=True)
class Surroundings:
    """What a law may depend on besides the body's own state."""

    step: float
    """The length of a tick, in seconds."""
    heading: Callable[[Any], Any] = lambda t: 0.0
    """The body's angle at each time."""
    others: Mapping[str, Callable[[Any], Any]] = field(default_factory=dict)
    """The position of each other object at each time."""
    blur: float = 0.0
    """The error of the velocity, where states are measured rather than simulated."""


@dataclass(slots=True)
class Moment:
    """The state in which a component acts."""

    t: Any
    position: Any
    velocity: Any
    applied: Any
    """The summed acceleration of the components that act before this one."""
    forward: Any
    """The direction of travel of a body that steers, or None."""
    surroundings: Surroundings
    is_tick: bool = False
    """A game's tick is being worked out, rather than exact motion."""


def kind_of(cls: type) -> str:
    """For instance "linear_drag"."""
    return re.sub(r"(?<!^)(?=[A-Z])", "_", cls.__name__).lower()


class Component:
    """One term of a law, per unit mass. Give a parameter a number to fix it, or a (low, high) pair to bound it.

    `inside` says whether it acts only inside the law's fields, and `on` lists the (start, end) times at which it acts.
    A fit finds what is left out.
    """

    kind: ClassVar[str]
    known: ClassVar[dict[str, type[Component]]] = {}
    parameters: tuple[Parameter, ...] = ()
    """Those that its effect takes. The first is its size."""
    edge_parameters: ClassVar[tuple[Parameter, ...]] = ()
    """Those that say where it acts."""
    choices: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    """Its settings that are words, each with the allowed ones, the default first. An empty tuple allows any."""
    cost: ClassVar[float] = 1.0
    """How much less likely it is than the commonest mechanics, in the price of constants."""
    stage: ClassVar[int] = 0
    """Components of a later stage see the summed acceleration of the earlier ones."""
    resists: ClassVar[bool] = False
    """A resistance, which may act only inside a field."""
    switched: ClassVar[bool] = False
    """A control that is on at some times and off at others."""
    along_path: ClassVar[bool] = False
    """It can act on a body that steers, whose path is given."""
    does_even_work: ClassVar[bool] = False
    """It takes the same energy for each unit of path, which work and energy alone can check."""
    is_smooth: ClassVar[bool] = True
    """Its effect has no corners, such as reaching a cap or coming to a stop."""
    needs_exact_motion: ClassVar[bool] = False
    """A game's ticks change its motion much, so they are assumed only where the data ask for them."""
    noun: ClassVar[str] = ""
    """What a table calls it, where that is not its kind."""
    level_names: ClassVar[tuple[str, ...]] = ("on",)
    """What the law as code calls its level, or each of a row of levels."""

    def __init_subclass__(cls, abstract: bool = False) -> None:
        cls.kind = kind_of(cls)
        if not abstract:
            Component.known[cls.kind] = cls

    def __init__(
        self, *, inside: bool | None = None, on: Sequence[tuple[float, float]] | None = None, **settings: Any
    ) -> None:
        self.inside, self.on = inside, on
        self.declared = {p.name: p for p in self.parameters + self.edge_parameters}
        self.bounds = {name: (p.lower, p.upper) for name, p in self.declared.items()}
        self.fixed: dict[str, float] = {}
        self.chosen: dict[str, str] = {}
        for name, setting in settings.items():
            self._set(name, setting)

    def _set(self, name: str, setting: Any) -> None:
        if name in self.choices:
            if self.choices[name] and setting not in (None, *self.choices[name]):
                raise UsageError(
                    f"{self.kind}: {name}={setting} is unknown. Choose from: {', '.join(self.choices[name])}."
                )
            self.chosen |= {} if setting is None else {name: setting}
        elif name not in self.declared:
            raise UsageError(
                f"{self.kind} has no parameter '{name}'. It has: {', '.join([*self.declared, *self.choices])}."
            )
        elif isinstance(setting, tuple | list):
            if not setting[0] < setting[1]:
                raise UsageError(f"{self.kind}: the range of {name} must run from low to high, not {setting}.")
            self.bounds[name] = (float(setting[0]), float(setting[1]))
        elif math.isfinite(setting):
            self.fixed[name] = float(setting)
        else:
            raise UsageError(f"{self.kind}: {name} must be a finite number, not {setting}.")

    @classmethod
    def chosen_as(cls, choices: Mapping[str, Any]) -> Self:
        """One with these settings, whose names need not be Python's."""
        return cls(**choices)

    def choice(self, name: str) -> str:
        return self.chosen.get(name) or next(iter(self.choices[name]), "")

    def term(self, free: Iterable[str] = (), /, **values: float) -> Term:
        """This component with these values. An optional or usual constant that is not given, or `free`, is held."""
        held = {p.name for p in self.parameters if (p.optional or p.usual) and p.name not in free}
        held -= {name for name in values if name in self.declared and values[name] not in self._preferred(name)}
        return Term(
            self, {p.name: p.guess for p in self.parameters} | values | self.fixed, frozenset(held | set(self.fixed))
        )

    def _preferred(self, name: str) -> tuple[float, ...]:
        return (self.declared[name].guess, *self.declared[name].usual)

    # Its physics

    def effect(self, moment: Moment, level: Any, *args: Any, **values: Any) -> Any:
        """The acceleration that it adds. `level` is 1 while it is on, 0 while it is off, and between at a switch."""
        return level * self.acceleration(moment.t, moment.position, moment.velocity, **values)

    def acceleration(self, t: Any, position: Any, velocity: Any, *args: Any, **values: Any) -> Any:
        """The acceleration while it is on, given each parameter under its name."""
        raise NotImplementedError(f"{type(self).__name__} must define acceleration().")

    def potential(self, position: Any, *args: Any, **values: Any) -> Any:
        """The potential energy, where it has one."""
        return 0.0

    def centre(self, term: Term) -> complex | None:
        """The fixed point that it pulls towards, if its pull depends only on the distance from one."""
        return None

    def is_ground(self, term: Term) -> bool:
        """Whether it is a level floor, on which a body may run."""
        return False

    def guard(self, term: Term, position: Any, velocity: Any) -> Any:
        """Positive where the state switches it on, or None if it is the player or nothing that does."""
        return None

    def dimension(self, name: str, values: Mapping[str, float]) -> tuple[float, float]:
        """The powers of length and of time in a parameter's unit."""
        return self.declared[name].length, self.declared[name].time

    # How it is found

    def guess(self, position: Any, velocity: Any, acceleration: Any) -> dict[str, float]:
        """Values to start a fit from, given rough measurements of the motion."""
        return {}

    def started(self, clues: Clues, law: Law) -> Term:
        """A first guess at this term, for a law that must have it."""
        return self.term(**self.guess(clues.motion.position, clues.motion.velocity, clues.unexplained(law)))

    def additions(self, clues: Clues, law: Law) -> Iterator[Term]:
        """Its forms of size zero, which are all tested against a fit at once."""
        if self.parameters and not (self.switched or self.parameters[0].guess or law.has(type(self))):
            yield self.term()

    def propose(self, clues: Clues, law: Law) -> Iterator[Law]:
        """The law extended by this component, in each way that the clues suggest and that `additions` cannot find."""
        if self.switched:
            yield from clues.with_control(law, self.started(clues, law))
        elif self.parameters and self.parameters[0].guess and not law.has(type(self)):
            yield law + self.started(clues, law)

    def hunches(self, clues: Clues, law: Law) -> Iterator[Law]:
        """The law extended in ways that show too faintly for the clues, and that only a full fit can judge."""
        yield from ()

    def reschedule(self, index: int, clues: Clues, law: Law) -> Law:
        """The law with the switches of this term, at `index`, found afresh for its present constants."""
        if self.switched:
            return clues.scheduled(law, [{index: 0.0}, {index: 1.0}])
        guard = self.guard(law[index], clues.motion.position, clues.motion.velocity)
        return law if guard is None else law.replacing(index, law[index].scheduled(clues.schedule_of(guard > 0)))

    def adjustable(self, term: Term) -> list[str]:
        """The constants that the search may hold at a usual value, or set free."""
        return [p.name for p in self.parameters if (p.optional or p.usual) and p.name not in self.fixed]

    def variants(self, index: int, law: Law) -> Iterator[Law]:
        """The law with this term, at `index`, in each other form that changing a constant cannot give."""
        yield from ()

    def prior_cost(self, term: Term, law: Law) -> float:
        """`cost`, for this form of it in this law. It is infinite for a form that the search must not give."""
        return math.inf if self.is_positive and term.size < 0 else self.cost

    @property
    def is_positive(self) -> bool:
        """Whether the search gives it only a positive size."""
        return self.resists or self.switched

    def least_cost(self) -> float:
        """What it adds to any law in the price of constants, with those that it must have and a control's switches."""
        return self.cost + sum(not (p.optional or p.usual) for p in self.parameters) + 4 * self.switched

    # What it tells

    def name(self, term: Term) -> str:
        """Its form in a few words."""
        return self.kind.replace("_", " ")

    def derived(self, term: Term, account: Account) -> dict[str, Measured]:
        """Parameters to report beside those that were fitted, or in their place."""
        return {}

    def per_tick(self, term: Term, account: Account) -> dict[str, Measured]:
        """Constants per tick to report beside those that follow from its parameters."""
        return {}

    def events(self, term: Term, account: Account) -> Iterator[Event]:
        """Its own events. It takes the transitions that they explain out of `account.unclaimed`."""
        yield from ()

    def quantities(self, term: Term, account: Account) -> dict[str, Measured]:
        return {}

    def doubts(self, term: Term, account: Account) -> Iterator[str]:
        """Why the data may not bear it out."""
        yield from ()

    @classmethod
    def sentences(cls, term: FittedTerm, body: Findings) -> Iterator[str]:
        values = [f"{name} = {show(number)}" for name, number in term.parameters.items()]
        has = f"has {words.listed(values)}" if values else "acts"
        yield words.sentence(term.kind.replace("_", " "), has, words.where(term, body))

    def marks(self, term: Term, path: Vectors) -> Iterator[Mark]:
        """What to draw on the trajectory, given the positions at which it is on. A centre is drawn already."""
        yield from ()

    def modes(self, term: Term, name: str, start: float, end: float) -> Iterator[Mode]:
        """The times to shade between these two, for a term that is not always on. A table calls the term `name`."""
        if term.schedule:
            yield Mode(f"{name} on", term.schedule.intervals(start, end))

    def plots(self, term: Term, trace: Trace) -> Iterator[Plot]:
        """Its own figures. Only the first term of each kind is asked."""
        yield from ()

    def damping(self, term: Term) -> float:
        """The share of the velocity that it takes each second, if it does just that, always and everywhere."""
        return 0.0

    @classmethod
    def engine_settings(cls, term: FittedTerm, tick: EngineTick) -> Iterator[Setting]:
        yield from ()

    # How it is simulated

    def up(self, term: Term) -> complex | None:
        """The direction against it, if it is a weight."""
        return None

    def stated(self) -> Term:
        """The term that a user states for a simulation: what is left out has its usual value."""
        if self.parameters and (size := self.parameters[0].name) not in self.fixed:
            raise UsageError(f"{self.kind} needs a value for {size}. Write it like {self.kind}({size}=3).")
        return self.term().scheduled(None if self.on is None else Schedule.on_during(self.on))

    def changed(self, term: Term, values: Mapping[str, float], distance: float | None) -> tuple[Term, str]:
        """The term with these values, and a note on anything else that had to change.

        `distance` is the unchanged flight's mean distance from what the term pulls towards.
        """
        return term.with_values(**values), ""

    def crossing(self, term: Term, is_on: bool, t: float, position: complex, velocity: complex) -> Event | None:
        """What happens as its guard switches it on or off."""
        return None

    def in_free_play(self, index: int, replayed: Replayed) -> tuple[Term, list[Prop]]:
        """The term at `index` as it acts in a flight that goes otherwise, and what it puts in that flight's way."""
        return replayed.law[index], []

    def __add__(self, other: Component | Model) -> Model:
        return Model((self,)) + other

    def __repr__(self) -> str:
        """The term as a model expression."""
        parts = [f"{name}={value}" for name, value in self.chosen.items()]
        parts += [f"{name}={value:.12g}" for name, value in self.fixed.items()]
        for name, (low, high) in self.bounds.items():
            if (low, high) != (self.declared[name].lower, self.declared[name].upper):
                parts.append(f"{name}={low:.12g}..{high:.12g}")
        parts += [f"on={start:.12g}..{end:.12g}" for start, end in self.on or ()]
        parts += [f"inside={'yes' if self.inside else 'no'}"] * (self.inside is not None)
        return f"{self.kind}({','.join(parts)})" if parts else self.kind


class Force(Component, abstract=True):
    """A component that gives an acceleration. Define `parameters` and `acceleration`; the rest has defaults."""


class Constraint(Component, abstract=True):
    """A component that keeps the state within limits: it answers the forces, and corrects the state after a step."""

    stage = 2

    def additions(self, clues: Clues, law: Law) -> Iterator[Term]:
        yield from ()

    def project(self, position: Any, velocity: Any, *args: Any, **values: Any) -> tuple[Any, Any]:
        """The nearest position and velocity that it allows."""
        raise NotImplementedError(f"{type(self).__name__} must define project().")


@dataclass(frozen=True)
class Model:
    """Components added together."""

    components: tuple[Component, ...] = ()

    def __add__(self, other: Component | Model) -> Model:
        return Model(self.components + (other.components if isinstance(other, Model) else (other,)))

    def __repr__(self) -> str:
        return "+".join(map(repr, self.components)) or "none"
