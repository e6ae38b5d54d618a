"""A table saved in any usual way gives the clean table's numbers, or a message that names the cause."""

import numpy as np
import pytest

from tests.tracks.tables import X2, Y2, T, X, Y, assert_track, commas, rows
from trackfit import InputError, UsageError

BODY = rows(T, X, Y)
LINES = BODY.splitlines(keepends=True)
CLEAN = "t,x,y\n" + BODY
N = np.arange(len(T))
VX, VY = np.gradient(X, T), np.gradient(Y, T)
VX[[0, -1]] = VY[[0, -1]] = np.nan


def with_line(line, place=4):
    return "t,x,y\n" + "".join([*LINES[:place], line + "\n", *LINES[place:]])


ONE_OBJECT = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "markdown": "| t | x | y |\n|---|---|---|\n" + rows("", T, X, Y, "", sep=" | "),
    "comma and space": CLEAN.replace(",", ", "),
    "aligned": "     t      x      y\n" + rows(T, X, Y, sep="", number="{:9.4f}"),
    "tabs and spaces": "t x y\n" + rows(rows(T, X, sep="\t").splitlines(), Y, sep="  "),
    "decimal commas": "t;x;y\n" + commas(rows(T, X, Y, sep=";")),
    "decimal commas and spaces": "t x y\n" + commas(rows(T, X, Y, sep=" ")),
    "quoted decimal commas": "t,x,y\n" + commas(rows(T, X, Y, number='"{:.4f}"')),
    "one column with decimal commas": "t;x;y\n" + rows(commas(rows(T)).split(), X, Y, sep=";"),
    "unicode minus": "t,x,y\n" + rows(T, X, Y, number="{:.5E}").replace("-", "−"),
    "windows lines": CLEAN.replace("\n", "\r\n"),
    "old mac lines": CLEAN.replace("\n", "\r"),
    "utf-8 with a mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows-1252": ("Durée;x;Höhe\n" + rows(T, X, Y, sep=";")).encode("cp1252"),
    "title and details": "Throw 3, by Ada\nRate,25\nSize,640,480\n\n" + CLEAN,
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "comments": "# time in s, position in m\n# scale 1.0 m for 200 px\n" + rows(T, X, Y, sep="\t"),
    "comments over spaces": "# time in s, x and y in m\n" + rows(T, X, Y, sep=" "),
    "numpy header": "# t y x\n" + rows(T, Y, X, sep=" "),
    "comment between rows": with_line("# the top, 2 frames on"),
    "remark between rows": with_line("top of the flight"),
    "empty rows": with_line("\n,,\n  ") + ",,\n\n",
    "frame without a point": with_line("0.14,,"),
    "missing value": with_line("0.14,#DIV/0!,n/a"),
    "summary": CLEAN + "\nMean,0.16,1.5\nSlope,2.1,\n",
    "total in another column": "note,t,x,y\n" + rows("", T, X, Y) + "Total,2.64,1.9,18.3\n",
    "results below": CLEAN + "\ntime,height\n0.3,1.66\n",
    "velocities below": CLEAN + "\nt,vx,vy\n" + rows(T, X2, Y2),
    "header again": with_line("t,x,y", 6),
    "other order and case": "Y,T,X\n" + rows(Y, T, X),
    "empty margins": ",,,,\n,,t,x,y\n" + rows("", "", T, X, Y),
    "pandas index": ",t,x,y\n" + rows(N, T, X, Y),
    "row ids": "id,t,x,y\n" + rows(N, T, X, Y),
    "trailing separators": "t,x,y,\n" + BODY,
    "derived columns": "t,v_{x},a_x,x,y,v_{y},θ_{r},pixel_{x},pixel_{y}\n" + rows(T, VX, X2, X, Y, VY, Y2, X2, Y2),
    "velocities by word": "Time,X Velocity,X Position,Y Position,yError\n" + rows(T, VX, X, Y, Y2),
    "group names": ",Velocity,,Position,\nt,x,y,x,y\n" + rows(T, VX, VY, X, Y),
    "run together": "timeMs,posX,ypos\n" + rows(T * 1000, X, Y),
    "russian": "Время, мс;x;y\n" + rows(T * 1000, X, Y, sep=";"),
    "clock times": "time,x,y\n" + rows([f"0:{t:05.2f}" for t in T], X, Y),
    "still z": "t,x,y,z\n" + rows(T, X, "0", Y),
    "short names": "time,cx,cy\n" + BODY,
    "loose names": "Time,Horizontal distance,Height\n" + BODY,
    "unknown unit": "t,x [tiles],y [tiles]\n" + BODY,
    "worked columns": "t²,t,x,y,x²,log y,x_smooth,y_smooth,x0,y0\n" + rows(T**2, T, X, Y, X**2, X2, X, Y, "1", "2"),
    "remarks": "t,x,y,label\n" + rows(T, X, Y, ["up"] * 7 + ["down"] * 5),
    "unlabelled mean": CLEAN + "\n0.22,0.16,1.5\n",
    "unlabelled sum": CLEAN + rows([T.sum()], [X.sum()], [Y.sum()]),
    "on its side": rows([*"txy"], *np.column_stack([T, X, Y])),
    "all in one column": rows([f'"{line}"' for line in CLEAN.split()]),
    "bare with a speed": rows(T, X, Y, np.hypot(VX, VY)),
    "a minimum is no time": "Min,t,x,y\n" + rows(N, T, X, Y),
    "the time has the unit": "tid,x,y,t [sec]\n" + rows("7", X, Y, T),
    "one time in two units": "t (s),t (ms),x,y\n" + rows(T, T * 1000, X, Y),
    "shuffled": "t,x,y\n" + "".join(np.random.default_rng(0).permutation(LINES)),
    "backwards": "t,x,y\n" + "".join(LINES[::-1]),
    "halves swapped": "t,x,y\n" + "".join(LINES[6:] + LINES[:6]),
    "a row twice": with_line(LINES[3].strip()),
    "pasted twice": CLEAN + BODY,
    "bare": BODY,
    "bare under a title": "Second throw\n" + rows(T, X, Y, sep=" "),
    "bare with velocities": rows(T, X, Y, VX, VY),
    "bare with a radius": rows(T, X, Y, np.hypot(X, Y)),
    "bare with frames": rows(N, T, X, Y),
    "bare backwards": "".join(LINES[::-1]),
}
IN_METRES = {
    "brackets": "t (ms),x [cm],y (mm)\n" + rows(T * 1000, X * 100, Y * 1000),
    "capitals": "ZEIT (IN S),X_CM,Y_M\n" + rows(T, X * 100, Y),
    "suffixes": "t_ms,x_cm,y_m\n" + rows(T * 1000, X * 100, Y),
    "slashes": "t/s,x / cm,y/cm,vx / m/s\n" + rows(T, X * 100, Y * 100, VX),
    "words": "Zeit in s;x in cm;Höhe in cm\n" + rows(T, X * 100, Y * 100, sep=";"),
    "brackets between spaces": "Zeit (in s) x (in cm) y (in cm)\n" + rows(T, X * 100, Y * 100, sep=" "),
    "unit row": "Pointages\nt;x;y\n(ms);(cm);(cm)\n" + rows(T * 1000, X * 100, Y * 100, sep=";"),
    "bare unit row": "t\tX1\tY1\ns\tm\tm\nTemps\tAbscisse\tOrdonnée\n" + rows(T, X, Y, sep="\t"),
    "unit row with velocities": "t,x,y,vx\nms,cm,cm,cm/s\n" + rows(T * 1000, X * 100, Y * 100, VX),
    "units said twice": "t_s,x_m,y_m\ns,m,m\n" + BODY,
    "pixels too": "t,x_px,y_px,x_m,y_m\n" + rows(T, X2, Y2, X, Y),
    "logger pro": '"Video: Time (s)","Video: X (m)","Video: Y (m)","Video: X Velocity (m/s)"\n' + rows(T, X, Y, VX),
}
TWO_OBJECTS = {
    "suffixes": ("t,x_a,x_b,y_a,y_b\n" + rows(T, X, X2, Y, Y2), "a", "b"),
    "capitals": ("t,xA,yA,xB,yB\n" + rows(T, X, Y, X2, Y2), "A", "B"),
    "numbers": ("t,X1,Y1,Vx1,X2,Y2\n" + rows(T, X, Y, VX, X2, Y2), "1", "2"),
    "letters that are units": ("t,x_M,y_M,x_N,y_N\n" + rows(T, X, Y, X2, Y2), "M", "N"),
    "prefixes": ("t,Ball x,Ball y,Cart x,Cart y\n" + rows(T, X, Y, X2, Y2), "Ball", "Cart"),
    "tracker": ("#multi:\n,mass A,,mass B,,\nt,x,y,x,y,\n" + rows(T, X, Y, X2, Y2), "mass A", "mass B"),
    "names in a row": ("A,B\nt,x,y,x,y\n" + rows(T, X, Y, X2, Y2), "A", "B"),
    "own clocks": ("A;;;;B;;\nt;x;y;;t;x;y\n" + rows(T, X, Y, "", T, X2, Y2, sep=";"), "A", "B"),
    "kinovea": (
        '"Time","Ball/0/X","Ball/0/Y","a/b/0/X","a/b/0/Y"\n' + rows(T, X, Y, X2, Y2, number='"{}"'),
        "Ball",
        "a/b",
    ),
    "kinovea text": (
        f"#Kinovea\n#T X Y\n\n# Ball\n{rows(T, X, Y, sep=' ')}\n# Red cart\n{rows(T, X2, Y2, sep=' ')}",
        "Ball",
        "Red cart",
    ),
    "logger pro": ("V: Time,V: X,V: Y,V: X 2,V: Y 2\n" + rows(T, X, Y, X2, Y2), "V", "V 2"),
    "long": ("t,x,y,Name\n" + rows(T, X, Y, "007") + rows(T, X2, Y2, "nan"), "007", "nan"),
    "long, with a slip": ("id,t,x,y\n" + rows(["A."] + ["a"] * 11, T, X, Y) + rows("b", T, X2, Y2), "a", "b"),
    "long, names with numbers": ("name,t,x,y\n" + rows("1 2 a", T, X, Y) + rows("1 2 b", T, X2, Y2), "1 2 a", "1 2 b"),
    "long, named once": (
        "id,t,x,y\n" + rows(["a"] + [""] * 11, T, X, Y) + rows(["b"] + [""] * 11, T, X2, Y2),
        "a",
        "b",
    ),
    "long, in turns": (
        "t,colour,x,y\n" + rows(rows(T, "red", X, Y).split(), rows(T, "blue", X2, Y2).split(), sep="\n"),
        "red",
        "blue",
    ),
    "stacked with headers": (f"Ball\n{CLEAN}\nCart\nt,y,x\n{rows(T, Y2, X2)}", "Ball", "Cart"),
    "stacked with the same header": (f"{CLEAN}\nt,x,y\n{rows(T, X2, Y2)}", "object 1", "object 2"),
    "stacked": (CLEAN + rows(T, X2, Y2), "object 1", "object 2"),
    "bare": (rows(T, X, Y, X2, Y2), "object 1", "object 2"),
    "bare with own clocks": (rows(T, X, Y, T, X2, Y2), "object 1", "object 2"),
    "bare and long": (rows("a", T, X, Y) + rows("b", T, X2, Y2), "a", "b"),
}
REFUSED = {
    "empty": ("", "empty"),
    "prose": ("Dear reader,\nnothing here.\n", "no rows of numbers"),
    "header only": ("t,x,y\n", "no rows of numbers"),
    "one column": ("y\n" + rows(Y), "only one column"),
    "two rows": ("t,x,y\n" + "".join(LINES[:2]), "only 2 rows"),
    "infinity": (with_line("0.14,inf,1"), "line 6, column 2: 'inf' is infinite"),
    "brackets": (with_line("0.14,(0.2),1"), "line 6, column 2: '(0.2)'"),
    "units in cells": ("t,x,y\n" + rows(T, X, Y, number="{} m"), "'0.44 m' are not plain numbers"),
    "commas with two jobs": ("t,x,y\n" + commas(BODY), "line 2 has 5 cells and the header has 3"),
    "bare commas with two jobs": (commas(BODY), "both the separator and the decimal mark"),
    "thousands": ("t;x;y\n" + rows(T, [f"{x:,}" for x in range(994, 1006)], Y, sep=";"), "'1,000' may be a decimal"),
    "unclosed quote": (with_line('"0.14,1,1'), "line 6 has an unclosed quote"),
    "frames": ("frame,x,y\n" + rows(N, X, Y), "--fps"),
    "bare frames": (rows(N, X, Y), "--fps"),
    "milliseconds": ("Time,x,y\n" + rows(T * 1000, X, Y), "may be milliseconds"),
    "frames called time": ("Time,x,y\n" + rows(N, X, Y), "If they are frames, give --fps"),
    "microseconds": ("Time,x,y\n" + rows(T * 1e6, X, Y), "go up by 40000 and have no unit"),
    "two times": ("time,x,y,t\n" + rows(T / 8, X, Y, T), "'time' and 't' may each be the time"),
    "an angle with no unit": ("t,angle\n" + rows(T, X), "state its unit"),
    "unknown time unit": ("t (jiffy),x,y\n" + BODY, "'jiffy'"),
    "unknown names": ("alpha,beta,gamma\n" + BODY, "'alpha', 'beta', 'gamma'"),
    "only velocities": ("t,vx,vy\n" + BODY, "no column with numbers is named as a position"),
    "only velocities, in a comment": ("#t,vx,vy\n" + BODY, "no column with numbers is named as a position"),
    "three dimensions": ("t,x,y,z\n" + rows(T, X, Y, Y2), "in a plane"),
    "three bare positions": (rows(T, X, Y, Y2), "3 columns that may be positions"),
    "bare with time last": (rows(Y, X2, T), "does not look like time"),
    "mixed units": ("t,x_m,y_px\n" + BODY, "one unit"),
    "objects in turns": ("t,x,y\n" + rows(BODY.split(), rows(T, X2, Y2).split(), sep="\n"), "same time"),
    "binary": (bytes(range(256)) * 9, "not text"),
    "other xml": ("<?xml version='1.0'?><Document/>", "not a Tracker project"),
    "a result": ('{"format_version": 1}', "tracks.csv"),
}


