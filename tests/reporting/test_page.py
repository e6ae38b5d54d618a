"""report.html in a real browser."""

import re
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import trackfit
from tests.reporting import made_up
from trackfit.reporting import page as page_module


@pytest.fixture(scope="module")
def orbit(tmp_path_factory):
    return trackfit.report(
        made_up.orbit(), tmp_path_factory.mktemp("orbit"), command="trackfit run clip.mp4 --scale 10"
    )


@pytest.fixture
def visit(page):
    """Open a report. The test fails if the page logs an error or asks for anything but itself."""

    def open_report(path):
        page.goto(path.as_uri())
        return page

    yield open_report
    assert page.errors == []
    assert [url for url in page.requests if not url.startswith("data:")] == [page.url]


def scrub(page, time):
    page.locator("#scrubber").fill(f"{time:g}")


def middle(page, selector):
    box = page.locator(selector).first.bounding_box()
    return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])


def test_the_page_opens_with_the_finding_and_holds_the_numbers(visit, orbit):
    text = " ".join(visit(orbit).inner_text("body").split())
    order = [
        "4.001 ± 0.003 s⁻²",
        "Verdict: good",
        "Per tick",
        "Inverse-square pull",
        "(408 − 167) / 78.9 = 3.05 ± 0.04 N/kg",
    ]
    order += [f"trackfit {trackfit.__version__}", "trackfit run clip.mp4 --scale 10"]
    places = [text.index(words) for words in order]
    assert places == sorted(places)


def test_the_scrubber_moves_both_bodies_to_their_place(visit, orbit):
    page = visit(orbit)
    centre = middle(page, "#stage .field path")
    metre = page.locator("#stage .field circle").bounding_box()["width"] / 32
    for time in (0.5, 1.23, 2.7):
        scrub(page, time)
        for body in (".body.measured", ".body.simulated"):
            place = (middle(page, body) - centre) / metre * [1, -1]
            np.testing.assert_allclose(place, [14 * np.cos(2 * time), 8 * np.sin(2 * time)], atol=0.2)
        assert page.inner_text("#time") == f"{time:.2f} s"


@pytest.mark.parametrize("width", [1280, 375])
@pytest.mark.parametrize("figure", ["ke_vs_time", "ke_vs_radius"])
def test_the_marker_rides_on_the_plotted_curve(visit, orbit, figure, width):
    page, seen = visit(orbit), set()
    page.set_viewport_size({"width": width, "height": 800})
    with Image.open(orbit.parent / f"plots/{figure}.png") as file:
        picture = np.asarray(file.convert("RGB"), int)
    for time in (0.1, 0.4, 2.2):
        scrub(page, time)
        box = page.locator(f".plot:has([data-figure={figure}]) img").bounding_box()
        x, y = (middle(page, f"[data-figure={figure}]") - [box["x"], box["y"]]) * picture.shape[1] / box["width"]
        assert np.ptp(picture[round(y), round(x)]) > 30, "the pixel under the marker is paper, not curve"
        seen.add(round(x))
    assert len(seen) == 3


def test_play_runs_to_the_end_and_starts_again(visit, orbit):
    page = visit(orbit)
    page.select_option("#speed", "4")
    page.click("#play")
    expect(page.locator("#time")).to_have_text("2.98 s", timeout=30_000)
    expect(page.locator("#play")).to_have_text("Play")
    page.select_option("#speed", "0.1")
    page.click("#play")
    expect(page.locator("#time")).to_have_text(re.compile(r"^0\."))
    page.click("#play")
    assert page.inner_text("#play") == "Play"


def test_arrow_keys_step_one_row(visit, orbit):
    page = visit(orbit)
    for key in ["ArrowRight"] * 4 + ["ArrowLeft"]:
        page.press("#scrubber", key)
    assert page.inner_text("#time") == "0.05 s"


def test_no_body_is_shown_in_a_gap(visit, tmp_path):
    t = np.delete(np.arange(120), range(40, 80)) / 60
    page = visit(trackfit.report(made_up.result(made_up.body("puck", t, t + 1j * t, 0 * t + 1 + 1j)), tmp_path))
    for time, shown in ((0.5, "visible"), (1, "hidden"), (1.5, "visible")):
        scrub(page, time)
        assert page.get_attribute(".body.measured", "visibility") == shown


@pytest.mark.parametrize("make", made_up.ALL)
def test_every_kind_of_report_plays_and_fits_a_phone(visit, make, tmp_path):
    page = visit(trackfit.report(make(), tmp_path))
    page.set_viewport_size({"width": 360, "height": 700})
    before = middle(page, ".body.measured")
    scrub(page, 0.3)
    assert np.hypot(*(middle(page, ".body.measured") - before)) > 3
    assert page.evaluate("[...document.querySelectorAll('html, .table')].every(e => e.scrollWidth <= e.clientWidth)")
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")


def test_print_has_the_figures_and_no_controls(visit, orbit):
    page = visit(orbit)
    page.emulate_media(media="print")
    assert not page.is_visible("#controls")
    assert page.locator("figure:visible").count() == len(list(orbit.parent.glob("plots/*.png")))


def test_names_stay_text(visit, tmp_path):
    name = "</script><img src=x onerror=alert(1)>{{7*7}}"
    result = made_up.collision((name, '"><b>'))
    result = replace(result, tracks=replace(result.tracks, source=name, notes=(name,), settings={"at": [name]}))
    page = visit(trackfit.report(result, tmp_path, command=name))
    assert name in page.title() and f"collides with {name}" in page.inner_text("header")
    assert page.locator("b, img[src=x]").count() == 0
    scrub(page, 1)
    assert page.inner_text("#time") == "1.000 s"


def test_a_long_track_makes_a_small_page(visit, tmp_path):
    path = trackfit.report(made_up.bounce(count=200, rows=60_000, restitution=0.995), tmp_path)
    assert path.stat().st_size < 2_500_000
    assert "first 40 of 200" in visit(path).inner_text("main")


def test_figures_that_do_not_fit_the_page_are_named(visit, tmp_path, monkeypatch):
    monkeypatch.setattr(page_module, "_MOST_BYTES", 170_000)
    path = trackfit.report(made_up.collision(), tmp_path)
    assert path.stat().st_size <= 170_000
    page = visit(path)
    assert page.locator("[data-figure=ke_vs_time-heavy]").count() == 1
    assert re.search(r"only in the plots folder: .*residuals-heavy", page.inner_text("main"))
    scrub(page, 1)
