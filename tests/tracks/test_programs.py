"""Each known program's format is recognised, and gives the same throw with y up."""

import json

import numpy as np
import pandas as pd
import pytest

import trackfit
from tests.tracks.tables import T, X, Y, assert_track, commas, rows
from tests.tracks.test_containers import workbook
from trackfit import InputError

N = np.arange(len(T))
U, V = 100 + 50 * X, 400 - 50 * Y
"""The throw in an image."""
SURE = np.full(len(T), 0.98)


def in_turns(*blocks):
    return rows(*(block.splitlines() for block in blocks), sep="\n")


IMAGE_TABLES = {
    "DeepLabCut": (
        "scorer,a,a,a,a,a,a\nbodyparts,ball,ball,ball,tip,tip,tip\ncoords,x,y,likelihood,x,y,likelihood\n"
        + rows(N, U, V, SURE, U + 9, V, SURE),
        ["ball", "tip"],
    ),
    "DeepLabCut with individuals": (
        "scorer,a,a,a\nindividuals,Ada,Ada,Ada\nbodyparts,nose,nose,nose\ncoords,x,y,likelihood\n"
        + rows(N, U, V, SURE),
        ["Ada nose"],
    ),
    "SLEAP": (
        "track,frame_idx,instance.score,head.x,head.y,head.score\n"
        + in_turns(*(rows(name, N, SURE, U + 9 * n, V, SURE) for n, name in enumerate(["a", "", "b"]))),
        ["a head", "b head"],
    ),
    "trackpy": (
        ",y,x,mass,size,ecc,signal,raw_mass,ep,frame,particle\n"
        + in_turns(*(rows(N, V, U + 9 * n, "90", "2", "0.1", "8", "99", "0.1", N, f"{n}") for n in (0, 1))),
        ["0", "1"],
    ),
    "TrackMate": (
        "LABEL,ID,TRACK_ID,QUALITY,POSITION_X,POSITION_Y,POSITION_Z,POSITION_T,FRAME\n"
        + "Label,Spot ID,Track ID,Quality,X,Y,Z,T,Frame\n" * 2
        + ",,,(quality),(pixel),(pixel),(pixel),(sec),\n"
        + in_turns(*(rows("ID9", N, track, "77", U + 9 * n, V, "0", N, N) for n, track in enumerate(["4", "", "6"]))),
        ["4", "6"],
    ),
    "MTrackJ": (
        "Nr\tTID\tPID\tx [pixel]\ty [pixel]\tt [sec]\tI [val]\n"
        + "".join(rows(N, f"{n}", N + 1, U + 9 * n - 9, V, T, "183", sep="\t") for n in (1, 2)),
        ["1", "2"],
    ),
    "Manual Tracking": (
        " ,Track n°,Slice n°,X,Y,Distance,Velocity,Pixel Value\n" + rows(N, "1", N, U, V, X, Y, "20"),
        ["1"],
    ),
    "ImageJ": (" ,Area,Mean,Min,Max,XM,YM,Slice\n" + rows(N, "0", "9", N + 3, "255", U, V, N), ["object"]),
    "Icy": (
        "".join(f"track #,{n}\n,,t,x,y,z,virtual\n{rows('', '', N + 12 * n, U, V, '0', '0')}\n" for n in (0, 1)),
        ["track 0", "track 1"],
    ),
}


@pytest.mark.parametrize("program", IMAGE_TABLES)
def test_image_coordinates_get_y_up(read, program):
    content, names = IMAGE_TABLES[program]
    tracks = read(content, fps=25)
    assert [track.name for track in tracks] == names
    assert [len(track) for track in tracks] == [len(T)] * len(names)
    assert_track(tracks[0], T, U, -V)
    assert program.split()[0] in tracks.notes[0] and "negated" in " ".join(tracks.notes)


@pytest.mark.parametrize("program", [name for name in IMAGE_TABLES if name != "MTrackJ"])
def test_frames_are_not_taken_for_seconds(read, program):
    with pytest.raises(InputError, match="--fps"):
        read(IMAGE_TABLES[program][0])


def test_like_tables_of_no_program_keep_y_up(read):
    assert_track(read("frame,x,y,particle\n" + rows(N, X, Y, "1"), fps=25)[0])
    assert_track(read("frame,x,y,area\n" + rows(N, X, Y, "30"), fps=25)[0])


