"""Results built by hand from closed forms, so that the report is tested apart from the fitter."""

from dataclasses import fields, replace

import numpy as np

from trackfit.fitting.result import Body, Clock, CrossCheck, Kinematics, Part, Result, Rival
from trackfit.physics.measured import Measured
from trackfit.physics.plots import Field
from trackfit.physics.records import Event
from trackfit.physics.records import FittedTerm as Term
from trackfit.physics.run import Run
from trackfit.tracks.record import Scene, Track, Tracks

DOWN = Measured(-np.pi / 2, 0.001, "rad")
GRAVITY = Term("gravity", {"accel": Measured(9.81, 0.02, "m/s²"), "direction": DOWN})


def body(name, t, position, velocity, terms=(), events=(), potential=0.0, centre=None, **rest):
    """A track and its fit. Vectors are complex numbers."""
    rng = np.random.default_rng(len(t))
    seen = position + 0.004 * (rng.normal(size=len(t)) + 1j * rng.normal(size=len(t)))
    measured = velocity * (1 + 0.002 * rng.normal(size=len(t)))
    kinetic, potential = abs(velocity) ** 2 / 2, potential + 0 * t
    acceleration = np.gradient(velocity, t)
    columns = {field.name: np.full(len(t), np.nan) for field in fields(Kinematics)} | {
        "t": t,
        "part": np.full(len(t), "flight", "U12"),
        "vx": measured.real,
        "vy": measured.imag,
        "speed": abs(measured),
        "ax": acceleration.real,
        "ay": acceleration.imag,
        "kinetic": abs(measured) ** 2 / 2,
        "raw_kinetic": abs(np.gradient(seen, t)) ** 2 / 2,
        "path_length": np.concatenate([[0], np.cumsum(abs(np.diff(position)))]),
        "potential": potential,
        "total": abs(measured) ** 2 / 2 + potential,
        "sim_x": position.real,
        "sim_y": position.imag,
        "sim_vx": velocity.real,
        "sim_vy": velocity.imag,
        "sim_kinetic": kinetic,
        "sim_potential": potential,
        "sim_lost": (kinetic + potential)[0] - kinetic - potential,
    }
    if centre is not None:
        columns |= {"radius": abs(seen - centre), "sim_radius": abs(position - centre), "pull": abs(acceleration)}
    found = {
        "law": " + ".join(term.kind for term in terms) or "no force",
        "verdict": "good",
        "reasons": (),
        "rms": 0.0057,
        "explained": 1.0,
        "quantities": {},
        "integrators": ("continuous", "average_velocity"),
        "rivals": (),
        "parts": (Part("flight", t[0], t[-1]),),
        "cross_check": None,
    }
    track = Track(name, t, np.column_stack([seen.real, seen.imag]), frame=np.arange(len(t)))
    return track, Body(name, terms=tuple(terms), events=tuple(events), kinematics=Kinematics(**columns), **found | rest)


def result(*pairs, clock=None, unit="m", scene=None):
    tracks, bodies = zip(*pairs, strict=True)
    return Result(Tracks(tracks, unit, "clip.mp4", scene=scene), clock or Clock(60.0, assumed=True), bodies)


def central(strength, exponent, unit, **more):
    centre = {"centre_x": Measured(32.0, 0.003, "m"), "centre_y": Measured(18.0, 0.003, "m")}
    return Term("central", {"strength": Measured(*strength, unit), "exponent": Measured(*exponent), **centre, **more})


def orbit(name="bird"):
    """An ellipse under a spring, over a scene, with a rival, a cross-check and a corrected clock."""
    t, centre = np.arange(180) / 60, 32 + 18j
    offset, velocity = 14 * np.cos(2 * t) + 8j * np.sin(2 * t), -28 * np.sin(2 * t) + 16j * np.cos(2 * t)
    pull = central((4.0012, 0.0031), (1.0, 0.002), "1/s²", field_radius=Measured(16.0, 0.05, "m"))
    track, fit = body(
        name,
        t,
        centre + offset,
        velocity,
        [
            replace(pull, per_tick={"strength": Measured(0.00111144, 8.6e-7, "1/tick²")}),
            Term("friction", {"accel": Measured(0.03, 0.004, "m/s²")}, inside=(0,)),
        ],
        [
            Event(
                "launch", 0.0, {"speed": Measured(16.0, 0.01, "m/s"), "direction": Measured(np.pi / 2, 0.001, "rad")}
            ),
            Event("impact", t[-1]),
        ],
        2 * abs(offset) ** 2,
        centre,
        law="spring in a field + friction",
        quantities={"launch_speed": Measured(16.0, 0.01, "m/s"), "entry_angle": Measured(0.6632, 0.002, "rad")},
        rivals=(Rival("inverse-square pull", 5400.0, 0.9, (central((5300, 200), (-2.0, 0), "m³/s²"),)),),
        cross_check=CrossCheck(0.4, 1.2, 408.0, 167.0, 78.9, 11.5, Measured(3.054, 0.04, "m/s²")),
    )
    picture = np.zeros((360, 640, 3), np.uint8) + np.linspace(20, 90, 360, dtype=np.uint8)[:, None, None]
    track = replace(track, t=t + 0.004 * (np.arange(len(t)) % 3))
    clock = Clock(60.0, False, 0.01, 24, 3, 0.004, "The game ticks at 60 Hz.")
    return result((track, fit), clock=clock, scene=Scene(picture, (0.0, 359.0), 10.0))


