"""Digits, sentences and the terminal summary."""

import math
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.reporting import made_up
from trackfit.physics.digits import percent, show, with_error
from trackfit.physics.measured import Measured
from trackfit.physics.records import FittedTerm as Term
from trackfit.reporting import summary


@pytest.mark.parametrize(
    ("value", "error", "text"),
    [
        (65.0234, 0.031, "65.02 ± 0.03"),
        (65.0234, 0.12, "65.02 ± 0.12"),
        (65.0234, 0.098, "65.02 ± 0.10"),
        (5312.0, 230.0, "5300 ± 200"),
        (-0.0004, 0.02, "0.00 ± 0.02"),
        (-2.004, 0.03, "−2.00 ± 0.03"),
        (3.2514e7, 2.1e4, "(3.251 ± 0.002)×10⁷"),
        (0.0, 5e-5, "0.00000 ± 0.00005"),
        (9.81, 0.0, "9.81"),
        (9.81, math.inf, "9.8 ± unknown"),
        (math.nan, 1.0, "unknown"),
    ],
)
def test_digits_match_the_error(value, error, text):
    assert with_error(value, error) == text


@settings(derandomize=True, database=None, deadline=None)
@given(st.floats(-9e4, 9e4), st.floats(1e-3, 1e3))
def test_rounding_loses_little_of_a_value_or_its_error(value, error):
    shown, shown_error = map(float, with_error(value, error).replace("−", "-").split(" ± "))
    assert abs(shown - value) <= 0.26 * error
    assert shown_error == pytest.approx(error, rel=0.26)


def test_angles_are_in_degrees_and_only_metres_give_newtons():
    assert show(Measured(math.pi / 4, 0.005, "rad")) == "45.0 ± 0.3°"
    assert show(Measured(65.0, 0.3, "m/s²"), per_mass=True) == "65.0 ± 0.3 N/kg"
    assert show(Measured(65.0, 0.3, "px/s²"), per_mass=True) == "65.0 ± 0.3 px/s²"


def test_nearly_all_is_not_called_all():
    assert (percent(0.999), percent(1.0)) == ("99%", "100%")


def constant_pull(exponent_error=0.002, fixed=(), **changes):
    pull = made_up.central((65.01, 0.3), (0.0, exponent_error), "m/s²", field_radius=Measured(25.0, 0.2, "m"))
    return summary(made_up.changed(made_up.orbit(), terms=(replace(pull, fixed=fixed),), **changes))


def test_a_constant_pull_in_words():
    assert (
        "The pull has a constant size of 65.0 ± 0.3 N/kg inside 25.0 ± 0.2 m. It is not inverse-square."
        in constant_pull()
    )


@pytest.mark.parametrize("weakness", [{"exponent_error": 0.9}, {"fixed": ("exponent",)}, {"verdict": "doubtful"}])
def test_inverse_square_is_ruled_out_only_by_evidence(weakness):
    assert "not inverse-square" not in constant_pull(**weakness)


def test_an_unexplained_track_is_given_no_constants():
    text = constant_pull(verdict="unexplained", reasons=("It zigzags.",))
    assert "65.0" not in text
    assert "No known law" in text and "It zigzags." in text


def test_a_force_of_the_users_own_is_described():
    lift = Term("magnus_lift", {"spin": Measured(0.31, 0.02, "1/s")})
    assert "Magnus lift has spin = 0.31 ± 0.02 s⁻¹." in summary(made_up.changed(made_up.drop(), terms=(lift,)))


def test_only_a_launch_is_called_one():
    assert "launched at 16" in summary(made_up.orbit())
    assert "aunch" not in summary(made_up.changed(made_up.orbit(), events=()))


def test_a_body_at_rest_is_given_no_law():
    still = made_up.changed(made_up.drop(), law="at rest", verdict="doubtful", explained=0.0, terms=())
    assert summary(still).splitlines()[:2] == ["y: At rest", "  Verdict: doubtful."]


def test_pixels_are_said():
    assert "Lengths are in pixels" in summary(made_up.unexplained())


def test_a_name_cannot_drive_the_terminal_or_forge_a_line():
    text = summary(made_up.collision(("a\x1b[2J", "b\nVerdict: good")))
    assert "\x1b" not in text
    assert not any(line.startswith("Verdict") for line in text.splitlines())


@pytest.mark.parametrize(
    ("make", "words"),
    [(made_up.collision, "light: No force, with a collision"), (made_up.bounce, "Gravity, with 5 bounces")],
)
def test_the_headline_names_the_hits(make, words):
    assert summary(make()).splitlines()[0].endswith(words)


def test_a_tracked_angle_does_not_say_where_the_front_is():
    values = {"accel": Measured(4.5, 0.1, "m/s²"), "direction": Measured(math.pi / 2, 0.001, "rad")}
    text = summary(made_up.changed(made_up.drop(), terms=(Term("thrust", values, aim="heading"),)))
    assert "in a direction that turns with the body" in text and "left" not in text


def test_the_cross_check_is_quoted_only_beside_a_friction():
    friction = Term("friction", {"accel": Measured(3.0, 0.1, "m/s²")})
    found = {"work_energy_friction": Measured(3.05, 0.04, "m/s²")}
    assert "Work and energy" in summary(made_up.changed(made_up.orbit(), terms=(friction,), quantities=found))
    assert "Work and energy" not in constant_pull(quantities=found)


def test_a_push_has_a_positive_size():
    push = made_up.central((-5.5, 0.2), (0.0, 0.01), "m/s²")
    assert "The push has a constant size of 5.5 ± 0.2" in summary(made_up.changed(made_up.orbit(), terms=(push,)))


def test_the_failure_of_a_given_law_says_nothing_of_the_others():
    text = summary(replace(made_up.unexplained(), settings={"model": "gravity"}))
    assert "The given law does not explain" in text and "No known law" not in text.splitlines()[0]
