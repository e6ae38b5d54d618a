"""The game loop, against closed forms and pymunk."""

import numpy as np
import pymunk
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trackfit import UsageError, simulate
from trackfit.physics import loop

G = "gravity(accel=9.81)"
TICKED = ("explicit_euler", "semi_implicit_euler", "average_velocity")
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=20)


def times_of(run, kind):
    return [event.t for event in run.events if event.kind == kind]


def complex_of(pairs):
    return pairs @ [1, 1j]


@pytest.mark.parametrize(
    ("integrator", "falls"),
    [
        ("semi_implicit_euler", [2 * n for n in (1, 3, 6, 10)]),
        ("explicit_euler", [2 * n for n in (0, 1, 3, 6)]),
        ("average_velocity", [1, 4, 9, 16]),
        ("continuous", [1, 4, 9, 16]),
    ],
)
def test_a_fall_from_rest_goes_by_triangular_numbers_or_squares(integrator, falls):
    (run,) = simulate(model="gravity(accel=2)", integrator=integrator, tick=1, duration=4)
    np.testing.assert_allclose(-run.position[1:, 1], falls, atol=1e-12)


@pytest.mark.parametrize("tick", [1, 60])
def test_a_ball_thrown_up_lands_between_ticks(tick):
    (run,) = simulate(model=G, speed=22, angle=90, floor=0, tick=tick)
    assert times_of(run, "impact") == [run.t[-1]] == [pytest.approx(4.48521916, abs=5e-9)]


def test_bounces_shorten_by_the_restitution_and_end():
    (run,) = simulate(model=G, speed=22, angle=90, floor=0, restitution=0.5, duration=20)
    hop = 2 * 22 / 9.81
    np.testing.assert_allclose(times_of(run, "bounce")[:6], hop * np.cumsum(0.5 ** np.arange(6)), atol=1e-7)
    assert run.t[-1] == pytest.approx(2 * hop, abs=0.03) and not run.velocity[-1].any()


@pytest.mark.parametrize("integrator", ["continuous", *TICKED])
def test_a_hit_on_a_body_ten_times_heavier_returns_nine_elevenths(integrator):
    light, heavy = simulate(model="none", speed=1, other="x=2.51,mass=10", integrator=integrator, duration=2)
    np.testing.assert_allclose([light.velocity[-1], heavy.velocity[-1]], [[-9 / 11, 0], [2 / 11, 0]], atol=1e-12)
    assert times_of(light, "collision") == [pytest.approx(1.51)]


@seeded
@given(st.floats(0.1, 10), st.floats(0, 1), st.floats(-0.9, 0.9))
def test_a_glancing_collision_agrees_with_pymunk(mass, restitution, offset):
    runs = simulate(model="none", speed=1, other={"x": 1.1, "y": offset, "mass": mass}, restitution=restitution, tick=1)
    space, bodies = pymunk.Space(), [pymunk.Body(each, float("inf")) for each in (1, mass)]
    bodies[0].velocity, bodies[1].position = (1, 0), (1.1, offset)
    for body, elasticity in zip(bodies, (1, restitution), strict=True):
        disc = pymunk.Circle(body, 0.5)
        disc.elasticity = elasticity
        space.add(body, disc)
    for _ in range(2000):
        space.step(5e-4)
    np.testing.assert_allclose([run.velocity[-1] for run in runs], [body.velocity for body in bodies], atol=3e-3)


@seeded
@given(st.floats(1, 50), st.floats(0, 360), st.floats(0.5, 1), st.sampled_from([30, 50, 60]))
def test_explicit_euler_with_damping_agrees_with_pymunk(speed, angle, kept_a_tick, tick):
    model = f"{G}+linear_drag(rate={(1 - kept_a_tick) * tick})"
    (run,) = simulate(model=model, speed=speed, angle=angle, integrator="explicit_euler", tick=tick, duration=1)
    space, body = pymunk.Space(), pymunk.Body(1, 1)
    space.gravity, space.damping, body.velocity = (0, -9.81), kept_a_tick**tick, tuple(run.velocity[0])
    space.add(body)
    for _ in range(tick):
        space.step(1 / tick)
    np.testing.assert_allclose(run.position[-1], body.position, atol=1e-9)


@seeded
@given(st.floats(0.5, 1.25))
def test_an_orbit_closes_after_keplers_period(speed):
    period = 2 * np.pi * (2 - speed**2) ** -1.5
    (run,) = simulate(
        model="central(strength=1,exponent=-2)", start="1,0", speed=speed, angle=90, duration=period, tick=5
    )
    np.testing.assert_allclose(run.position[-1], [1, 0], atol=1e-5)


