"""The file of choices beside a video."""

import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from trackfit import InputError, choices
from trackfit.cli import cli
from trackfit.pipeline import Job, with_choices

SAVED = {"at": ["bird=234,327@0"], "ruler": "483,360,1083,360=50m", "origin": "783,360", "frames": "0:40"}


def test_track_uses_the_saved_choices_and_says_so(video):
    choices.save(video, SAVED)
    result = CliRunner().invoke(cli, ["track", str(video), "-o", str(video.with_suffix(".csv"))])
    assert "from orbit.mp4.trackfit.toml" in result.stderr
    rows = pd.read_csv(video.with_suffix(".csv"))
    assert set(rows.object) == {"bird"} and len(rows) == 41
    assert (rows.x_m[0], rows.y_m[0]) == pytest.approx((-45.76, 2.76), abs=0.1)


def test_an_option_overrides_its_whole_group(video):
    choices.save(video, SAVED)
    options, note = choices.with_saved(video, {"scale": 10.0, "time": "0:1", "at": ("1,2",)})
    assert options == {"scale": 10.0, "time": "0:1", "at": ("1,2",), "origin": "783,360"}
    assert note.startswith("Using --origin from") and "first frame of the new range" in note


def test_the_switches_reach_tracking_and_fitting(video):
    choices.save(video, {"camera": "still", "clock": "file"})
    job = with_choices(Job("run", (video,)))
    assert (job.reading, job.fitting) == ({"camera": "still"}, {"clock": "file"})
    assert with_choices(Job("run", (video,), fitting={"clock": "auto"})).fitting == {"clock": "auto"}


def test_the_command_says_that_a_star_does_not_move(video):
    words = ["run", str(video), "--at", "star=1121,37", "--frames", "0:60", "-o", str(video.parent / "out")]
    result = CliRunner().invoke(cli, words)
    assert result.exit_code == 1 and "'star' does not move" in " ".join(result.stderr.split())
    assert not (video.parent / "out").exists()


def test_choices_for_an_earlier_recording_of_that_name_are_not_used(video, samples):
    choices.save(video, SAVED)
    video.write_bytes((samples / "car.mp4").read_bytes())
    options, note = choices.with_saved(video, {})
    assert options == {} and "different recording" in note


def test_a_file_typed_in_notepad_is_read(video):
    text = 'at = "bird=1,2"\r\norigin = [783, 360]\r\nframes = [0, 40]\r\nscale = 12\r\nfps = 240\r\n'
    choices.path_for(video).write_bytes(text.encode("utf-8-sig"))
    expected = {"at": ["bird=1,2"], "origin": "783,360", "frames": "0:40", "scale": 12.0, "fps": "240"}
    assert choices.with_saved(video, {})[0] == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"frames = 30:329", "line 1"),
        (b'overlay = "other.mp4"', "the key 'overlay'"),
        (b"at = [234, 327]", "text in quotes"),
        (b'scale = "12"', "a number"),
        (b'clock = "wall"', '"auto" or "file"'),
        ('at = "ö=1,2"'.encode("latin-1"), "UTF-8"),
    ],
)
def test_a_broken_file_is_named_with_the_cause(video, content, cause):
    choices.path_for(video).write_bytes(content)
    with pytest.raises(InputError, match=rf"trackfit\.toml.*{cause}"):
        choices.with_saved(video, {})


def test_a_video_whose_name_leaves_no_room_has_no_choices(video):
    assert choices.with_saved(video.rename(video.with_stem("a" * 250)), {"scale": 2.0}) == ({"scale": 2.0}, None)


@settings(max_examples=30, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text(), min_size=1))
def test_any_names_come_back_as_saved(video, names):
    at = [f"{name}=1,2" for name in names]
    choices.save(video, {"at": at})
    assert choices.with_saved(video, {})[0] == {"at": at}
