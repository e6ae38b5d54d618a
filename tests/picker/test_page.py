"""The picker's main path, in a real browser."""

from urllib.parse import urlsplit

import av
import numpy as np
import pytest
from playwright.sync_api import expect

import trackfit
from tests.picker.user import BIRD, FIELD, PATIENCE, PLANET, SLINGSHOT_FOOT, User, numbers
from trackfit import choices
from trackfit.picker import serving


def test_clicking_through_at_a_high_zoom_gives_the_true_law(user, page, video, address):
    user.zoom_in(BIRD, notches=5)
    assert numbers(page.locator("#zoom").inner_text())[0] > 400
    user.click(BIRD)
    page.get_by_label("Name").fill("bird")
    page.get_by_label("Ruler", exact=True).check()
    user.drag(SLINGSHOT_FOOT, BIRD)
    page.keyboard.type("4.9 m")
    page.get_by_role("button", name="Fit").click()
    page.get_by_label("Origin", exact=True).check()
    user.click(PLANET)

    body, constants = user.analyse(video)
    assert (body["name"], body["verdict"]) == ("bird", "good")
    assert constants["strength"] == pytest.approx(65, rel=0.005)
    assert constants["accel"] == pytest.approx(3, rel=0.02)
    assert (constants["centre_x"], constants["centre_y"]) == pytest.approx((0, 0), abs=0.15)
    ring = page.locator("#marks .tracked path").bounding_box()
    assert (ring["x"] + ring["width"] / 2, ring["y"] + ring["height"] / 2) == pytest.approx(user.spot(BIRD), abs=1.5)
    assert not page.errors
    assert {urlsplit(url).netloc for url in page.requests if url.startswith("http")} == {urlsplit(address).netloc}


def test_an_offered_object_gives_the_true_law(user, page, video):
    page.get_by_role("button", name="Use").first.click(timeout=PATIENCE)
    page.get_by_label("Ruler", exact=True).check()
    user.press(to_frame=0)
    user.drag(*FIELD)
    page.keyboard.type("5000 cm")
    _, constants = user.analyse(video)
    assert constants["strength"] == pytest.approx(65, rel=0.005)
    assert len(user.saved(video)["at"]) == 1


@pytest.mark.parametrize("pixel_ratio", [1, 1.5])
def test_a_click_keeps_its_pixel_through_zoom_and_pan(browser, address, video, pixel_ratio):
    with browser.new_context(viewport={"width": 1000, "height": 600}, device_scale_factor=pixel_ratio) as context:
        user = User(context.new_page(), address)
        user.zoom_in((700, 300), notches=7)
        user.drag((700, 300), (690, 310))
        user.press("Shift+ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft", to_frame=11)
        user.click((712, 295))
        [at] = user.saved(video)["at"]
    assert numbers(at.partition("=")[2]) == pytest.approx([712, 295, 11], abs=0.15)


def test_the_ruler_is_drawn_only_in_the_first_frame_of_the_range(user, page, video):
    user.press("Shift+ArrowRight", "[", "End", "ArrowLeft", "]", "r", to_frame=10)
    user.press("ArrowRight", to_frame=11)
    user.drag(*FIELD)
    user.press(to_frame=10)
    expect(page.locator("#ruler-state")).to_contain_text("No ruler")

    user.drag(*FIELD)
    page.keyboard.type("50 m")
    user.drag(FIELD[1], (1000, 300))
    saved = user.saved(video)
    assert saved["frames"] == "10:391"
    assert numbers(saved["ruler"]) == pytest.approx([*FIELD[0], 1000, 300, 50], abs=1.5)


def test_saved_choices_come_back_and_names_stay_text(page, video):
    name = '<b>"π" = 3</b>'
    before = {"at": [f"{name}=234,327@5"], "scale": 12, "origin": "783,360", "frames": "5:300", "fps": "120"}
    choices.save(video, before)
    with serving(video, video.parent / "results") as address:
        user = User(page, address)
        user.press(to_frame=5)
        expect(page.get_by_label("Name")).to_have_value(name)
        expect(page.locator("#marks .object")).to_have_text(name)
        page.get_by_label("Remove the origin").click()
        user.saved(video)
    del before["origin"]
    assert choices.with_saved(video, {})[0] == before


def test_a_plane_by_mouse_shows_its_grid_in_perspective(user, page, video):
    corners = [(300, 600), (1000, 600), (800, 200), (500, 200)]
    user.press("p", to_frame=0)
    for corner in corners:
        user.click(corner)
    page.keyboard.type("2 m")
    page.get_by_label("Height").fill("3 feet")
    assert numbers(user.saved(video)["plane"]) == pytest.approx([*np.ravel(corners), 2, 0.9144], abs=1.5)
    # The middle of a rectangle is where its diagonals cross: 7/10 of the way up, as its sides are 700 and 300 px.
    lines = np.reshape(numbers(page.locator("#marks .grid path").get_attribute("d")), (-1, 2, 2))
    stage = page.locator("#stage").bounding_box()
    middle = lines[len(lines) // 2].mean(axis=0) + np.array([stage["x"], stage["y"]])
    assert middle == pytest.approx(user.spot((650, 320)), abs=2)
    user.drag(corners[2], (200, 300))
    expect(page.locator("[data-fault=plane]")).to_contain_text("cross or cave in")
    assert "plane" not in user.saved(video)


def test_a_plane_and_the_switches_reach_the_analysis(page, video):
    choices.save(video, {"at": ["bird=234,327@0"], "plane": "483,600,1083,600,1083,120,483,120=50x40m"})
    with serving(video, video.parent / "results") as address:
        user = User(page, address)
        expect(page.get_by_label("Height")).to_have_value("40 m")
        page.get_by_label("The camera is still").check()
        _, constants = user.analyse(video)
        user.button("Choices")
        page.get_by_label("Trust the file's clock").check()
        assert user.saved(video).items() >= {"camera": "still", "clock": "file"}.items()
    assert constants["strength"] == pytest.approx(65, rel=0.005)
    assert trackfit.load(video.parent / "results").tracks.settings["camera"] == "still"


def test_the_loupe_magnifies_the_end_that_is_dragged(user, page, video):
    user.press("r", to_frame=0)
    page.mouse.move(*user.spot(FIELD[0]))
    page.mouse.down()
    page.mouse.move(*user.spot(BIRD), steps=3)
    expect(page.locator("#loupe")).to_be_visible()
    seen = page.evaluate("[...document.getElementById('loupe').getContext('2d').getImageData(104, 104, 1, 1).data]")
    x, y = np.round(numbers(page.locator("#pixel").inner_text())).astype(int) + 3
    with av.open(str(video)) as container:
        assert seen[:3] == pytest.approx(next(container.decode(video=0)).to_ndarray(format="rgb24")[y, x], abs=25)


def test_playing_stops_at_the_end_of_the_range(user, page):
    user.press("Shift+ArrowRight", "Shift+ArrowRight", "]", "Home", to_frame=0)
    user.press("Space", to_frame=20)
    expect(page.locator("#play")).to_have_text("Play")


def test_the_slider_stays_usable_in_a_narrow_window(user, page):
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.get_by_label("Frame", exact=True).bounding_box()["width"] > 90
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