@pytest.mark.parametrize("form", ONE_OBJECT)
def test_one_object(read, form):
    tracks = read(ONE_OBJECT[form])
    assert (len(tracks), tracks.length_unit, tracks[0].name) == (1, None, "object")
    assert_track(tracks[0])


@pytest.mark.parametrize("form", IN_METRES)
def test_units(read, form):
    tracks = read(IN_METRES[form])
    assert (len(tracks), tracks.length_unit) == (1, "m") and tracks[0].name != "m"
    assert_track(tracks[0])


@pytest.mark.parametrize("form", TWO_OBJECTS)
def test_two_objects(read, form):
    content, *names = TWO_OBJECTS[form]
    tracks = read(content)
    assert [track.name for track in tracks] == names
    assert_track(tracks[0])
    assert_track(tracks[1], T, X2, Y2)


@pytest.mark.parametrize("form", REFUSED)
def test_refusals_name_the_file_and_the_cause(read, form):
    content, cause = REFUSED[form]
    with pytest.raises(InputError, match=r"table\.csv: ") as error:
        read(content)
    assert cause in str(error.value)


@pytest.mark.parametrize(
    "word", ["Zeit", "temps", "tiempo", "tempo", "tijd", "tid", "czas", "čas", "aika", "idő", "χρόνος"]
)
def test_time_in_other_languages(read, word):
    assert_track(read(f"x;{word.upper()};y\n" + rows(X, T, Y, sep=";"))[0])


