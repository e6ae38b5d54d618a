"""Laws that are stated by hand, their variants, and what is said and written about them."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp

import trackfit
from trackfit import UsageError, simulate

G = "gravity(accel=9.81)"
MODEL_CASE = {"model": "central(strength=65,field_radius=25)+friction(accel=3)", "speed": 25, "entry": 38, "rock": 6.5}


def test_the_model_case_agrees_with_scipy():
    def rates(_, state):
        return [state[1], -65 * state[0] / abs(state[0]) - 3 * state[1] / abs(state[1])]

    def hits(_, state):
        return abs(state[0]) - 6.5

    hits.terminal = True
    start = [-25 + 0j, 25 * np.exp(1j * np.radians(90 - 38))]
    truth = solve_ivp(rates, (0, 10), start, events=hits, rtol=1e-11, atol=1e-11)
    simulation = simulate(**MODEL_CASE)
    (run,) = simulation
    assert run.t[-1] == pytest.approx(truth.t[-1], abs=1e-6)
    assert run.position[-1] @ [1, 1j] == pytest.approx(truth.y[0, -1], abs=1e-4)
    assert f"Hits at {truth.t[-1]:.3f} s and {abs(truth.y[1, -1]):.2f} m/s" in str(simulation)


def test_each_mix_of_changes_is_one_run_labelled_as_typed():
    simulation = simulate(model=G, set=["gravity=2,4,2", "direction=0,90deg"], duration=1)
    ends = {run.name: tuple(run.position[-1].round(9)) for run in simulation}
    assert ends == {
        "as stated": (0, -4.905),
        "gravity=2, direction=0": (1, 0),
        "gravity=2, direction=90deg": (0, 1),
        "gravity=4, direction=0": (2, 0),
        "gravity=4, direction=90deg": (0, 2),
    }


def test_integrators_are_compared_with_exact_motion():
    simulation = simulate(model="gravity(accel=2)", integrator="all", tick=1, duration=4)
    falls = {run.name: round(-run.position[-1, 1], 9) for run in simulation}
    assert falls == {"continuous": 16, "average_velocity": 16, "semi_implicit_euler": 20, "explicit_euler": 12}
    assert simulation[0].name == "continuous"


def test_a_new_exponent_keeps_the_pull():
    circle = {"start": (4, 0), "speed": 6, "angle": 90, "duration": 2}
    simulation = simulate(model=trackfit.Central(strength=9), set={"exponent": -2}, **circle)
    np.testing.assert_allclose(np.hypot(*simulation["exponent=-2"].position.T), 4, atol=1e-6)
    assert "pull of 9 at the flight's mean radius, 4" in simulation.notes[0]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"model": G, "floor": 0}, "At rest by 0.000 s, at (0, 0), after a path of 0 m."),
        ({"model": "friction(accel=2)", "speed": 4}, "At rest by 2.000 s, at (4, 0), after a path of 4 m."),
        ({"model": "linear_drag(rate=1000)", "speed": 3}, "At rest by 0.017 s, at (0.003, 0)"),
        ({"model": G, "duration": 2}, "Still moving at 2.000 s, at 19.62 m/s, at (0, −19.62)"),
        ({**MODEL_CASE, "speed": 60}, "; leaves a field once."),
        ({"model": "central(strength=9,exponent=-2)", "start": "1,0"}, "The numbers blow up after 0.367 s"),
    ],
)
def test_how_a_run_ends_in_words(options, said):
    assert said in str(simulate(**options))


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"model": None}, "Give a result folder"),
        ({"model": "gravity"}, "needs a value for accel"),
        ({"model": "gravity(accel=1..2)"}, "not a range"),
        ({"model": "central(strength=1)"}, "start at the centre"),
        ({"model": "central(strength=1,exponent=500)", "start": "1,0"}, "between -20 and 20"),
        ({"model": "central(strength=1)", "start": "1,0", "rock": 2}, "inside its rock"),
        ({"model": "thrust(accel=1,on=2..1)"}, "earlier time first"),
        ({"model": f"{G}+friction(accel=1)", "set": "accel=3"}, "friction.accel or gravity.accel"),
        ({"set": "mass=3"}, "It has: gravity.accel, gravity.direction"),
        ({"set": {"gravity": []}}, "one constant and its values"),
        ({"set": "gravity=1,2,3", "integrator": "all"}, "12 runs"),
        ({"speed": "nan"}, "--speed"),
        ({"speed": -1}, "at least 0"),
        ({"tick": 0}, "--tick must be more than 0"),
        ({"start": "1"}, "X,Y"),
        ({"entry": 38}, "field_radius"),
        ({"restitution": 0.5}, "something to bounce off"),
        ({"tap": "vy=9"}, "its times"),
        ({"turn": "60@1"}, "60@1..1.5"),
        ({"other": "x=0.5"}, "within their reach"),
        ({"velocity": 3}, "no option 'velocity'"),
    ],
)
def test_a_wrong_call_is_explained(options, said):
    with pytest.raises(UsageError, match=said):
        simulate(**{"model": G} | options)


@pytest.mark.parametrize("options", [{"model": "none"}, {"model": "gravity(accel=1e300)"}])
def test_a_run_that_goes_nowhere_can_be_saved(options, tmp_path):
    simulate(**options).save(tmp_path, animation=None)
    assert {path.stem for path in (tmp_path / "plots").iterdir()} == {"trajectory", "ke_vs_time", "ke_vs_radius"}


def test_a_users_own_force_is_simulated_and_fitted(monkeypatch):
    monkeypatch.setattr(trackfit.Force, "known", dict(trackfit.Force.known))

    class Swerve(trackfit.Force):
        parameters = (trackfit.Parameter("rate", time=-1),)

        def acceleration(self, t, position, velocity, rate):
            return 1j * rate * velocity

    simulation = simulate(model="swerve(rate=2)", speed=6, duration=2)
    np.testing.assert_allclose(abs(simulation[0].position @ [1, 1j] - 3j), 3, atol=1e-6)
    result = trackfit.fit(simulation.tracks, Swerve(), integrator="continuous")
    assert result[0].terms[0].parameters["rate"].value == pytest.approx(2, rel=1e-4)
    assert simulate(result).misses() == [pytest.approx(0, abs=1e-4)]
