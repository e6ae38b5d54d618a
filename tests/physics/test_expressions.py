"""Model expressions."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trackfit import Central, Friction, UsageError
from trackfit.physics.expression import as_model

seeded = settings(derandomize=True, database=None, deadline=None)


def test_values_ranges_times_and_degrees():
    pull, engine = as_model(
        " Central(exponent=−2, strength=1e+3..) + thrust(direction=90deg,on=1..2,on=3..4)"
    ).components
    assert (pull.fixed, pull.bounds["strength"]) == ({"exponent": -2}, (1000, math.inf))
    assert (engine.fixed, engine.on) == ({"direction": math.pi / 2}, [(1, 2), (3, 4)])


def test_forces_add_up_to_their_expression():
    assert repr(Central(exponent=0) + Friction(accel=(0, 5))) == "central(exponent=0)+friction(accel=0..5)"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("gravty", "Did you mean gravity. Known terms: .*linear_drag.*none"),
        ("gravity(g=3)", "no parameter 'g'. It has: accel, direction"),
        ("gravity(9.81)", "name=value"),
        ("gravity(accel=3*3)", "not a number"),
        ("gravity(accel=inf)", "finite"),
        ("gravity(accel=5..1)", "low to high"),
        ("gravity+", "cannot be read"),
        ("", "cannot be read"),
    ],
)
def test_a_mistake_is_named(text, said):
    with pytest.raises(UsageError, match=said):
        as_model(text)


@pytest.mark.parametrize("text", ["open('made','w')", "gravity(accel=open('made','w').write('1'))"])
def test_it_is_never_evaluated(text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError):
        as_model(text)
    assert not list(tmp_path.iterdir())


@seeded
@given(
    st.lists(st.sampled_from(["gravity", "thrust", "accel", "on", "aim", "inside", *"()+=,.-1 ", ".."])).map("".join)
)
def test_any_text_is_a_model_or_is_refused(text):
    try:
        model = as_model(text)
    except UsageError as error:
        assert str(error).endswith(".")
    else:
        assert repr(as_model(repr(model))) == repr(model)


@seeded
@given(st.floats(-1e30, 1e30, allow_subnormal=False))
def test_a_number_survives_being_written(value):
    assert as_model(repr(Friction(accel=value))).components[0].fixed["accel"] == pytest.approx(value, rel=1e-11)


@pytest.mark.parametrize(
    "formula",
    [
        "open('made','w')",
        "x.real",
        "[x][0]",
        "(lambda: 1)()",
        "x if y else 1",
        "x<y",
        "'text'",
        "1j",
        "x%2",
        "sin",
        "sin(x,y)",
        "k k",
        "1e999",
    ],
)
def test_a_formula_is_only_arithmetic(formula, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError, match="formula"):
        as_model(f"formula(ax={formula})")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("formula", "limit"), [("+".join("x" * 151), 300), ("+".join("abcdefghi"), 8)], ids=["characters", "constants"]
)
def test_a_formula_has_a_stated_limit(formula, limit):
    with pytest.raises(UsageError, match=f"the limit is {limit}"):
        as_model(f"formula(ax={formula})")
    assert as_model(f"formula(ax={formula[:-2]})").components


def test_a_formula_knows_the_state_by_name():
    (formula,) = as_model("formula(ax=-k*x^2 + t*vy − r, ay=sqrt(speed)*cos(pi) + y/vx)").components
    assert formula.acceleration(2, 3 + 4j, 5 + 12j, k=2) == pytest.approx(1 + (0.8 - math.sqrt(13)) * 1j)