@pytest.mark.parametrize(
    ("form", "said"),
    [
        ("shuffled", "out of order"),
        ("a row twice", "repeated"),
        ("missing value", "line 6"),
        ("header again", "repeated at line 8"),
        ("total in another column", "totals"),
        ("derived columns", "'v_{x}' = not used"),
        ("bare", "1 = time in s, 2 = x, 3 = y"),
    ],
)
def test_what_was_done_is_said(read, form, said):
    assert said in " ".join(read(ONE_OBJECT[form]).notes)


def test_one_coordinate(read):
    assert_track(read("Weg,Zeit\n" + rows(X, T))[0], T, X, np.nan)
    assert_track(read("t,x,y\n" + rows(T, "", Y))[0], T, np.nan, Y)
    assert_track(read("Time,Height of the ball (m)\n" + rows(T, Y))[0], T, np.nan, Y)
    assert_track(read(rows(T, Y))[0], T, np.nan, Y)
    assert_track(read(rows(T, Y, VY))[0], T, np.nan, Y)


@pytest.mark.parametrize(
    "second",
    [
        "t,x,y\n" + rows(T + 0.48, X2, Y2),
        "t,x,y\n" + rows(T + 9, X + 1, Y),
        "run,2\nt,x,y\n" + rows(T + 0.48, X + 1, Y),
    ],
    ids=["elsewhere", "later", "titled"],
)
def test_a_later_track_under_its_own_header_is_not_joined(read, second):
    assert [len(track) for track in read(CLEAN + second)] == [12, 12]