def bounce(count=5, rows=400, restitution=0.8):
    """Thrown up at 22 m/s under g = 9.81."""
    speeds = 22 * restitution ** np.arange(count + 1)
    starts = np.concatenate([[0], np.cumsum(2 * speeds / 9.81)])
    t = np.linspace(0, starts[-1], rows, endpoint=False)
    hop = np.searchsorted(starts, t, "right") - 1
    since = t - starts[hop]
    height = speeds[hop] * since - 9.81 / 2 * since**2
    values = {"restitution": Measured(restitution, 0.003), "normal": Measured(np.pi / 2, 0.002, "rad")}
    events = [Event("bounce", start, values) for start in starts[1:-1]]
    velocity, overall = 3 + 1j * (speeds[hop] - 9.81 * since), {"restitution": Measured(restitution, 0.001)}
    return result(body("ball", t, 3 * t + 1j * height, velocity, [GRAVITY], events, 9.81 * height, quantities=overall))


def collision(names=("light", "heavy")):
    """An elastic hit on a resting body ten times heavier, which returns the first at 9/11 of its speed."""
    t, pairs = np.arange(120) / 60, []
    for name, other, place, speeds, ratio in zip(
        names, names[::-1], (0, 1), ((11, -9), (0, 2)), (10, 0.1), strict=True
    ):
        velocity = np.where(t < 1.005, *speeds) + 0j
        values = {
            "restitution": Measured(1.0, 0.004),
            "mass_ratio": Measured(ratio, ratio / 200),
            "normal": Measured(0.0, 0.002, "rad"),
        }
        event = Event("collision", 1.005, values, other)
        pairs.append(body(name, t, place + velocity * (t - 1.005), velocity, events=[event]))
    return result(*pairs)


def lander():
    """A fall, then a burn of twice the weight that lasts beyond the track's end."""
    t = np.arange(150) / 60
    burnt = np.maximum(t - 1, 0)
    height = 30 - 9.81 / 2 * t**2 + 9.81 * burnt**2
    values = {"accel": Measured(19.62, 0.05, "m/s²"), "direction": Measured(0.0, 0.01, "rad")}
    thrust = Term("thrust", values, intervals=((1.0, t[-1]),), aim="heading")
    velocity = 2 + 1j * (19.62 * burnt - 9.81 * t)
    return result(body("lander", t, 2 * t + 1j * height, velocity, [GRAVITY, thrust], potential=9.81 * height))


def taps():
    t = np.arange(180) / 60
    since = t % 0.6
    events = [Event("impulse", 0.6 * n, {"vy": Measured(2.943, 0.01, "m/s")}) for n in range(1, 5)]
    height, found = 2.943 * since - 9.81 / 2 * since**2, {"tap_velocity": Measured(2.943, 0.005, "m/s")}
    velocity = 1 + 1j * (2.943 - 9.81 * since)
    return result(body("bird", t, t + 1j * height, velocity, [GRAVITY], events, 9.81 * height, quantities=found))


def drop():
    """A table with one coordinate and no unit."""
    t = np.arange(12) / 30
    track, fit = body("y", t, -4.905j * t**2, -9.81j * t, [GRAVITY], potential=-9.81 * 4.905 * t**2)
    track.position[:, 0] = np.nan
    return result((track, fit), unit=None, clock=Clock())


def unexplained():
    """A scribble, of which nothing was fitted."""
    t = np.arange(200) / 60
    position, velocity = np.sin(3 * t) + 1j * np.sin(7 * t), 3 * np.cos(3 * t) + 7j * np.cos(7 * t)
    track, fit = body("fly", t, position, velocity, verdict="unexplained", rms=np.nan, explained=0.0)
    blank = {name: np.full(len(t), np.nan) for name in vars(fit.kinematics) if name.startswith("sim_")}
    rows = replace(fit.kinematics, part=np.full(len(t), "unexplained"), **blank)
    fit = replace(fit, kinematics=rows, reasons=("No law fits.",), parts=(Part("unexplained", 0, t[-1]),))
    return result((track, fit), unit="px")


ALL = (orbit, bounce, collision, lander, taps, drop, unexplained)


def runs():
    """The orbit's spring, and a weaker one from the same start."""
    t, found = np.arange(181) / 60, []
    for name, rate in (("stiff", 2.0), ("weak", 1.7)):
        offset = np.column_stack([14 * np.cos(rate * t), 16 / rate * np.sin(rate * t)])
        velocity = np.column_stack([-14 * rate * np.sin(rate * t), 16 * np.cos(rate * t)])
        potential, field = rate**2 / 2 * (offset**2).sum(axis=1), Field((32.0, 18.0), 16.0, 4.0)
        found.append(Run(name, "spring", t, offset + field.centre, velocity, potential, fields=(field,)))
    return found


def changed(found, **changes):
    """The result with other findings for its first object."""
    return replace(found, objects=(replace(found[0], **changes), *found.objects[1:]))


def moved(found, scale=1.0, offset=0.0, delay=0.0):
    """The rows and events of a result with no centre, in another unit and from another origin."""
    tracks, bodies = [], []
    for track, fit in zip(found.tracks, found.objects, strict=True):
        rows = {name: column * scale for name, column in vars(fit.kinematics).items() if name != "part"}
        rows |= {name: rows[name] * scale for name in rows if name.endswith(("kinetic", "potential", "total", "lost"))}
        rows |= {"t": fit.kinematics.t + delay, "sim_x": rows["sim_x"] + offset, "sim_y": rows["sim_y"] + offset}
        events = tuple(replace(event, t=event.t + delay) for event in fit.events)
        tracks.append(replace(track, t=track.t + delay, position=track.position * scale + offset))
        bodies.append(replace(fit, events=events, kinematics=replace(fit.kinematics, **rows)))
    return replace(found, tracks=replace(found.tracks, objects=tuple(tracks)), objects=tuple(bodies))
