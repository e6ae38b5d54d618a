"""A person at the picker's page, on the sample orbit."""

import json
import re
import tomllib

from playwright.sync_api import expect

from trackfit import choices

SIZE = 1280, 720
BIRD, PLANET, SLINGSHOT_FOOT = (233.9, 326.9), (783, 360), (233.9, 385.7)
FIELD = (483, 360), (1083, 360)
STAR = 1121, 37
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

    def button(self, name):
        self.page.get_by_role("button", name=name).click()

    def analyse(self, video):
        self.button("Run the analysis")
        expect(self.page.frame_locator("#report").locator("h1")).to_be_visible(timeout=PATIENCE)
        [body] = json.loads((video.parent / "results/fit.json").read_bytes())["objects"]
        return body, {name: one["value"] for term in body["terms"] for name, one in term["parameters"].items()}


def numbers(text):
    return [float(number) for number in re.findall(r"\d+\.?\d*", text)]