@pytest.mark.parametrize(("title", "columns"), [("angle (deg)", None), ("θ [°]", None), ("swing", "t,angle_deg")])
def test_an_angle_alone(read, title, columns):
    [track] = read(f"t,{title}\n" + rows(T, np.degrees(Y)), columns=columns)
    assert_track(track, T, np.nan * T, np.nan)
    np.testing.assert_allclose(track.angle, Y)


def test_unlikely_rows_are_left_out(read):
    tracks = read("t,x,y,confidence\n" + rows(T, X, Y, np.where(N == 4, 0.02, 0.9)))
    assert_track(tracks[0], T[N != 4], X[N != 4], Y[N != 4])
    assert "line 6" in " ".join(tracks.notes)


def test_whole_seconds_on_a_clock_need_no_unit(read):
    assert_track(read("time,x,y\n" + rows([f"0:{n:02}" for n in N], X, Y))[0], N)


def test_pixels_stay_pixels_and_image_rows_point_down(read):
    assert read("t,x (px),y (px)\n" + BODY).length_unit == "px"
    assert_track(read("t,pixelx,pixely\n" + BODY)[0], T, X, -Y)


def test_thousands_beside_decimals(read):
    for group, mark in (",.", ".,", "\N{NO-BREAK SPACE},", "'."):
        cells = [f"{x:,.1f}".translate({44: group, 46: mark}) for x in X * 10_000]
        assert_track(read("t;x;y\n" + rows(T, cells, Y, sep=";"))[0], T, X * 10_000, Y)


