"""The figures: which are drawn, what they show, and that every word in them can be read."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.text import Text

from tests.reporting import made_up
from tests.simulation import games
from trackfit import simulate
from trackfit.physics.measured import Measured
from trackfit.physics.records import Event
from trackfit.reporting.colours import PURPLE, SKY
from trackfit.reporting.figures import charts, runs
from trackfit.reporting.figures.chart import Chart
from trackfit.reporting.figures.style import house_style
from trackfit.reporting.subject import subjects
from trackfit.reporting.view import View, view_of
from trackfit.tracks import Scene


@pytest.fixture(autouse=True)
def style():
    with house_style():
        yield


def drawn(result):
    return {name: chart for _, name, chart in charts(subjects(result))}


def plotted(chart, label):
    return chart.keys[label].get_xydata().T


def texts(chart):
    chart.lay_out()
    chart.canvas.draw()
    return [text for text in chart.figure.findobj(Text) if text.get_visible() and text.get_text()]


def assert_legible(chart):
    boxes, paper = [(text.get_text(), text.get_window_extent()) for text in texts(chart)], chart.figure.bbox
    for words, box in boxes:
        assert paper.contains(*box.min) and paper.contains(*box.max), f"{chart.title}: {words} is clipped"
        assert not any(box.overlaps(axes.bbox) for axes in chart.panels), f"{chart.title}: {words} is over the data"
    for (first, one), (second, other) in itertools.combinations(boxes, 2):
        assert not one.overlaps(other), f"{chart.title}: {first} is over {second}"


def crowded_events():
    kinds = ("launch", "enter_field", "leave_field", "bounce", "impulse", "impact", "stop")
    return made_up.changed(made_up.orbit(), events=tuple(Event(kind, 2.9 + n / 100) for n, kind in enumerate(kinds)))


def long_names():
    return made_up.collision(("W" * 200, "_$\\frac{ a cart with a very long name indeed $"))


def huge_numbers():
    return made_up.moved(made_up.taps(), scale=1e6, offset=-3e9, delay=1.7e9)


def tiny_numbers():
    return made_up.moved(made_up.bounce(), scale=1e-7)


@pytest.mark.parametrize("make", [*made_up.ALL, crowded_events, long_names, huge_numbers, tiny_numbers])
def test_no_text_is_clipped_or_overlaps(make):
    for chart in drawn(make()).values():
        assert_legible(chart)
        assert chart.caption.endswith(".") and ". " not in chart.caption


@pytest.mark.parametrize("data", [None, made_up.orbit()])
def test_no_text_of_a_simulation_is_clipped_or_overlaps(data):
    for _, chart in runs.charts(runs.Comparison(made_up.runs(), "m", data)):
        assert_legible(chart)


@pytest.mark.parametrize(
    ("make", "special"),
    [
        (made_up.orbit, {"force_vs_radius", "timing"}),
        (made_up.bounce, {"bounce_heights", "restitution"}),
        (made_up.collision, {"momentum"}),
        (made_up.lander, {"burns"}),
        (made_up.taps, {"taps"}),
        (made_up.unexplained, set()),
    ],
)
def test_figures_suit_the_motion(make, special):
    usual = {"trajectory", "ke_vs_time", "ke_vs_radius"}
    names = {name.split("-")[0] for name in drawn(make())}
    assert names - {"energy_budget", "position_vs_time", "residuals"} == usual | special


def test_an_event_at_the_start_is_named_clear_of_the_top_number():
    chart = Chart("Title", "x", "y")
    chart.axes.set(xlim=(0, 1), ylim=(0, 1))
    chart.rules([0.0], "enters field")
    assert_legible(chart)


def test_bounce_heights_fall_by_the_restitution_squared():
    number, height = plotted(drawn(made_up.bounce())["bounce_heights"], "Measured")
    assert list(number) == [0, 1, 2, 3, 4, 5]
    np.testing.assert_allclose(height, 22**2 / (2 * 9.81) * 0.64**number, atol=0.03)


def test_the_sum_of_momentum_is_level():
    chart = drawn(made_up.collision())["momentum"]
    total = plotted(chart, "Both together")[1]
    assert np.isfinite(total).sum() > 110
    np.testing.assert_allclose(total[np.isfinite(total)], 11, atol=0.2)
    assert plotted(chart, "heavy")[1][-1] == pytest.approx(20, abs=0.2)


def test_momentum_is_shown_only_until_a_wall_takes_some():
    result = made_up.collision()
    result = made_up.changed(result, events=(*result[0].events, Event("bounce", 1.5)))
    assert 1.45 < plotted(drawn(result)["momentum"], "light")[0].max() <= 1.5


def test_a_lone_impulse_is_not_called_a_tap():
    result = made_up.changed(made_up.taps(), quantities={})
    assert "taps" not in drawn(result)
    assert "4 kicks" in [text.get_text() for text in texts(drawn(result)["ke_vs_time"])]


def test_the_budget_adds_up_to_the_energy_at_the_start():
    np.testing.assert_allclose(plotted(drawn(made_up.bounce())["energy_budget"], "Sum, measured")[1], 246.5, rtol=0.02)


def test_the_fitted_pull_and_its_rival_have_their_forms():
    chart = drawn(made_up.orbit())["force_vs_radius"]
    radius, pull = plotted(chart, "Fitted law")
    np.testing.assert_allclose(pull, 4.0012 * radius)
    radius, pull = plotted(chart, "Inverse-square")
    np.testing.assert_allclose(pull * radius**2, pull[0] * radius[0] ** 2)


def test_a_wild_point_outside_the_fit_does_not_set_the_scale():
    result = made_up.orbit()
    result[0].kinematics.kinetic[50], result[0].kinematics.part[50] = 1e6, "outlier"
    assert 392 < drawn(result)["ke_vs_time"].axes.get_ylim()[1] < 450


def test_a_long_track_is_thinned_and_keeps_a_stray_point():
    result = made_up.bounce(count=200, rows=100_000, restitution=0.995)
    result[0].kinematics.kinetic[54_321] = 900
    energy = plotted(drawn(result)["ke_vs_radius"], "Measured")[1]
    assert len(energy) < 50_000 and energy.max() == 900


def test_names_are_drawn_as_typed_or_else_numbered():
    shown = [text.get_text() for text in texts(drawn(made_up.collision(("_$x^$", "台車")))["trajectory"])]
    assert "_$x^$" in shown and "object 2" in shown


def test_the_distance_between_two_runs():
    stiff, weak = made_up.runs()
    t, distance = plotted(runs.separation(runs.Comparison([stiff, weak], "m")), "weak")
    np.testing.assert_allclose(
        distance,
        abs(14 * (np.cos(2 * t) - np.cos(1.7 * t)) + 16j * (np.sin(2 * t) / 2 - np.sin(1.7 * t) / 1.7)),
        atol=1e-9,
    )


def test_runs_are_compared_with_a_result_on_its_corrected_clock():
    assert plotted(runs.separation(runs.Comparison(made_up.runs(), "m", made_up.orbit())), "stiff")[1].max() < 0.02


def test_a_pixel_of_the_scene_is_drawn_where_the_world_has_it():
    image = np.zeros((90, 160, 3), np.uint8)
    image[30, 100] = 255
    # World (8, 5), in a view that reaches past the scene's right edge.
    picture = np.asarray(View(5.0, 2.0, 12.0, 6.0).picture(Scene(image, (20.0, 80.0), 10.0), 1200))[:, :800, 0]
    rows, columns = np.indices(picture.shape) + 0.5
    assert (np.average(columns, weights=picture), np.average(rows, weights=picture)) == pytest.approx((300, 300), abs=1)


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.tuples(st.floats(-200, 200), st.floats(-200, 200)), min_size=1, max_size=4), st.booleans())
def test_a_view_holds_the_whole_path(points, has_scene):
    path, scene = np.round(points, 6), made_up.orbit().tracks.scene
    view = view_of([path], made_up.runs()[0].fields, scene if has_scene else None)
    assert (path >= np.array([view.left, view.bottom]) - 1e-9).all() and (
        path <= np.array([view.right, view.top]) + 1e-9
    ).all()
    assert 0.2 < view.height / view.width < 1.2


@pytest.mark.parametrize("shape", [(480, 640), (300, 1200)])
def test_a_path_that_fills_the_scene_gets_no_empty_border(shape):
    height, width = shape
    scene = Scene(np.zeros((*shape, 3), np.uint8), (-0.5, height - 0.5), 1.0)
    assert view_of([np.array([[5, 5], [width - 5, height - 5]], float)], [], scene) == View(0, 0, width, height)


def test_a_run_that_is_flung_away_does_not_shrink_the_measurements():
    stiff, weak = made_up.runs()
    flung = replace(weak, position=weak.position * (1 + 1e4 * weak.t[:, None] ** 3))
    comparison = runs.Comparison([stiff, flung], "m", made_up.orbit())
    assert np.ptp(runs.trajectory(comparison).axes.get_xlim()) < 500
    assert runs.ke_vs_radius(comparison).axes.get_xlim()[1] < 500


def test_runs_with_no_centre_and_no_gravity_are_drawn_against_path_length():
    level = [replace(run, fields=(), potential=0 * run.t) for run in made_up.runs()]
    titles = [chart.title for _, chart in runs.charts(runs.Comparison(level, "m"))]
    assert "Kinetic energy against path length" in titles and not any("potential" in title for title in titles)


def test_a_repeated_frame_does_not_break_the_simulations_line():
    result = made_up.orbit()
    rows, whole = result[0].kinematics, result[0].kinematics.sim_kinetic.copy()
    rows.part[50] = "outlier"
    for column in (rows.sim_x, rows.sim_y, rows.sim_vx, rows.sim_vy, rows.sim_kinetic, rows.sim_radius):
        column[50] = np.nan
    figures = drawn(result)
    assert plotted(figures["ke_vs_time"], "Simulation")[1] == pytest.approx(whole, rel=0.01)
    assert all(np.isfinite(plotted(figures[name], "Simulation")).all() for name in ("trajectory", "ke_vs_radius"))


def test_a_sparse_orbit_is_drawn_round():
    t = np.arange(12) / 2
    result = made_up.result(made_up.body("moon", t, np.exp(1j * t), 1j * np.exp(1j * t)))
    np.testing.assert_allclose(np.hypot(*plotted(drawn(result)["trajectory"], "Simulation")), 1, atol=0.002)


def test_events_that_are_close_keep_their_names_over_their_lines():
    times = {"launch": 0.5, "enter_field": 0.75, "leave_field": 1.05}
    chart = drawn(made_up.changed(made_up.orbit(), events=tuple(map(Event, times, times.values(), strict=False))))[
        "ke_vs_time"
    ]
    boxes = {text.get_text(): text.get_window_extent() for text in texts(chart)}
    for name, t in zip(("launch", "enters field", "leaves field"), times.values(), strict=True):
        assert boxes[name].containsx(chart.axes.transData.transform((t, 0))[0])


def test_error_bars_are_not_cut_off():
    hits = [Event("bounce", t, {"restitution": Measured(value, 0.05)}) for t, value in ((1, 0.5), (2, 0.9))]
    low, high = drawn(made_up.changed(made_up.bounce(), events=tuple(hits)))["restitution"].axes.get_ylim()
    assert low < 0.45 and high > 0.95


def test_a_followed_path_has_no_panel_of_residuals_across_it():
    t = np.arange(50) / 50
    track, body = made_up.body("car", t, t + 0j, 0 * t + 1 + 0j)
    body.kinematics.sim_y[:] = track.position[:, 1]
    assert drawn(made_up.result((track, body)))["residuals"].y_labels == ("Along (m)",)


def test_burns_are_marked_on_the_kinetic_energy():
    assert "Engine on" in drawn(made_up.lander())["ke_vs_time"].keys


def test_an_object_called_blue_is_blue():
    assert [subject.colour for subject in subjects(made_up.collision(("red_puck", "Blue puck")))] == [PURPLE, SKY]


def test_several_centres_are_numbered():
    (near,) = made_up.orbit()[0].terms[:1]
    far = replace(near, parameters={**near.parameters, "centre_x": Measured(9.0)})
    labels = drawn(made_up.changed(made_up.orbit(), terms=(near, far)))["trajectory"].axes.texts
    assert [label.get_text() for label in labels] == ["1", "2"] and labels[1].xy[0] == 9


def test_jumps_are_drawn_over_one_another_from_take_off():
    chart = drawn(games.fitted("platformer"))["jumps"]
    arcs = [line.get_xydata() for line in chart.axes.lines if line.get_linestyle() == "-"]
    assert len(arcs) == 3
    for since, height in (arc.T for arc in arcs):
        np.testing.assert_allclose(height, (520 - 12.5) * since - 750 * since**2, atol=2)
    assert_legible(chart)


def test_velocities_are_shaded_by_mode():
    chart = drawn(games.fitted("platformer"))["velocity_vs_time"]
    assert {"Right key", "Left key", "On the ground"} <= set(chart.keys)
    [bar] = chart.keys["Left key"].get_paths()
    assert bar.get_extents().intervalx == pytest.approx([309 / 60, 499 / 60], abs=0.05)
    assert_legible(chart)


def test_a_swing_has_its_angle_envelope_phase_portrait_and_pivot():
    figures = drawn(games.fitted("pendulum"))
    t, angle = plotted(figures["angle_vs_time"], "Envelope")
    np.testing.assert_allclose(angle, 57.3 * np.exp(-0.075 * t), rtol=0.03)
    assert plotted(figures["phase_portrait"], "Simulation")[:, 0] == pytest.approx([57.3, 0], abs=1.5)
    assert {"Pivot", "Rope"} <= set(figures["trajectory"].keys) and figures["trajectory"].axes.get_ylim()[1] > 400
    total = plotted(figures["energy_budget"], "Sum, measured")[1]
    assert np.std(total) < 0.01 * np.mean(total)


def test_a_bob_has_its_stretch_and_its_springs_energy():
    figures = drawn(games.fitted("bob"))
    assert plotted(figures["stretch_vs_time"], "Measured")[1][0] == pytest.approx(100, abs=1)
    assert np.nanmax(plotted(figures["energy_budget"], "Potential")[1]) == pytest.approx(20 * 100**2 / 2, rel=0.02)
    assert "phase_portrait" in figures


def test_a_wrap_is_not_drawn_as_a_flight_across_the_screen():
    x = plotted(drawn(games.fitted("wrapping"))["position_vs_time"], "Simulation")[1]
    assert np.nanmax(abs(np.diff(x))) < 20


def test_a_changed_path_is_shown_whole():
    stiff, weak = made_up.runs()
    wide = replace(weak, position=weak.position * [3, 1])
    assert runs.trajectory(runs.Comparison([stiff, wide], "m", made_up.orbit())).axes.get_xlim()[1] >= 138


def test_runs_on_one_line_are_drawn_against_time_and_animated_in_lanes():
    comparison = runs.Comparison(simulate(model="gravity(accel=2)", set="gravity=8", duration=1).runs, "m")
    assert plotted(runs.trajectory(comparison), "gravity=8")[:, -1] == pytest.approx([1, -4])
    first, second = comparison.side_by_side().runs
    assert abs(first.position[0, 0] - second.position[0, 0]) > 0.3


def test_a_run_keeps_its_label_when_its_bodys_name_cannot_be_drawn():
    named = [replace(run, name=f"台車, {label}") for run, label in zip(made_up.runs(), ("fitted", "k=2"), strict=True)]
    assert list(runs.ke_vs_time(runs.Comparison(named, "m")).keys) == ["object 1, fitted", "object 1, k=2"]


def test_rows_that_are_left_out_do_not_multiply_a_rope():
    result = games.fitted("pendulum")
    rows = replace(result[0].kinematics, sim_x=np.where(np.arange(601) % 7 == 3, np.nan, result[0].kinematics.sim_x))
    [subject] = subjects(made_up.changed(result, kinematics=rows))
    assert [mark.label for mark in subject.marks] == ["Pivot", "Rope"]
