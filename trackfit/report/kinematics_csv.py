"""kinematics.csv: a row for each row of tracks.csv, on the corrected clock, beside the simulation."""

import csv
import io
from dataclasses import fields
from pathlib import Path

import numpy as np

from trackfit.errors import InputError
from trackfit.fitting.result import Kinematics, Result
from trackfit.text import cell, counted
from trackfit.tracks.record import Tracks

_ROWS_AT_ONCE = 20_000
_NUMBERS = [field.name for field in fields(Kinematics) if field.name not in ("t", "part")]
_DIMENSIONS = {
    "{}": ("x", "y", "radius", "path_length"),
    "{}_per_s": ("vx", "vy", "speed"),
    "{}_per_s2": ("ax", "ay", "pull"),
    "{}2_per_s2": ("kinetic", "raw_kinetic", "potential", "total", "lost"),
}


def column_name(name: str, length_unit: str | None) -> str:
    """For instance "sim_vx_m_per_s". Where the unit of length is not known, the name stands alone."""
    quantity = name.removeprefix("sim_")
    units = [unit.format(length_unit) for unit, names in _DIMENSIONS.items() if length_unit and quantity in names]
    return "_".join([name, *units]).replace("m2_per_s2", "j_per_kg")


def write_kinematics(result: Result, path: Path) -> None:
    names = [column_name(name, result.length_unit) for name in ("x", "y", *_NUMBERS)]
    # Times may count from 1970 and positions from a far origin, so those need every digit.
    template = "%s" + ",%.15g" * 4 + "".join(",%.15g" if name in ("sim_x", "sim_y") else ",%.10g" for name in _NUMBERS)
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(",".join(["object", "part", "t_s", "file_t_s", *names]) + "\n")
        for track, body in zip(result.tracks, result.objects, strict=True):
            name, rows = io.StringIO(), body.kinematics
            csv.writer(name, lineterminator="\n").writerow([cell(body.name)])
            start_of_line = name.getvalue().removesuffix("\n") + ","
            columns = [rows.t, track.t, *track.position.T, *(getattr(rows, number) for number in _NUMBERS)]
            for start in range(0, len(track), _ROWS_AT_ONCE):
                some = slice(start, start + _ROWS_AT_ONCE)
                values = [np.where(np.isfinite(c[some]), c[some] + 0.0, np.nan).tolist() for c in columns]
                lines = (template % row for row in zip(rows.part[some].tolist(), *values, strict=True))
                file.writelines(f"{start_of_line}{line.replace(',nan', ',')}\n" for line in lines)


def changed(fact: str) -> InputError:
    return InputError(f"{fact}, so one of them was changed after the fit. Fit tracks.csv again.")


def read_kinematics(path: Path, tracks: Tracks) -> list[Kinematics]:
    """The kinematics of each track."""
    import pandas as pd

    columns = {"t": "t_s"} | {name: column_name(name, tracks.length_unit) for name in _NUMBERS}
    places = [column_name(axis, tracks.length_unit) for axis in "xy"]
    kinds = dict.fromkeys([*places, *columns.values()], "float") | {"part": "str"}
    try:
        table = pd.read_csv(path, usecols=list(kinds), dtype=kinds)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Fit tracks.csv again.") from error
    except ValueError as error:
        raise InputError(f"{path} is not as trackfit wrote it: {error}. Fit tracks.csv again.") from error
    ends = np.cumsum([len(track) for track in tracks])
    if (timed := table.t_s.count()) != ends[-1] or len(table) != timed:
        raise changed(f"{path} has {counted(timed, 'timed row')} and tracks.csv has {ends[-1]:,}")
    positions = np.concatenate([track.position for track in tracks])
    if not (same := np.isclose(table[places], positions, rtol=1e-9, atol=0, equal_nan=True).all(axis=1)).all():
        raise changed(f"{path} and tracks.csv have different positions on line {np.argmin(same) + 2}")
    return [
        Kinematics(
            part=rows.part.to_numpy(str), **{name: rows[column].to_numpy(float) for name, column in columns.items()}
        )
        for rows in (table.iloc[end - len(track) : end] for track, end in zip(tracks, ends, strict=True))
    ]
