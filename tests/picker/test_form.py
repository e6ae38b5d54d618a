"""The page's form saves only what the options accept, and reads back what it saved."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trackfit.picker.form import from_options, to_options
from trackfit.picker.wording import reworded
from trackfit.tracking.options import parse_plane, parse_ruler
from trackfit.video import Video

POINTS = st.lists(st.integers(0, 700), min_size=2, max_size=2)
LENGTHS = st.lists(st.sampled_from(["5", "0", ",", ".", " ", "m", "feet", "±", "%", "x", "="]), max_size=5).map("".join)
WHOLE_LENGTHS = st.sampled_from(["2 m", "3,5 ft", "40cm ± 1%"])
FORMS = st.fixed_dictionaries(
    {
        "ruler": st.lists(POINTS, max_size=2),
        "plane": st.lists(POINTS, max_size=4) | st.permutations([[0, 90], [99, 99], [90, 9], [9, 0]]),
        "origin": st.lists(POINTS, max_size=1),
        "scale": st.sampled_from([None, 50]),
        "fps": st.sampled_from(["", "240", "29,97", "0", "fast"]),
        "still": st.booleans(),
    }
    | dict.fromkeys(("length", "width", "height"), LENGTHS | WHOLE_LENGTHS)
)


@pytest.fixture(scope="module")
def clip(samples):
    return Video(samples / "orbit.mp4")


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(FORMS)
def test_what_is_saved_reads_back_with_no_fault(clip, typed):
    saved, _ = to_options(from_options({}, clip) | typed, clip)
    again, faults = to_options(from_options({name: value for name, value in saved.items() if value}, clip), clip)
    assert not faults and sum(bool(saved[name]) for name in ("ruler", "plane", "scale")) <= 1
    assert parse_ruler(again.pop("ruler")) == parse_ruler(saved.pop("ruler"))
    assert parse_plane(again.pop("plane")) == parse_plane(saved.pop("plane"))
    assert again == saved


def test_notes_speak_of_the_pages_controls():
    assert reworded("No timestamps. --fps sets the rate.") == "No timestamps. The Frame rate field sets the rate."
    assert reworded("For metres, give --scale or --ruler.") == "For metres, draw a ruler."
