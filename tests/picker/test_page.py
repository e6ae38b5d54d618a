"""The picker in a real browser, on the sample orbit."""

import json
import re
import tomllib
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from trackfit import choices
from trackfit.picker import serving

SIZE = 1280, 720
BIRD, PLANET, SLINGSHOT_FOOT = (233.9, 326.9), (783, 360), (233.9, 385.7)
FIELD = (483, 360), (1083, 360)
PATIENCE = 60_000


class User:
    """Points at pixels of the video by where the picture lies in the window, as a person's eye does."""

    def __init__(self, page, address):
        self.page = page
        page.goto(address)
        expect(page.locator("#picture")).to_have_js_property("naturalWidth", SIZE[0])

    def spot(self, pixel):
        box = self.page.locator("#picture").bounding_box()
        zoom = box["width"] / SIZE[0]
        return box["x"] + (pixel[0] + 0.5) * zoom, box["y"] + (pixel[1] + 0.5) * zoom

    def click(self, pixel):
        self.page.mouse.click(*self.spot(pixel))

    def drag(self, start, end):
        target = self.spot(end)
        self.page.mouse.move(*self.spot(start))
        self.page.mouse.down()
        self.page.mouse.move(*target, steps=3)
        self.page.mouse.up()

    def zoom_in(self, pixel, notches):
        self.page.mouse.move(*self.spot(pixel))
        for _ in range(notches):
            before = self.page.locator("#zoom").inner_text()
            self.page.mouse.wheel(0, -120)
            expect(self.page.locator("#zoom")).not_to_have_text(before)

    def press(self, *keys, to_frame):
        for key in keys:
            self.page.keyboard.press(key)
        expect(self.page.locator("#position")).to_contain_text(f"Frame {to_frame} of")

    def saved(self, video):
        expect(self.page.locator("#saved")).to_contain_text("Saved in")
        return tomllib.loads(choices.path_for(video).read_text(encoding="utf-8"))

    def analyse(self, video):
        self.page.get_by_role("button", name="Run the analysis").click()
        expect(self.page.frame_locator("#report").locator("h1")).to_be_visible(timeout=PATIENCE)
        [body] = json.loads((video.parent / "results/fit.json").read_bytes())["objects"]
        return body, {name: one["value"] for term in body["terms"] for name, one in term["parameters"].items()}


def numbers(text):
    return [float(number) for number in re.findall(r"\d+\.?\d*", text)]


@pytest.fixture
def user(page, address):
    return User(page, address)


def test_clicking_through_at_a_high_zoom_gives_the_true_law(user, page, video, address):
    user.zoom_in(BIRD, notches=5)
    assert numbers(page.locator("#zoom").inner_text())[0] > 400
    user.click(BIRD)
    page.get_by_label("Name").fill("bird")
    page.get_by_label("Ruler", exact=True).check()
    user.drag(BIRD, SLINGSHOT_FOOT)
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
    page.keyboard.type("50")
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


def test_a_mistake_is_explained_and_can_be_put_right(user, page):
    user.click(BIRD)
    user.press("Shift+ArrowRight", "[", to_frame=10)
    page.get_by_role("button", name="Run the analysis").click()
    expect(page.get_by_role("alert")).to_contain_text("is marked in frame 0, outside the range")

    page.get_by_label("Remove object 1").click()
    user.press("r", to_frame=10)
    user.drag(*FIELD)
    page.keyboard.type("far")
    page.get_by_role("button", name="Run the analysis").click()
    expect(page.get_by_role("alert")).to_contain_text("The ruler's length is 'far'")
    page.get_by_label("True length").fill("50 m")
    expect(page.get_by_role("alert")).to_be_hidden()


def test_playing_stops_at_the_end_of_the_range(user, page):
    user.press("Shift+ArrowRight", "Shift+ArrowRight", "]", "Home", to_frame=0)
    user.press("Space", to_frame=20)
    expect(page.locator("#play")).to_have_text("Play")


def test_the_slider_stays_usable_in_a_narrow_window(user, page):
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.get_by_label("Frame", exact=True).bounding_box()["width"] > 90
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
