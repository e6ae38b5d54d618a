"""The event component: one class that holds all that is particular to one kind of sudden change."""

from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

from trackfit.physics import words
from trackfit.physics.account import Account, Transition
from trackfit.physics.component import kind_of
from trackfit.physics.engines import Setting
from trackfit.physics.measured import Measured
from trackfit.physics.plots import Plot, Trace
from trackfit.physics.records import Event, Findings
from trackfit.physics.run import Happening
from trackfit.physics.world import Prop, Replayed
from trackfit.text import counted


class EventRule:
    """A fit lets the motion start afresh at each transition. The rules then say, in turn, which of those are theirs."""

    kind: ClassVar[str]
    known: ClassVar[dict[str, type[EventRule]]] = {}
    turn: ClassVar[int] = 50
    """Rules with a lower number choose first."""
    in_headline: ClassVar[bool] = False
    sets_off: ClassVar[bool] = False
    """It starts a flight, whatever came before."""
    ends_flight: ClassVar[bool] = False
    """No force acts after it, until something sets the body going."""
    is_hit: ClassVar[bool] = False
    """It ends the flight at speed."""
    constants: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    """Quantities that a what-if may change, each with the parameters that it scales in these events."""
    of_the_pair: ClassVar[tuple[str, ...]] = ()
    """Parameters that are sums over both bodies, for each unit of this one's mass."""
    symbol: ClassVar[str] = ""
    """The Matplotlib marker that shows it on the trajectory."""

    def __init_subclass__(cls) -> None:
        cls.kind = kind_of(cls)
        EventRule.known[cls.kind] = cls

    def claims(self, account: Account) -> Sequence[Transition]:
        """Those of the unclaimed transitions that are events of this kind."""
        return ()

    def events(self, claimed: Sequence[Transition], account: Account) -> list[Event]:
        return [Event(self.kind, transition.t, self.parameters(transition, account)) for transition in claimed]

    def parameters(self, transition: Transition, account: Account) -> dict[str, Measured]:
        return {}

    def quantities(self, claimed: Sequence[Transition], account: Account) -> dict[str, Measured]:
        return {}

    def summary(self, events: Sequence[Event]) -> dict[str, Measured]:
        """Quantities that follow from the body's events of this kind alone, of which there is at least one."""
        return {}

    def doubts(self, claimed: Sequence[Transition], account: Account) -> Iterator[str]:
        yield from ()

    def reset(self, position: complex, velocity: complex, values: Mapping[str, float]) -> tuple[complex, complex]:
        """The state just after such an event, given the state before it and the event's parameters."""
        return position, velocity

    def needs_ground(self, event: Event) -> bool:
        """Whether it can happen only while the body stands on something."""
        return False

    def in_free_play(self, happenings: Sequence[Happening], replayed: Replayed) -> Iterator[Prop]:
        """What these events leave in the way of a flight that goes otherwise. By default they keep their times."""
        yield from (each.event for each in happenings)

    def plots(self, events: Sequence[Event], trace: Trace) -> Iterator[Plot]:
        yield from ()

    def engine_settings(self, body: Findings) -> Iterator[Setting]:
        yield from ()

    def tally(self, count: int) -> str:
        """How a simulation's summary counts these events, if it does."""
        return counted(count, self.noun(None)) if self.in_headline else ""

    def noun(self, body: Findings | None) -> str:
        return self.kind.replace("_", " ")

    def sentences(self, events: Sequence[Event], body: Findings) -> Iterator[str]:
        """What to say of the body's events of this kind, of which there is at least one."""
        yield words.sentence("there is a", self.noun(body), words.how_often(len(events)))
