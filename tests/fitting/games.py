"""Small game loops and exact motions with drawn constants. Each takes a random generator and gives a `Play`."""

import math
from dataclasses import dataclass, field

import numpy as np

from tests.fitting.paths import integrated, tracks_of

TICK = 1 / 60


@dataclass(frozen=True, eq=False)
class Play:
    """Where each object is on every tick, and the truth about the first."""

    z: np.ndarray
    kinds: tuple | None
    """Its terms, or None where the way of splitting it into terms is free."""
    truth: dict
    """Values under "term.parameter" or under the name of a quantity."""
    others: tuple = ()
    events: dict = field(default_factory=dict)
    """The times of each kind."""

    def tracks(self, noise=0.002, every=2):
        return tracks_of(
            TICK * np.arange(len(self.z))[::every], self.z[::every], noise, others=[z[::every] for z in self.others]
        )


def exact(acceleration, z, v, seconds):
    return integrated(acceleration, z, v, seconds, 1 / TICK)[1]


def stepped(velocity_after, z, v, seconds):
    """A game's loop: change the velocity, then move."""
    path = []
    for tick in range(round(seconds / TICK)):
        path.append(z)
        v = velocity_after(tick, z, v)
        z += v * TICK
    return np.array(path, complex)


def presses(random, keys, held=(0.8, 1.2), released=(0.6, 0.9)):
    """On each tick, the key that is down, or zero. The keys are pressed in turn."""
    spans = [(key, random.uniform(*span)) for down in keys for key, span in ((down, held), (0, released))]
    return [key for key, seconds in spans for _ in range(round(seconds / TICK))]


def taps(random, ways=(1,), seconds=9, pause=0.7):
    """The same as a player has it: most presses last a tenth of a second or two, and a few much longer."""
    keys = [0] * 30
    for press in range(99):
        held = 0.6 if press % 4 == 1 else random.uniform(0.07, 0.25)
        keys += [ways[press % len(ways)]] * round(held / TICK) + [0] * round(pause * random.uniform(0.5, 1.5) / TICK)
    return keys[: round(seconds / TICK)]


def approach(value, wanted, most):
    return value + min(max(wanted - value, -most), most)


def platformer(random, air_jumps=0, cut=False):
    accel, decel, top = random.uniform(14, 22), random.uniform(26, 36), random.uniform(6, 9)
    rising, falling, speed = random.uniform(26, 34), random.uniform(46, 60), random.uniform(13, 16)
    keys, presses_at, jumps, lands = presses(random, [1, -1, 1, -1], (1.2, 1.6)), 25 + 125 * np.arange(4), [], []
    presses_at = [*presses_at, *(presses_at[1::2] + 30)[: 2 * air_jumps]]

    def control(tick, z, v):
        vx = approach(v.real, keys[tick] * top, (accel if keys[tick] else decel) * TICK)
        vy = v.imag
        if tick in presses_at:
            vy = speed + rising * TICK / 2
            jumps.append(tick * TICK)
        elif cut and tick == presses_at[2] + 8:
            vy *= 0.4
        vy = max(vy - (rising if vy > 0 else falling) * TICK, -z.imag / TICK)
        if z.imag > 1e-9 >= z.imag + vy * TICK:
            lands.append(tick * TICK)
        return complex(vx, vy)

    z = stepped(control, 0j, 0j, len(keys) * TICK)
    truth = {"gravity_rising": rising, "gravity_falling": falling, "jump_speed": speed}
    truth |= {"jump_height": speed**2 / 2 / rising, "top_speed": top, "run_accel": accel, "run_decel": decel}
    return Play(z, None, truth, events={"jump": jumps, "land": lands})


def held_jumper(random):
    """A jump keeps its speed for a while, most of a fall is at the cap, and a key sets the speed at once."""
    gravity, speed, cap, top = (random.uniform(*span) for span in ((50, 65), (10, 13), (7, 9), (4, 5)))
    keys, hold = presses(random, [1, -1, 1, 1], (1.2, 1.6)), int(random.integers(10, 15))

    def control(tick, z, v):
        vy = speed if 25 <= tick % 110 < 25 + hold else max(v.imag - gravity * TICK, -cap, -z.imag / TICK)
        return complex(keys[tick] * top, vy)

    z = stepped(control, 0j, 0j, len(keys) * TICK)
    truth = {"gravity_rising": gravity, "gravity_falling": gravity, "max_fall_speed": cap, "top_speed": top}
    return Play(z, None, truth | {"jump_height": z.imag.max()})