def test_single_spaces_keep_empty_cells(read):
    late = np.where(N < 3, np.nan, 1)
    tracks = read("t x y x y \n" + rows(T, X * late, Y * late, X2, Y2, sep=" "))
    assert_track(tracks[0], T[3:], X[3:], Y[3:])
    assert_track(tracks[1], T, X2, Y2)


def test_true_velocities_beside_noisy_positions(read):
    t = np.arange(200) / 200
    x, y = np.array([2 * t, 3 * t - 4.9 * t**2]) + np.random.default_rng(0).normal(0, 0.01, (2, 200))
    assert len(read(rows(t, x, y, 2 + 0 * t, 3 - 9.8 * t))) == 1


def test_columns_option(read):
    assert_track(read("a,b,c,d\n" + rows(Y * 100, N, T * 1000, X), columns="y_cm,_,t_ms,x_m")[0])
    assert_track(read("when (ms),x,y\n" + rows(T * 1000, X, Y), columns=["t", "x", "y"])[0])
    assert len(read(rows(T, X, Y, VX, VY), columns="t,x,y,x,y")) == 2
    with pytest.raises(UsageError, match="'why'"):
        read(BODY, columns="t,x,why")
    with pytest.raises(InputError, match="column 4"):
        read(BODY, columns="t,x,y,x,y")


def test_fps(read):
    assert_track(read("Frame,x,y\n" + rows(N + 50, X, Y), fps=25)[0], T + 2)
    assert_track(read("Time,x,y\n" + rows(N, X, Y), fps=25)[0])
    assert_track(read(rows(N, X, Y), fps="50/2")[0])
    assert_track(read("x,y\n" + rows(X, Y), fps=25)[0])
    assert_track(read(CLEAN, fps=250)[0], T / 10)


def test_parts_include_both_ends(read):
    assert_track(read(CLEAN, time="0.12:0.28")[0], T[3:8], X[3:8], Y[3:8])
    assert_track(read(CLEAN, frames=(3, 7))[0], T[3:8], X[3:8], Y[3:8])
    with pytest.raises(InputError, match=r"runs from 0 s to 0\.44 s"):
        read(CLEAN, time="5:")
