"""What a fit finds: plain, frozen records that the terminal, fit.json and the page all show.

Forces and energies are per unit mass. Times are on the corrected clock, which starts where the file's does.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from trackfit.physics.measured import Measured
from trackfit.physics.records import Event, FittedTerm
from trackfit.tracks.record import Floats, Tracks

type Verdict = Literal["good", "doubtful", "unexplained"]


@dataclass(frozen=True)
class Rival:
    """A law that was tried and lost."""

    law: str
    loses_by: float
    """In units of chi-squared, after the cost of extra constants. Under 10 it cannot be ruled out."""
    rms: float
    terms: tuple[FittedTerm, ...] = ()


@dataclass(frozen=True)
class Part:
    """A stretch of the track. Only flight is fitted."""

    label: Literal["rest", "flight", "after_impact", "unexplained"]
    start: float
    end: float


@dataclass(frozen=True)
class Arc:
    """A stretch of unbroken flight. Stepping the law from this state, with the stored velocity, gives the fitted path.

    For a body that steers, x is the distance along its path.
    """

    start: float
    end: float
    x: float
    y: float
    vx: float
    vy: float


@dataclass(frozen=True)
class Step:
    """How the fit advanced from one moment to the next: this many seconds, in this many ticks of its integrator."""

    seconds: float
    ticks: int = 1


@dataclass(frozen=True)
class CrossCheck:
    """Friction from work and energy alone, (K1 - K2) / path, between two moments at the same radius or height."""

    t1: float
    t2: float
    kinetic1: float
    kinetic2: float
    path_length: float
    radius: float | None
    friction: Measured


@dataclass(frozen=True, eq=False)
class Kinematics:
    """One row for each row of the track. NaN where a value does not exist.

    Values without `sim_` come from the measured positions, smoothed but never across an event. `radius` is from the
    centre whose field holds the body, or else the nearest.
    """

    t: Floats
    part: NDArray[np.str_]
    """A `Part` label, or "outlier" for a point left out of the fit."""
    vx: Floats
    vy: Floats
    speed: Floats
    ax: Floats
    ay: Floats
    kinetic: Floats
    raw_kinetic: Floats
    """From plain differences on the file's own clock: what the energy plot would be without the correction."""
    radius: Floats
    pull: Floats
    """The acceleration towards that centre, less what the law's other terms account for."""
    path_length: Floats
    potential: Floats
    total: Floats
    sim_x: Floats
    sim_y: Floats
    sim_vx: Floats
    sim_vy: Floats
    sim_kinetic: Floats
    sim_radius: Floats
    sim_potential: Floats
    sim_lost: Floats
    """Energy lost since the flight began, so that kinetic + potential + lost is constant. Engines make it negative."""


@dataclass(frozen=True)
class PartLaw:
    """The law of a stretch of a track that is unexplained as a whole. Its times are on the file's clock."""

    start: float
    end: float
    law: str
    terms: tuple[FittedTerm, ...]
    quantities: Mapping[str, Measured]


@dataclass(frozen=True)
class Advice:
    """What was seen of a motion whose law is not `good`, and the one thing most likely to help."""

    seen: str
    step: str
    options: Mapping[str, str | None] = field(default_factory=dict)
    """Command-line options to run it again with. One that takes no value has "", and one to leave out has None."""
    picks: bool = False
    """The step is to point at the object in the picker."""
    part: PartLaw | None = None


@dataclass(frozen=True, eq=False)
class Body:
    """The findings for one object."""

    name: str
    law: str
    """The law's form in a few words, such as "constant pull + friction"."""
    verdict: Verdict
    reasons: tuple[str, ...]
    rms: float
    """The distance between the measured and the simulated positions, over the fitted rows."""
    explained: float
    """The share of the flight's samples that the law accounts for."""
    terms: tuple[FittedTerm, ...]
    events: tuple[Event, ...]
    quantities: Mapping[str, Measured]
    integrators: tuple[str, ...]
    """Those that the data cannot rule out, the one that the simulation used first."""
    rivals: tuple[Rival, ...]
    parts: tuple[Part, ...]
    cross_check: CrossCheck | None
    kinematics: Kinematics
    arcs: tuple[Arc, ...] = ()
    step: Step | None = None
    steered: bool = False
    """Its turns are the player's, so the law tells only how far along its path it is."""
    advice: Advice | None = None


@dataclass(frozen=True)
class Clock:
    """The game's clock, as far as the tracks show it."""

    tick_hz: float | None = None
    assumed: bool = False
    """One tick per frame is assumed, not seen."""
    tick_hz_error: float = 0.0
    repeated_frames: int = 0
    skipped_ticks: int = 0
    lag_rms: float = 0.0
    """Seconds between the file's clock and the corrected one."""
    note: str = ""
    """What was corrected or assumed, in plain sentences."""


@dataclass(frozen=True, eq=False)
class Result:
    """`objects[i]` is the fit of `tracks[i]`."""

    tracks: Tracks
    clock: Clock
    objects: tuple[Body, ...]
    settings: Mapping[str, Any] = field(default_factory=dict)
    """The options of the fit, as JSON values under their command-line names."""

    @property
    def length_unit(self) -> str | None:
        return self.tracks.length_unit

    def __getitem__(self, key: int | str) -> Body:
        if isinstance(key, str):
            return {body.name: body for body in self.objects}[key]
        return self.objects[key]
