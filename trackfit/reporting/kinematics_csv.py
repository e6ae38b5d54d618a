"""kinematics.csv: a row for each row of tracks.csv, on the corrected clock, beside the simulation."""

from dataclasses import fields
from pathlib import Path

import numpy as np

from trackfit.errors import InputError
from trackfit.fitting.result import Kinematics, Result
from trackfit.text import counted
from trackfit.tracks.csv_table import write_csv
from trackfit.tracks.record import Tracks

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
    unit = result.length_unit
    tables = (
        {"object": np.full(len(track), body.name, object), "part": body.kinematics.part}
        | {"t_s": body.kinematics.t, "file_t_s": track.t}
        | {column_name(axis, unit): values for axis, values in zip("xy", track.position.T, strict=True)}
        | {column_name(name, unit): getattr(body.kinematics, name) for name in _NUMBERS}
        for track, body in zip(result.tracks, result.objects, strict=True)
    )
    # Times may count from 1970 and positions from a far origin, so those need every digit.
    rounded = {column_name(name, unit) for name in _NUMBERS if name not in ("sim_x", "sim_y")}
    with path.open("w", encoding="utf-8", newline="") as file:
        write_csv(file, tables, rounded=rounded)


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
