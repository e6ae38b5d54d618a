"""Scenes in which a player presses keys."""

import cmath
import math

from tests.studio.engine import Game
from tests.studio.scene import Prop, Term, choose, gravity


def _presses(random, c, start, held, released):
    """The (down, up) times of a key, on ticks. `held` and `released` are ranges of seconds."""
    intervals = []
    while (end := start + random.uniform(*held)) < c.seconds - 0.3:
        intervals.append((round(start * c.tick) / c.tick, round(end * c.tick) / c.tick))
        start = end + random.uniform(*released)
    return intervals


def _is_down(intervals, game):
    now = game.time + 0.5 / game.rate
    return any(down < now < up for down, up in intervals)


def lander(seed=None, **given):
    """A lander that turns and burns along its heading. With `side`, it has engines that push left and right too."""
    c, random = choose(
        seed,
        given,
        gravity=(1.62, 1.3, 2.2),
        thrust=(4.5, 3.8, 5.5),
        side=0.0,
        turn_degrees_per_tick=1.0,
        drift=(3.5, 2, 5),
        seconds=9.0,
        integrator="explicit_euler",
    )
    game = Game(c)
    ship = game.mover("lander", "lander", 1.0, 0j)
    ship.body.angle = math.pi / 2
    burns = _presses(random, c, 1.6, held=(0.7, 1.1), released=(1.1, 1.7))
    turns = _presses(random, c, 0.7, held=(0.25, 0.45), released=(1.4, 2.0))
    nudges = _presses(random, c, 0.5, held=(0.4, 0.7), released=(1.3, 2.1)) if c.side else []
    ship.terms += [gravity(c.gravity), Term("thrust", {"accel": c.thrust}, burns)]
    if c.side:
        ship.terms.append(Term("thrust", {"accel": c.side, "direction": math.pi}, nudges[::2]))
        ship.terms.append(Term("thrust", {"accel": c.side, "direction": 0.0}, nudges[1::2]))

    def fly(ship):
        turning = sum((1, -1, -1, 1)[n % 4] * _is_down([turn], game) for n, turn in enumerate(turns))
        ship.body.angle += turning * math.radians(c.turn_degrees_per_tick) * c.tick / game.rate
        sideways = c.side * (_is_down(nudges[1::2], game) - _is_down(nudges[::2], game))
        return c.thrust * ship.heading * _is_down(burns, game) + sideways - 1j * c.gravity

    ship.launch(c.drift, fly)
    game.play(c.seconds)
    ground = 1j * (min(position.imag for position, _ in ship.history) - 4)
    pad = ship.position.real + ground
    game.props += [Prop("moon", ground, 0), Prop("wall", pad + 0.2j, 6 + 0.4j)]
    return game.scene("lander", "stars", ruler=(pad - 3, pad + 3))


def car(seed=None, **given):
    """A car seen from above. Each tick, speed = speed * `damping` + `throttle` - `brake`, in centimetres per tick."""
    c, random = choose(
        seed,
        given,
        throttle=(1.5, 1.1, 1.9),
        brake=(0.8, 0.6, 1.0),
        damping=(0.98, 0.972, 0.984),
        steer_degrees_per_tick=(2.0, 1.6, 2.6),
        rest=0.4,
        seconds=7.0,
    )
    game = Game(c)
    racer = game.mover("car", "car", 2.2, 0j)
    throttles = _presses(random, c, c.rest, held=(0.9, 1.3), released=(0.8, 1.0))
    brakes = [(up + round(0.4 * c.tick) / c.tick, up + round(0.65 * c.tick) / c.tick) for _, up in throttles]
    brakes = [(down, up) for down, up in brakes if up < c.seconds]
    steers = _presses(random, c, c.rest + 0.9, held=(0.7, 1.1), released=(0.3, 0.6))
    throttle, brake, rate = c.throttle * c.tick**2 / 100, c.brake * c.tick**2 / 100, (1 - c.damping) * c.tick
    racer.terms += [
        Term("thrust", {"accel": throttle}, throttles),
        Term("brake", {"accel": brake}, brakes),
        Term("linear_drag", {"rate": rate, "per_tick": c.damping}),
    ]

    def drive(racer):
        turn = _is_down(steers, game) * math.radians(c.steer_degrees_per_tick) * c.tick / game.rate
        racer.body.angle += turn
        racer.velocity *= cmath.rect(1, turn)
        pedals = throttle * _is_down(throttles, game) - brake * _is_down(brakes, game)
        return pedals * racer.heading - rate * racer.velocity

    racer.push = drive
    game.play(c.seconds)
    game.props.append(Prop("chequers", 4 + 0j, 2 + 10j))
    return game.scene("car", "asphalt", ruler=(4 - 5j, 4 + 5j))