@seeded
@given(st.floats(0.1, 100), st.floats(0, 360), st.floats(0, 1), st.sampled_from(["continuous", *TICKED]))
def test_nothing_gets_out_of_a_box(speed, angle, restitution, integrator):
    box = {"floor": (-1, 1), "wall": (-1, 1), "restitution": restitution}
    (run,) = simulate(model=G, speed=speed, angle=angle, integrator=integrator, duration=1, **box)
    assert abs(run.position).max() <= 1 + 1e-6


def test_a_fast_body_does_not_jump_over_a_rock():
    (run,) = simulate(model="central(strength=0.001)", start="-100.5,0", speed=6000, rock=1)
    assert times_of(run, "impact") == [pytest.approx(99.5 / 6000)]


@pytest.mark.parametrize("integrator", ["continuous", *TICKED])
def test_friction_stops_a_body_and_does_not_turn_it_back(integrator):
    (run,) = simulate(model="friction(accel=2)", speed=4.01, integrator=integrator)
    assert times_of(run, "stop") == [pytest.approx(2.005)] and (np.diff(run.position[:, 0]) >= 0).all()
    assert run.position[-1, 0] == pytest.approx(4.01**2 / 4, abs=1e-9 if integrator == "continuous" else 0.04)


def test_a_body_that_lies_on_the_floor_stays_there():
    (run,) = simulate(model=G, floor=0)
    assert not run.position.any() and not run.velocity.any()


def test_a_field_has_an_edge_and_a_boost():
    model = "central(strength=1e-9,field_radius=5,speed_factor=2)+friction(accel=3)"
    (run,) = simulate(model=model, start="-9,3", speed=10, duration=2)
    leaving = np.sqrt(20**2 - 2 * 3 * 8)
    assert times_of(run, "enter_field") == [pytest.approx(0.5)]
    assert times_of(run, "leave_field") == [pytest.approx(0.5 + (20 - leaving) / 3)]
    assert run.velocity[-1, 0] == pytest.approx(leaving)


def test_the_classic_lander():
    """Each tick: move, turn by a degree while the key is held, add thrust along the heading, subtract gravity."""
    position, velocity, heading = 0j, 0j, 90
    for tick in range(180):
        position += velocity / 60
        heading += 30 <= tick < 60
        velocity += (4.5 * np.exp(1j * np.radians(heading)) * (45 <= tick < 120) - 1.62j) / 60
    model = "gravity(accel=1.62)+thrust(accel=4.5,on=0.75..2)"
    (run,) = simulate(model=model, turn="60@0.5..1", integrator="explicit_euler", duration=3)
    assert complex_of(run.position[-1]) == pytest.approx(position, abs=1e-9)


def test_the_classic_car():
    position, speed, heading = 0j, 0.0, 0
    for tick in range(150):
        heading += 2 * (20 <= tick < 80)
        speed = speed * 0.98 + 1.5 * (tick < 100) - 0.8 * (120 <= tick < 140)
        position += speed * np.exp(1j * np.radians(heading))
    model = "thrust(accel=1.5,on=0..100)+brake(accel=0.8,on=120..140)+linear_drag(rate=0.02)"
    (run,) = simulate(model=model, steer="2@20..80", integrator="semi_implicit_euler", tick=1, duration=150)
    assert complex_of(run.position[-1]) == pytest.approx(position, rel=1e-9)


def test_a_steered_body_goes_round_a_circle():
    (run,) = simulate(model="none", speed=np.pi, steer="180@0..2", duration=2)
    np.testing.assert_allclose(abs(complex_of(run.position) - 1j), 1, atol=1e-6)


@pytest.mark.parametrize(("tap", "after"), [("vy=9@0.51", 9), ("dvy=9@0.51", 9 - 25 * 0.51)])
def test_a_tap_sets_the_velocity_or_adds_to_it(tap, after):
    (run,) = simulate(model="gravity(accel=25)", speed=4, tap=tap, duration=1)
    np.testing.assert_allclose(run.velocity[-1], [4, after - 25 * 0.49])


@pytest.mark.parametrize(
    "options",
    [{"model": "central(strength=9,exponent=-2)"}, {"model": "linear_drag(rate=1e3)", "integrator": TICKED[0]}],
)
def test_numbers_that_blow_up_end_the_run(options):
    (run,) = simulate(start="1,0", speed=0.1, **options)
    assert run.events[-1].kind == "diverge" and np.isfinite(run.position).all()


def test_too_many_ticks_are_refused():
    with pytest.raises(UsageError, match="60,000,000 steps, and the limit is 200,000"):
        simulate(model=G, duration=1e6)


def test_too_many_hits_are_refused(monkeypatch):
    monkeypatch.setattr(loop, "MOST_STEPS", 2000)
    with pytest.raises(UsageError, match="2,000 steps between ticks"):
        simulate(model="none", speed=1e6, wall=(-1, 1), restitution=1)
