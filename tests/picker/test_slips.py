"""Ordinary slips at the picker's page neither lose work nor give a wrong answer."""

import mimetypes
import socket
from itertools import combinations

import pytest
from playwright.sync_api import expect

from tests.picker.user import BIRD, FIELD, PATIENCE, PLANET, STAR, User, numbers
from trackfit import choices
from trackfit.picker import serving

SHORT_RUN = {"at": ["bird=234,327@0"], "frames": "0:85"}


@pytest.fixture
def opened(page, video):
    """Open the picker with these saved choices."""
    with serving(video, video.parent / "results") as address:

        def opened(saved):
            choices.save(video, saved)
            return User(page, address)

        yield opened


def draw_ruler(user, length="50 m"):
    user.press("Escape", "r", to_frame=0)
    user.drag(*FIELD)
    user.page.keyboard.type(length)


def test_dragging_a_thing_moves_it_under_any_tool(opened, video):
    user = opened({"at": ["bird=234,327@0"], "origin": "783,500"})
    draw_ruler(user)
    user.drag(BIRD, (260, 345))
    user.drag((783, 500), (800, 520))
    user.press("a", to_frame=0)
    user.drag(FIELD[1], (1083, 300))
    user.drag((783, 330), (783, 230))
    saved = user.saved(video)
    assert numbers(saved["ruler"]) == pytest.approx([483, 260, 1083, 200, 50], abs=2.5)
    assert numbers(saved["at"][0] + "," + saved["origin"]) == pytest.approx([260, 345, 0, 800, 520], abs=1.5)


def test_a_new_ruler_asks_for_its_length_and_can_be_undone(user, page, video):
    draw_ruler(user)
    before = user.saved(video)
    user.drag((200, 600), (231, 600))
    expect(page.get_by_label("True length")).to_be_focused()
    expect(page.get_by_label("True length")).to_have_value("")
    assert "ruler" not in user.saved(video)
    page.keyboard.press("Control+z")
    assert user.saved(video) == before
    user.button("Redo")
    assert "ruler" not in user.saved(video)


def test_only_a_whole_length_is_saved(user, page, video):
    draw_ruler(user, "164")
    assert "ruler" not in user.saved(video)
    page.keyboard.type(" fe")
    assert "ruler" not in user.saved(video)
    expect(page.locator("[data-fault=ruler]")).to_contain_text("m, cm, mm, km, in, ft, yd")
    for length in ("164 feet", "50 metres", "50 Meters", "54.7 yd", "50 ± 0,5 m"):
        page.get_by_label("True length").fill(length)
        assert user.saved(video)["ruler"].endswith(f"={length}")


def test_a_saved_bare_length_stays_metres(opened, page):
    opened({"ruler": "483,360,1083,360=50+-2%"})
    expect(page.get_by_label("True length")).to_have_value("50 m+-2%")
    expect(page.locator("[data-fault=ruler]")).to_be_hidden()


def test_the_rest_is_saved_while_the_ruler_is_at_fault(user, page, video):
    draw_ruler(user, "far")
    user.press("Enter", "o", to_frame=0)
    user.click((700, 500))
    assert user.saved(video).keys() == {"origin", "video_bytes"}
    expect(page.locator("section:has(#length)")).to_contain_text("'far' is not a length")
    user.button("Run the analysis")
    expect(page.get_by_role("alert")).to_contain_text("marked in red")
    page.reload()
    expect(page.get_by_label("True length")).to_have_value("far")


def test_a_report_goes_out_of_date_and_keeps_its_own_ruler(opened, page, video):
    user = opened(SHORT_RUN | {"ruler": "483,360,1083,360=50 m"})
    user.analyse(video)
    expect(page.locator("#out-of-date")).to_be_hidden()
    user.button("Choices")
    page.get_by_label("True length").fill("70 m")
    user.button("Show the last report (out of date)")
    expect(page.locator("#out-of-date")).to_be_visible()
    expect(page.locator("#marks .ruler")).to_have_text("50 m")
    user.button("Undo")
    expect(page.locator("#show-result")).to_have_text("Show the last report")


def test_a_star_does_not_move_and_the_report_is_kept(opened, page, video):
    user = opened(SHORT_RUN)
    user.analyse(video)
    report = (video.parent / "results/report.html").read_bytes()
    user.button("Choices")
    user.drag(BIRD, STAR)
    user.button("Run the analysis")
    expect(page.locator("#objects .fault")).to_contain_text("“bird” does not move", timeout=PATIENCE)
    assert (video.parent / "results/report.html").read_bytes() == report
    expect(page.locator("#show-result")).to_be_visible()


def test_two_tabs_and_a_hand_edit_keep_each_others_choices(user, page, address, video):
    other = User(page.context.new_page(), address)
    other.click(BIRD)
    other.saved(video)
    expect(page.get_by_role("alert")).to_contain_text("changed in another tab")
    expect(page.get_by_label("Name")).to_have_value("object1")
    path = choices.path_for(video)
    path.write_text('origin = "9,9"\n' + path.read_text())
    expect(page.locator("#origin-state")).to_contain_text("9.0, 9.0")
    page.get_by_label("Frame rate").fill("120")
    assert user.saved(video).keys() == {"at", "origin", "fps", "video_bytes"}


def test_a_half_finished_hand_edit_is_never_overwritten(user, page, video):
    choices.path_for(video).write_text("origin = ")
    user.click(BIRD)
    expect(page.locator("#saved")).to_contain_text("is not TOML")
    expect(page.get_by_label("Name")).to_be_visible()
    assert choices.path_for(video).read_text() == "origin = "