def jetpack(random):
    """A key gives a steady climb. Once it is let go, the fall soon reaches its cap."""
    gravity, climb, cap = random.uniform(50, 65), random.uniform(3.5, 4.5), random.uniform(7, 9)
    keys = presses(random, [1] * 6, (0.5, 0.9), (0.4, 0.55))
    z = stepped(
        lambda tick, z, v: 2 + 1j * (climb if keys[tick] else max(v.imag - gravity * TICK, -cap)),
        0j,
        0j,
        len(keys) * TICK,
    )
    return Play(z, ("gravity", "jump_hold", "speed_limit"), {"gravity.accel": gravity, "max_fall_speed": cap})


def hopper(random):
    """It bounces for ever to one height, and is steered in the air."""
    gravity, speed, top = random.uniform(26, 34), random.uniform(12, 14), random.uniform(4, 5)
    keys = presses(random, [1, -1, -1, 1, 1, -1], (0.5, 0.7), (0.4, 0.6))

    def control(tick, z, v):
        return complex(keys[tick] * top, speed if z.imag < 0 else v.imag - gravity * TICK)

    return Play(stepped(control, 1j, 0j, len(keys) * TICK), ("gravity",), {"gravity.accel": gravity, "top_speed": top})


def walker(random):
    """Seen from above, with four keys."""
    accel, decel, top = random.uniform(10, 14), random.uniform(7, 9), random.uniform(4, 5)
    keys = presses(random, [1, 1j, -1, -1j], released=(0.8, 1.0))

    def control(tick, z, v):
        axes = ((v.real, keys[tick].real), (v.imag, keys[tick].imag))
        return complex(*(approach(own, key * top, (accel if key else decel) * TICK) for own, key in axes))

    z = stepped(control, 0j, 0j, len(keys) * TICK)
    return Play(z, ("keys", "speed_limit"), {"run_accel": accel, "run_decel": decel, "top_speed": top})


def tapped_walker(random):
    """Seen from above, with keys on both axes at once against a strong drag."""
    accel, rate = random.uniform(20, 30), random.uniform(2, 4)
    keys = np.array(taps(random, (1, 1, -1), pause=1)) + 1j * np.array(taps(random, (-1, 1, 1, 1, -1), pause=0.8))
    z = stepped(lambda tick, z, v: v + (accel * keys[tick] - rate * v) * TICK, 0j, 0j, len(keys) * TICK)
    return Play(z, ("keys", "linear_drag"), {"keys.accel": accel, "linear_drag.rate": rate})


def tapped_jet(random, side=0.0):
    gravity, main, sides = random.uniform(3, 5), taps(random), taps(random, (1, -1, -1, 1), pause=1.1)
    push = gravity * random.uniform(3.2, 3.8)

    def control(tick, z, v):
        return v + (push * (1j * main[tick] + side * sides[tick]) - 1j * gravity) * TICK

    z = stepped(control, 0j, 1 + 0j, len(main) * TICK)
    terms = ("gravity", "thrust") + ("thrust",) * bool(side)
    return Play(z, terms, {"gravity.accel": gravity, "thrust_to_weight": push / gravity})


def lander_with_side_engines(random):
    return tapped_jet(random, side=random.uniform(0.4, 0.7))


def flapper(random):
    gravity, flap, cap = random.uniform(24, 32), random.uniform(8, 10), random.uniform(7, 9)
    flaps = np.cumsum(random.integers(45, 65, 5))

    def control(tick, z, v):
        return complex(v.real, flap if tick in flaps else max(v.imag - gravity * TICK, -cap))

    z = stepped(control, 0j, 3 + 0j, flaps[-1] * TICK + 0.8)
    truth = {"gravity.accel": gravity, "max_fall_speed": cap}
    return Play(z, ("gravity", "speed_limit"), truth, events={"impulse": flaps * TICK})


def capped_throw(random):
    gravity, cap = random.uniform(8, 12), random.uniform(12, 14)

    def control(tick, z, v):
        v -= 1j * gravity * TICK
        return v * min(1, cap / abs(v))

    truth = {"gravity.accel": gravity, "speed_limit.speed": cap}
    return Play(stepped(control, 0j, 8 + 7j, 3.5), ("gravity", "speed_limit"), truth)


