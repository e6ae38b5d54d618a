"""What is written reads back, and a damaged file gives sound tracks or a clear refusal."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import trackfit
from tests.tracks.tables import T, X, Y, assert_track
from tests.tracks.test_containers import project, workbook, zipped
from tests.tracks.test_programs import IMAGE_TABLES, kinovea_json, logger_pro
from tests.tracks.test_tables import IN_METRES, ONE_OBJECT, TWO_OBJECTS
from trackfit import InputError, Track, Tracks
from trackfit.text import one_line
from trackfit.tracks.vocabulary import fold

seeded = settings(
    derandomize=True, database=None, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
NAMES = st.sampled_from(["=1+1", "-2", "'@a", "007", "nan", "Total", "x", 'a,"b"', "t;x;y", "1 2 3", "#1"]) | st.text(
    st.characters(categories=["Ll", "Lu", "Nd", "P", "Zs", "Sm"], max_codepoint=0x2FF), min_size=1, max_size=8
).map(one_line).filter(bool)
DOUBTS = ['The camera may move by 3.5 px, or 4; see "ball".', "=1+1 is lost at 2 3 4."]


@st.composite
def some_tracks(draw):
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    objects = []
    for name in draw(st.lists(NAMES, min_size=1, max_size=3, unique_by=lambda name: fold(name).rstrip("."))):
        count = draw(st.integers(1 if objects and name != "Total" else 3, 20))
        position = random.normal(size=(count, 2)) * 10.0 ** draw(st.integers(-6, 9))
        position[:, draw(st.sampled_from([[], [0], [1]]))] = np.nan
        extras = [
            np.arange(count) * 2,
            random.uniform(0, 3, count),
            random.uniform(0, 900, (count, 2)),
            random.random(count),
        ]
        t = np.cumsum(random.uniform(0.5, 1, count).round(draw(st.sampled_from([2, 9])))) * 10.0 ** draw(
            st.integers(-3, 3)
        )
        height = draw(st.sampled_from([None, 12.5]))
        objects.append(Track(name, t, position, *(extra if draw(st.booleans()) else None for extra in extras), height))
    return Tracks(
        tuple(objects),
        draw(st.sampled_from([None, "m", "px"])),
        scale_error=draw(st.sampled_from([0, 0.02])),
        time_error=draw(st.sampled_from([0, 0.11])),
        doubts=tuple(draw(st.lists(st.sampled_from(DOUBTS), unique=True))),
        pixel_size=draw(st.sampled_from([0.0, 0.125])),
        game_pixel=draw(st.sampled_from([1, 3])),
    )


def assert_same(got, want):
    for name in ("length_unit", "scale_error", "time_error", "doubts", "game_pixel", "pixel_size"):
        assert getattr(got, name) == getattr(want, name)
    assert [track.name for track in got] == [track.name for track in want]
    for one, other in zip(got, want, strict=True):
        for key, value in vars(other).items():
            if isinstance(value, np.ndarray):
                np.testing.assert_allclose(getattr(one, key), value, rtol=1e-14)
            else:
                assert getattr(one, key) == value


@seeded
@given(some_tracks())
def test_write_then_read(tmp_path, tracks):
    trackfit.write(tracks, tmp_path / "tracks.csv")
    assert_same(trackfit.read(tmp_path / "tracks.csv"), tracks)
    names = pd.read_csv(tmp_path / "tracks.csv", dtype=str, keep_default_na=False).object
    assert not names.str.startswith(tuple("=+-@")).any()


@seeded
@given(some_tracks())
def test_to_a_dataframe_and_back(tracks):
    assert_same(Tracks.from_dataframe(tracks.to_dataframe()), tracks)


def test_an_angle_alone_reads_back(tmp_path):
    tracks = Tracks((Track("pendulum", T, np.full((len(T), 2), np.nan), angle=Y),))
    trackfit.write(tracks, tmp_path / "tracks.csv")
    assert_same(trackfit.read(tmp_path / "tracks.csv"), tracks)


def test_other_dataframes():
    assert_track(trackfit.read(pd.DataFrame({"t": pd.to_timedelta(T * 250, "s"), "x": X, "y": Y}))[0], T * 250)
    assert_track(trackfit.read(pd.DataFrame({"y": Y, "x": X}, pd.Index(T, name="time")))[0])
    assert_track(trackfit.read(pd.DataFrame({"t": pd.to_timedelta(T, "s"), "x": X, "y": Y}))[0])
    assert_track(trackfit.read(pd.DataFrame(np.column_stack([T, X, Y])))[0])
    with pytest.raises(InputError, match="DataFrame: it has no rows"):
        trackfit.read(pd.DataFrame())


TABLES = [*ONE_OBJECT.values(), *IN_METRES.values(), *(form[0] for form in TWO_OBJECTS.values())]
TABLES += [form[0] for form in IMAGE_TABLES.values()]
OTHERS = [project(), zipped({"a.trk": project()}), workbook(data=[["t", "y"], *zip(T, Y, strict=True)])]
OTHERS += [kinovea_json("px", X, Y), logger_pro(Run={"Time": T, "X": X})]
SCRAPS = st.binary(max_size=3) | st.sampled_from(
    [b",", b"\n", b'"', b"e999", b"-", b" ", b"t,x,y\n", b"0", b"nan", b"\t"]
)


@settings(seeded, max_examples=600)
@given(
    st.sampled_from(TABLES) | st.sampled_from(OTHERS),
    st.lists(st.tuples(st.integers(0, 999), st.sampled_from([0, 1, 2, 9, 60, 9999]), SCRAPS), min_size=1, max_size=4),
    st.sampled_from([{}, {}, {"fps": 30}, {"frames": "1:"}, {"columns": "t,x,y"}]),
)
def test_damaged_files(read, content, edits, options):
    data = content.encode() if isinstance(content, str) else content
    for place, length, scrap in edits:
        start = place * len(data) // 1000
        data = data[:start] + scrap + data[start + length :]
    try:
        tracks = read(data, **options)
    except InputError as error:
        assert "table.csv: " in str(error)
        return
    for track in tracks:
        assert np.isfinite(track.t).all() and (np.diff(track.t) > 0).all()
        assert np.isfinite(track.position).all(axis=0).any() or np.isfinite(track.angle).all()
        assert not np.isinf(track.position).any()