def test_marks_do_not_pass_to_a_video_that_takes_the_name(user, page, video, samples):
    user.click(BIRD)
    user.saved(video)
    video.write_bytes((samples / "car.mp4").read_bytes())
    expect(page.locator("#saved")).to_contain_text("different recording")
    page.get_by_label("Frame rate").fill("120")
    assert user.saved(video) == {"fps": "120", "video_bytes": video.stat().st_size}


def test_a_whole_number_for_the_scale(opened, video):
    opened(SHORT_RUN | {"scale": 50}).analyse(video)
    assert "--scale 50 " in (video.parent / "results/fit.json").read_text()


def test_a_run_locks_the_choices_outlives_a_reload_and_can_be_cancelled(opened, page, video):
    user = opened({"at": ["bird=234,327@0"]})
    before = choices.path_for(video).read_text()
    user.button("Run the analysis")
    user.press("Shift+ArrowRight", "[", "]", "Control+z", to_frame=10)
    page.reload()
    expect(page.locator("#work")).not_to_have_text("Starting…", timeout=PATIENCE)
    user.button("Cancel")
    expect(page.get_by_role("button", name="Run the analysis")).to_be_visible()
    expect(page.get_by_role("alert")).to_be_hidden()
    assert choices.path_for(video).read_text() == before and not (video.parent / "results").exists()

    page.get_by_label("Last frame").fill("85")
    user.analyse(video)
    page.reload()
    user.button("Show the last report")
    expect(page.frame_locator("#report").locator("h1")).to_be_visible()
    expect(page.locator("#marks .tracked")).to_have_text("bird")
    assert "--" not in page.locator("#notes").inner_text() and not page.errors


def test_a_failure_points_at_its_mark_in_the_pages_words(opened, page):
    user = opened(SHORT_RUN | {"at": ["bird=234,327@0", "twin=235,328@0"]})
    user.press("End", to_frame=392)
    user.button("Run the analysis")
    expect(page.locator("#objects li").last).to_contain_text("“twin” is on an object that another", timeout=PATIENCE)
    expect(page.locator("#marks .at-fault")).to_have_text("twin")
    user.press(to_frame=0)
    assert "--at" not in page.inner_text("body") and "inspect" not in page.inner_text("body")


def test_typing_after_a_click_names_the_object(user, page, video):
    user.click(BIRD)
    page.keyboard.type("red [parrot] 0")
    assert user.saved(video)["at"][0].startswith("red [parrot] 0=")
    expect(page.get_by_label("Object", exact=True)).to_be_checked()


def test_faults_of_the_range_show_at_once(user, page, video):
    user.click(BIRD)
    user.press("Enter", "Shift+ArrowRight", "[", to_frame=10)
    expect(page.locator("#objects .fault")).to_contain_text("in frame 0, outside the range")
    user.press("ArrowLeft", "]", to_frame=9)
    expect(page.locator("[data-fault=range]")).to_contain_text("is before the first")
    expect(page.get_by_label("First frame")).to_have_value("10")
    assert user.saved(video)["frames"] == "10:392"


def test_a_saved_frame_rate_is_shown_and_sets_the_clock(opened, page):
    opened({"fps": 240, "frames": "120:"})
    expect(page.get_by_label("Frame rate")).to_have_value("240")
    expect(page.locator("#position")).to_contain_text("Frame 120 of 392, 0.500 s")


def test_a_rulers_end_can_be_nudged(opened, page, video):
    user = opened({"ruler": "483,360,1083,360=50 m"})
    x, y = user.spot(FIELD[1])
    page.mouse.move(x - 5, y)
    page.mouse.down()
    page.mouse.move(x - 2, y)
    page.mouse.up()
    assert user.spot(numbers(user.saved(video)["ruler"])[2:4]) == pytest.approx((x + 3, y), abs=0.2)


def test_labels_do_not_overlap(opened, page):
    marks = [f"object number {n}={780 + n},360@0" for n in range(4)]
    opened({"at": marks, "origin": "783,360", "ruler": "483,360,1083,360=50 m"})
    expect(page.locator("#marks .object")).to_have_count(4)
    boxes = page.evaluate("[...document.querySelectorAll('#marks text')].map((one) => one.getBoundingClientRect())")
    for a, b in combinations(boxes, 2):
        assert a["right"] <= b["left"] or b["right"] <= a["left"] or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]


def test_a_ruler_and_an_origin_by_keyboard(user, page, video):
    user.press("r", "Enter", to_frame=0)
    expect(page.get_by_label("Ruler end 1")).to_be_focused()
    user.press("Shift+ArrowUp", "ArrowUp", "Enter", "ArrowDown", "Enter", to_frame=0)
    page.keyboard.type("9 m\n")
    user.press("o", "Enter", to_frame=0)
    expect(page.get_by_label("Origin point")).to_be_focused()
    user.press(*["Shift+ArrowRight"] * 14, *["ArrowRight"] * 3, to_frame=0)
    saved = user.saved(video)
    _, y1, _, y2, length = numbers(saved["ruler"])
    assert (y2 - y1, length) == pytest.approx((12, 9))
    assert numbers(saved["origin"]) == pytest.approx(PLANET, abs=1)


def test_the_page_starts_whatever_the_system_says_of_scripts_and_host_names(page, video, monkeypatch):
    mimetypes.init()
    for suffix in (".js", ".css", ".html"):
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    monkeypatch.setattr(socket, "getfqdn", lambda *_: pytest.fail("The host's name was looked up."))
    assert mimetypes.guess_file_type("picker.js")[0] == "text/plain"
    with serving(video, video.parent / "results") as address:
        User(page, address).press("End", to_frame=392)
        assert not page.errors