def wrapper(random):
    width, height, t = random.uniform(14, 18), random.uniform(9, 12), TICK * np.arange(400)
    z = (2 + random.uniform(5, 7) * t) % width + 1j * ((1 + random.uniform(2.5, 3.2) * t) % height)
    return Play(z, (), {"wrap_width": width, "wrap_height": height}, events={"wrap": t[1:][abs(np.diff(z)) > 1]})


def windy_shot(random):
    down, side = random.uniform(8, 12), random.uniform(1.5, 3)
    z = exact(lambda t, z, v: side - 1j * down, 0, -8 + 16j, 3)
    return Play(z, ("gravity",), {"gravity_downward": down, "gravity_sideways": side})


def artillery(random):
    """Three shots, of which the last has a wind of its own."""
    gravity, wind = random.uniform(8, 12), random.uniform(1, 2)
    shots = [(6 + 12j, 0), (8 + 10j, 0), (7 + 13j, wind)]
    z = np.concatenate([exact(lambda t, z, v, side=side: side - 1j * gravity, 0, v, 2) for v, side in shots])
    return Play(z, ("gravity", "gust"), {"gravity.accel": gravity, "gust.accel": wind})


def sideways_drag(random):
    gravity, rate = random.uniform(8, 12), random.uniform(0.5, 0.9)
    z = exact(lambda t, z, v: -rate * v.real - 1j * gravity, 0, 14 + 15j, 3)
    return Play(z, ("gravity", "linear_drag"), {"gravity.accel": gravity, "linear_drag.rate": rate})


def shuttlecock(random):
    gravity, terminal = random.uniform(8, 12), random.uniform(6, 9)
    z = exact(lambda t, z, v: -gravity * (1j + abs(v) * v / terminal**2), 0, 12 + 14j, 3)
    return Play(z, ("gravity", "quadratic_drag"), {"gravity.accel": gravity, "terminal_speed": terminal})


def spinning_ball(random):
    gravity, rate = random.uniform(8, 12), random.choice([-1, 1]) * random.uniform(0.25, 0.5)
    z = exact(lambda t, z, v: 1j * (rate * v - gravity), 0, 14 + 13j, 3)
    return Play(z, ("gravity", "magnus"), {"gravity.accel": gravity, "magnus.rate": rate})


def swing(gravity, length, angle, spin, seconds, damping=0.0):
    """A pendulum's angle from straight down."""
    return exact(lambda t, a, w: -gravity / length * np.sin(a) - damping * w, angle, spin, seconds).real


def pendulum(random):
    gravity, length, damping = random.uniform(8, 12), random.uniform(1.5, 3), random.uniform(0.1, 0.25)
    z = 1 + 4j - 1j * length * np.exp(1j * swing(gravity, length, random.uniform(0.7, 2.2), 0, 7, damping))
    truth = {"gravity.accel": gravity, "rope.length": length, "rope.pivot_y": 4, "linear_drag.rate": damping}
    return Play(z, ("gravity", "linear_drag", "rope"), truth)


def rope_swinger(random):
    """It flies, catches a rope that is square to its path, swings, and lets go."""
    gravity, length, angle, spin = random.uniform(9, 12), random.uniform(4, 6), -0.9, random.uniform(1.2, 1.5)
    angles = swing(gravity, length, angle, spin, 3)
    angles = angles[: np.argmax(angles > 0.7) + 1]
    held, t = -1j * length * np.exp(1j * angles), TICK * np.arange(1, 61)
    last_spin = math.sqrt(spin**2 + 2 * gravity / length * (math.cos(angles[-1]) - math.cos(angle)))
    before = held[0] - 1j * spin * held[0] * t - 0.5j * gravity * t**2
    after = held[-1] + 1j * last_spin * held[-1] * t - 0.5j * gravity * t**2
    z = np.concatenate([before[::-1], held, after])
    return Play(
        z,
        ("gravity", "rope"),
        {"gravity.accel": gravity, "rope.length": length},
        events={"held": [1, 1 + (len(held) - 1) * TICK]},
    )


def bobbing_weight(random):
    stiffness, rate = random.uniform(8, 25), random.uniform(0.2, 0.4)
    z = exact(lambda t, z, v: stiffness * (2 + 3j - z) - rate * v, 2 + 4.5j, 0, 7)
    period = math.tau / math.sqrt(stiffness - rate**2 / 4)
    return Play(
        z, ("linear_drag", "spring"), {"spring.stiffness": stiffness, "linear_drag.rate": rate, "period": period}
    )


