"""The data files of a result folder: enough to draw the report again with no video and no refit."""

import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from trackfit.errors import InputError
from trackfit.fitting.result import Result
from trackfit.output import PathLike
from trackfit.reporting.fit_json import SavedResult, read_document, to_json
from trackfit.reporting.kinematics_csv import changed, read_kinematics, write_kinematics
from trackfit.text import counted
from trackfit.tracks import Scene, read, write


def save(result: Result, folder: Path) -> None:
    from PIL import Image

    write(result.tracks, folder / "tracks.csv")
    write_kinematics(result, folder / "kinematics.csv")
    (folder / "fit.json").write_text(to_json(result) + "\n", encoding="utf-8")
    for place, track in enumerate(result.tracks):
        if track.picture is not None:
            _portrait(folder, place).parent.mkdir(exist_ok=True)
            Image.fromarray(track.picture).save(_portrait(folder, place))
    if result.tracks.scene:
        Image.fromarray(result.tracks.scene.image).save(folder / "scene.png", compress_type=zlib.Z_RLE)


def load(folder: PathLike) -> SavedResult:
    """The result that `report` wrote to this folder. The path of its fit.json will do too."""
    path = Path(folder) if Path(folder).suffix == ".json" and Path(folder).is_file() else Path(folder, "fit.json")
    saved, placing = read_document(path)
    rows = read(path.with_name("tracks.csv"))
    if len(rows) != len(saved.objects):
        raise changed(f"{path} has {counted(len(saved.objects), 'object')} and tracks.csv has {len(rows)}")
    tracks = replace(
        saved.tracks,
        objects=tuple(
            replace(track, name=saved[place].name, picture=_read_portrait(path.parent, place))
            for place, track in enumerate(rows)
        ),
        scene=Scene(_read_picture(path.with_name("scene.png")), placing.origin, placing.scale) if placing else None,
    )
    kinematics = read_kinematics(path.with_name("kinematics.csv"), tracks)
    bodies = tuple(replace(body, kinematics=own) for body, own in zip(saved.objects, kinematics, strict=True))
    return replace(saved, tracks=tracks, objects=bodies)


def _portrait(folder: Path, place: int) -> Path:
    return folder / "objects" / f"{place + 1}.png"


def _read_portrait(folder: Path, place: int) -> NDArray[np.uint8] | None:
    return _read_picture(path) if (path := _portrait(folder, place)).is_file() else None


def _read_picture(path: Path) -> NDArray[np.uint8]:
    from PIL import Image

    try:
        with Image.open(path, formats=["PNG"]) as picture:
            return np.asarray(picture.convert("RGB"))
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(f"{path} is missing or damaged. Put it back, or run trackfit on the video again.") from error
