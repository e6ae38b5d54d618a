"""Tracker projects, workbooks, and the limits on all files."""

import datetime
import io
import zipfile

import numpy as np
import openpyxl
import pytest

import trackfit
from tests.tracks.tables import T, X, Y, assert_track
from trackfit import InputError


def properties(**values):
    return "".join(f'<property name="{name}">{value}</property>' for name, value in values.items())


def an_object(kind="Thing", **values):
    return f'<object class="org.opensourcephysics.{kind}">{properties(**values)}</object>'


def by_frame(entries):
    return properties(**{f"[{frame}]": an_object(**values) for frame, values in entries.items()})


def project(marks=None, clip=None, axes=None, **more):
    """By default the axes stand at pixel (100, 200), turned so that x points up the picture, at 50 px per unit."""
    marks = marks or {
        "ball": {10 + 2 * n: (100 - 50 * y, 200 - 50 * x) for n, (x, y) in enumerate(zip(X, Y, strict=True))}
    }
    masses = [
        an_object("PointMass", name=name, framedata=by_frame({n: {"x": x, "y": y} for n, (x, y) in own.items()}))
        for name, own in marks.items()
    ]
    tape = an_object("TapeMeasure", framedata=by_frame({0: {"x1": 0}}))
    axes = axes or {0: {"xorigin": 100, "yorigin": 200, "angle": 90, "xscale": 50, "yscale": 50}}
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + an_object(
        "TrackerPanel",
        videoclip=an_object(**{"startframe": 10, "stepsize": 2, "stepcount": 12, "starttime": 0} | (clip or {})),
        clipcontrol=an_object(delta_t=20),
        coords=an_object(framedata=by_frame(axes)),
        tracks="".join(properties(item=item) for item in [tape, *masses]),
        **{"length_unit": "m"} | more,
    )


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def test_project_axes_scale_and_clock(read):
    tracks = read(project(), "a.trk")
    assert (tracks.length_unit, tracks[0].name, tracks[0].frame[1]) == ("m", "ball", 12)
    assert_track(tracks[0])
    assert_track(read(project(clip={"starttime": 500}, length_unit="cm"))[0], T + 0.5, X / 100, Y / 100)


def test_marks_outside_the_clip_are_left_out_and_said(read):
    tracks = read(project(clip={"stepsize": 4, "stepcount": 5}))
    assert_track(tracks[0], T[:10:2], X[:10:2], Y[:10:2])
    assert "7 marks" in " ".join(tracks.notes)


def test_uneven_video_times(read):
    stamps = np.arange(41) * 20.0
    stamps[14] += 7
    video = an_object(start_times=properties(array="{" + ",".join(map(str, stamps)) + "}"))
    assert_track(read(project(clip={"video": video}))[0], T + 0.007 * (np.arange(12) == 2))


def test_the_frame_time_is_the_mean_over_the_clip(read):
    stamps = np.cumsum([0] + [90] * 10 + [20] * 22 + [70] * 9)
    video = an_object(start_times=properties(array="{" + ",".join(map(str, stamps)) + "}"))
    assert_track(read(project(clip={"video": video}))[0])


def test_moving_axes_and_reference_frames(read):
    still = {"ball": dict.fromkeys((10, 12, 14), (30, 0))}
    axes = {n: {"xorigin": x, "yorigin": 0, "angle": 0, "xscale": 10, "yscale": 10} for n, x in ((0, 0), (13, 20))}
    assert_track(read(project(still, axes=axes))[0], T[:3], np.array([3, 3, 1]), 0)
    with_cart = project(still | {"cart": {12: (10, 0), 14: (0, 0)}}, axes=axes, referenceframe="cart")
    assert_track(read(with_cart)["ball"], T[:3], np.array([2, 2, 3]), 0)


def test_project_in_latin_1_that_claims_utf_8(read):
    assert read(project().replace("ball", "bille é").encode("latin-1"))[0].name == "bille é"


def test_zipped_projects_are_read_in_place(read, tmp_path):
    files = {"top/one.trk": project(), "../two.TRK": project(), "__MACOSX/._one.trk": "\0", "videos/a.mp4": "x"}
    tracks = read(zipped(files), "a.trz")
    assert [track.name for track in tracks] == ["one ball", "two ball"]
    assert_track(tracks[1])
    assert [path.name for path in tmp_path.iterdir()] == ["a.trz"]


def test_workbook(read):
    table = [["My throw"], [], [None, "t (s)", "x (m)", "y (m)"], *([None, *row] for row in zip(T, X, Y, strict=True))]
    tracks = read(workbook(notes=[["by Ada"]], data=table), "a.xlsx")
    assert (len(tracks), tracks.length_unit) == (1, "m")
    assert_track(tracks[0])
    assert [track.name for track in read(workbook(first=table, second=table))] == ["first", "second"]


def test_a_number_that_a_spreadsheet_turned_into_a_date(read):
    table = [["t", "x", "y"], *map(list, zip(T, X, Y, strict=True))]
    table[4][2] = datetime.date(2024, 5, 1)
    with pytest.raises(InputError, match="sheet 'data': row 5, column 3: '2024-05-01"):
        read(workbook(data=table))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: project()[:900], "broken or cut off"),
        (lambda: project().replace(">20<", ">soon<"), "delta_t is 'soon'"),
        (lambda: project().replace(">50<", ">0<"), "impossible value"),
        (lambda: project().replace("PointMass", "CoordAxes"), "no point mass"),
        (lambda: project().replace("\n", '<!DOCTYPE a [<!ENTITY b "c">]>'), "DOCTYPE"),
        (lambda: zipped({"a.txt": "b"}), "no Tracker project"),
        (lambda: zipped({"a.trk": project()})[:-30], "damaged"),
        (lambda: zipped({"xl/workbook.xml": "b"}), "cannot be opened"),
        (lambda: zipped({"a.trk": bytes(200_000_001)}), "once unzipped, it is larger than the limit of 200 MB"),
        (lambda: workbook(far=[[1], *[[]] * 30_000, {1500: 1}]), "more cells, from A1"),
        (lambda: "<object>" + "<a/>" * 5_000_000, "more XML tags than the limit"),
        (lambda: "1,2\n" * 2_100_000, "more rows than the limit of 2,000,000"),
        (lambda: ("1," * 3000 + "\n") * 4, "more columns than the limit"),
    ],
)
def test_refusals(read, make, cause):
    with pytest.raises(InputError, match=cause):
        read(make())


def test_paths_that_hold_no_track(read, tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(200_000_001)
    for name, cause in (
        ("huge.csv", "200 MB"),
        ("gone.csv", "no such file"),
        (".", "folder"),
        ("a.mp4", "trackfit run"),
    ):
        with pytest.raises(InputError, match=cause):
            trackfit.read(tmp_path / name)
    with pytest.raises(InputError, match="Kinovea's own format"):
        read("<KinoveaVideoAnalysis/>", "a.kva")