def swinging_spring(random):
    gravity, stiffness, rest = random.uniform(8, 12), random.uniform(12, 20), random.uniform(1.8, 2.5)
    z = exact(lambda t, z, v: -stiffness * (z - rest * z / abs(z)) - 1j * gravity, 2 - 2.6j, 0, 7)
    return Play(
        z, ("gravity", "spring"), {"gravity.accel": gravity, "spring.stiffness": stiffness, "spring.rest_length": rest}
    )


def ramp(random):
    """It slides up a rough slope and flies off the end."""
    gravity, slope, friction = random.uniform(9, 11), random.uniform(0.35, 0.6), random.uniform(0.15, 0.3)
    slowing, t = gravity * (math.sin(slope) + friction * math.cos(slope)), TICK * np.arange(170)
    on, off = np.minimum(t, 1.3), np.maximum(t - 1.3, 0)
    z = np.exp(1j * slope) * (16 * on - slowing * on**2 / 2 + (16 - 1.3 * slowing) * off) - 0.5j * gravity * off**2
    truth = {"gravity.accel": gravity, "surface.slope": slope, "surface.friction_coefficient": friction}
    return Play(z, ("gravity", "surface"), truth)


def slide(random):
    """It slides up a rough slope and down again."""
    gravity, slope, friction = random.uniform(9, 11), random.uniform(0.45, 0.6), random.uniform(0.15, 0.25)
    up, down = (gravity * (math.sin(slope) + sign * friction * math.cos(slope)) for sign in (1, -1))
    t = TICK * np.arange(200) - 1.4
    z = -np.exp(1j * slope) * np.where(t < 0, up, down) * t**2 / 2
    truth = {"gravity.accel": gravity, "surface.slope": slope, "surface.friction_coefficient": friction}
    return Play(z, ("gravity", "surface"), truth)


def binary(random):
    total, ratio = random.uniform(250, 350), random.uniform(1.5, 3)
    apart = exact(lambda t, z, v: -total * z / abs(z) ** 3, 6, 0.8j * math.sqrt(total / 6), 5)
    drift, share = (0.3 + 0.1j) * TICK * np.arange(len(apart)), ratio / (1 + ratio)
    truth = {"attraction.strength": total * share, "attraction.exponent": -2, "attraction.mass_ratio": ratio}
    return Play(drift + share * apart, ("attraction",), truth, (drift - (1 - share) * apart,))


def softened_orbit(random):
    strength, softening = random.uniform(350, 450), random.uniform(2, 3)
    z = exact(lambda t, z, v: -strength * z / (abs(z) ** 2 + softening**2) ** 1.5, 8, 3.5j, 7)
    return Play(z, ("central",), {"central.strength": strength, "central.exponent": -2, "central.softening": softening})


def straight_car(random):
    accel, rate = random.uniform(8, 12), random.uniform(0.6, 1)
    keys, heading = presses(random, [1, 1, 1]), np.exp(1j * random.uniform(0.3, 1.2))
    z = stepped(lambda tick, z, v: v + (accel * keys[tick] * heading - rate * v) * TICK, 0j, 0j, len(keys) * TICK)
    return Play(z, ("linear_drag", "thrust"), {"thrust.accel": accel, "linear_drag.rate": rate})


def attempts(random):
    gravity, t = random.uniform(8, 12), TICK * np.arange(100)
    shots = [
        random.uniform(10, 14) * np.exp(1j * random.uniform(0.6, 1.2)) * t - 0.5j * gravity * t**2 for _ in range(3)
    ]
    return Play(
        np.concatenate(shots), ("gravity",), {"gravity.accel": gravity}, events={"respawn": [100 * TICK, 200 * TICK]}
    )


GAMES = {
    game.__name__: game
    for game in (
        platformer,
        held_jumper,
        jetpack,
        hopper,
        walker,
        tapped_walker,
        tapped_jet,
        lander_with_side_engines,
        flapper,
        capped_throw,
        wrapper,
        windy_shot,
        artillery,
        sideways_drag,
        shuttlecock,
        spinning_ball,
        pendulum,
        rope_swinger,
        bobbing_weight,
        swinging_spring,
        ramp,
        slide,
        binary,
        softened_orbit,
        straight_car,
        attempts,
    )
}


def reported(body):
    """A fit's numbers, under the names of `Play.truth`."""
    numbers = {f"{term.kind}.{name}": number for term in body.terms for name, number in term.parameters.items()}
    return numbers | dict(body.quantities)