def test_a_deeplabcut_dataframe_loses_its_unlikely_rows():
    levels = pd.MultiIndex.from_product([["net"], ["ball"], ["x", "y", "likelihood"]])
    table = pd.DataFrame(np.column_stack([U, V, np.where(N == 5, 0.01, 1)]), columns=levels)
    tracks = trackfit.read(table.rename_axis(columns=["scorer", "bodyparts", "coords"]), fps=25)
    assert_track(tracks["ball"], T[N != 5], U[N != 5], -V[N != 5])


def kinovea_json(unit, x, y, time_unit="s", t=T):
    points = np.column_stack([x, y]).tolist()
    series = {"name": "Ball", "timeUnit": time_unit, "dataUnit": unit, "time": t.tolist(), "data": {"0": points}}
    return json.dumps({"data": {"timeseries": [series]}})


def kinovea_workbook(unit, x, y):
    header = ["Time (s)", f"X ({unit})", f"Y ({unit})"]
    key_images = [["Key images"], ["Name", "Time (s)"], *([f"{t:.2f}", t] for t in T), [], []]
    positions = [["Positions"], ["Name", *header], *(["mark", 0.5, n, 7] for n in range(4)), [], []]
    blocks = [[[name], [None, "0"], header, *zip(T, x, y, strict=True), [], []] for name in ("Ball", "Cart")]
    return workbook(Sheet1=[*key_images, *positions, *blocks[0], *blocks[1]])


@pytest.mark.parametrize("export", [kinovea_json, kinovea_workbook])
def test_kinoveas_units_and_axes(read, export):
    assert_track(read(export("cm", 100 * X, 100 * Y))["Ball"])
    assert_track(read(export("px", U, V))["Ball"], T, U, -V)
    assert_track(read(export("px", U - 320, 240 - V))["Ball"], T, U - 320, 240 - V)


def test_kinoveas_workbook_gives_only_its_trajectories(read):
    assert [track.name for track in read(kinovea_workbook("m", X, Y))] == ["Ball", "Cart"]


def test_kinoveas_timecodes(read):
    assert_track(read(kinovea_json("m", X, Y, "ms", T * 1000))[0])
    in_frames = '"Time","Ball/0/X","Ball/0/Y"\n' + rows(N, X, Y, number='"{}"')
    for content in (in_frames, kinovea_json("m", X, Y, "frames", N)):
        assert_track(read(content, fps=25)["Ball"])
        with pytest.raises(InputError, match="--fps"):
            read(content)
    assert_track(read(in_frames, fps=25, columns="frame,pixel_x,pixel_y")[0], T, X, -Y)


def logger_pro(**data_sets):
    def column(title, values):
        name, _, unit = title.partition("/")
        cells = f"<ColumnCells>\n{rows(values)}</ColumnCells>" if len(values) else ""
        return (
            f"<DataColumn><DataObjectName>{name}</DataObjectName><ColumnUnits>{unit}</ColumnUnits>{cells}</DataColumn>"
        )

    sets = (
        f"<DataSet><DataSetName>{name}</DataSetName>{''.join(column(*pair) for pair in columns.items())}</DataSet>"
        for name, columns in data_sets.items()
    )
    return f"<Document>{''.join(sets)}</Document>"


def test_logger_pro(read):
    video = {"Time/s": T, "X/cm": X * 100, "Y/cm": Y * 100, "X Velocity/cm/s": []}
    assert_track(read(logger_pro(VideoAnalysis=video, Functions={}), "a.cmbl")[0])
    runs = read(logger_pro(First=video, Latest={"Time/s": T, "Position/m": X}), "a.cmbl")
    assert_track(runs["Latest"], T, X, np.nan)


@pytest.mark.parametrize(
    ("comments", "unit", "sign"),
    [
        ("#pymecavideo\n#echelle 2.000000 m pour 310.000000 pixel\n#temps en seconde, positions en mètre\n#", "m", 1),
        ("#pymecavideo\n#echelle 1.000000 m pour 1.000000 pixel\n#temps en seconde, positions en mètre\n#", "px", 1),
        ("# version = pymecavideo 8\n# sens_y = -1\n# temps en seconde, positions en pixel\nt\tx1\ty1", "px", -1),
    ],
)
def test_pymecavideo_states_its_unit_in_a_comment(read, comments, unit, sign):
    tracks = read(f"{comments}\n" + commas(rows(T, X, Y, "", sep="\t")), "a.mecavideo")
    assert (len(tracks), tracks.length_unit) == (1, unit)
    assert_track(tracks[0], T, X, sign * Y)