def taps(seed=None, **given):
    """A bird flaps between pipes as the view scrolls. A tap sets its upward speed to `tap`, or `adds` that much."""
    c, random = choose(
        seed, given, gravity=(25.0, 18, 32), tap=(9.0, 8, 11), adds=False, speed=(4.0, 3, 5), seconds=6.0
    )
    game = Game(c)
    bird = game.mover("bird", "flapper", 0.45, 8j)
    bird.terms.append(gravity(c.gravity))
    bird.launch(c.speed, lambda bird: -1j * c.gravity)
    while True:
        floor, earliest = random.uniform(4.5, 6.5), game.time + 0.3
        game.play(c.seconds - game.time, lambda y=floor, t=earliest: bird.position.imag < y and game.time > t)
        if game.time > c.seconds - 0.2:
            break
        before = bird.velocity
        bird.velocity = complex(before.real, c.adds * before.imag + c.tap)
        bird.log("impulse", vx=bird.velocity.real, vy=bird.velocity.imag, dvx=0.0, dvy=(bird.velocity - before).imag)
    game.play(c.seconds - game.time)
    for x in range(7, round(bird.position.real) + 24, 7):
        middle = next((position.imag for position, _ in bird.history if position.real > x), 6.5)
        game.props += [Prop("pipe", complex(x, middle + side * 8.8), 1.6 + 12j) for side in (-1, 1)]
    game.props.append(Prop("ground", 0, 0))
    return game.scene("taps", "hills", ruler=(6.2 + 1j, 7.8 + 1j), scrolls=True)


def platformer(seed=None, **given):
    """A hero runs to and fro and makes full jumps, on a floor at y = 0. Film it with `pixel` and 16 of them a metre."""
    c, random = choose(
        seed,
        given,
        run_accel=(18.0, 14, 26),
        run_decel=(30.0, 22, 40),
        top_speed=(9.0, 7, 11),
        jump_speed=(15.0, 13, 17),
        gravity_rising=(30.0, 27, 36),
        gravity_falling=(54.0, 48, 66),
        max_fall_speed=(14.0, 12, 15),
        seconds=10.0,
    )
    game = Game(c)
    hero = game.mover("hero", "hero", 0.5, 0.5j)
    runs = _presses(random, c, 1.7, held=(1.9, 2.3), released=(0.6, 0.8))
    jumps = [0.4, *(down + random.uniform(0.7, 0.9) for down, _ in runs)]

    def control(hero):
        vx, vy, tick = hero.velocity.real, hero.velocity.imag, 1 / game.rate
        key = sum((1, 1, -1)[n % 3] * _is_down([run], game) for n, run in enumerate(runs))
        wanted, change = key * c.top_speed, (c.run_accel if key else c.run_decel) * tick
        vx += min(max(wanted - vx, -change), change)
        height = hero.position.imag - hero.radius
        if height < 1e-9 and jumps and game.time >= jumps[0]:
            del jumps[0]
            vy = c.jump_speed
            hero.log("jump", speed=vy)
        vy = max(vy - (c.gravity_rising if vy > 0 else c.gravity_falling) * tick, -c.max_fall_speed, -height / tick)
        if height > 1e-9 >= height + vy * tick:
            hero.log("land")
        return (complex(vx, vy) - hero.velocity) / tick

    hero.push = control
    game.play(c.seconds)
    reach = [round(position.real) for position, _ in hero.history]
    left, right = min(reach) - 24, max(reach) + 24
    game.props.append(Prop("turf", (left + right) / 2 - 2j, right - left + 4j))
    for x in range(left, right, 7):
        width = int(random.integers(1, 5))
        game.props.append(Prop("bricks", complex(x + width / 2, random.integers(6, 9) + 0.5), width + 1j))
    return game.scene("platformer", "hills", ruler=(0j, 1 + 0j), scrolls=True)
