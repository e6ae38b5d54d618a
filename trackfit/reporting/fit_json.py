"""fit.json: everything in a result but its rows."""

import json
import math
from dataclasses import dataclass, fields, replace
from pathlib import Path, PurePath
from typing import Annotated, Any

import msgspec
import numpy as np

from trackfit.errors import InputError
from trackfit.fitting.result import Body, Clock, Kinematics, Result
from trackfit.output import PathLike
from trackfit.physics.restoring import check_terms
from trackfit.reporting.migration import with_present_keys
from trackfit.text import printable
from trackfit.tracks.record import Track, Tracks
from trackfit.version import __version__

FORMAT_VERSION = 1
_LEFT_OUT_WHEN_NONE = ("other", "intervals", "aim", "schedule")
_MAY_NOT_EXIST = ("value", "error", "rms", "loses_by", "t", "x", "y", "vx", "vy")
"""Numbers that are NaN in a record and null in the file."""
_START = {"t": "t", "x": "sim_x", "y": "sim_y", "vx": "sim_vx", "vy": "sim_vy"}


class Placing(msgspec.Struct):
    """Where the scene's picture lies in the world."""

    origin: tuple[float, float]
    scale: Annotated[float, msgspec.Meta(gt=0)]


class _Document(msgspec.Struct, kw_only=True):
    """Unknown keys are passed over, so that adding one needs no new version."""

    format_version: int = FORMAT_VERSION
    trackfit_version: str = __version__
    command: str | None = None
    source: str = ""
    length_unit: str | None = None
    scale_error: float = 0.0
    time_error: float = 0.0
    game_pixel: Annotated[int, msgspec.Meta(ge=1)] = 1
    pixel_size: Annotated[float, msgspec.Meta(ge=0)] = 0.0
    clock: Clock
    objects: Annotated[list[dict[str, Any]], msgspec.Meta(min_length=1)]
    notes: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    settings: dict[str, dict[str, Any]] = {}
    scene: Placing | None = None


_OF_TRACKS = ("source", "length_unit", "scale_error", "time_error", "game_pixel", "pixel_size", "notes", "doubts")


@dataclass(frozen=True, eq=False)
class SavedResult(Result):
    """A result that remembers what made it."""

    command: str | None = None
    version: str = __version__


def stamped(result: Result, command: str | None = None) -> SavedResult:
    """The result with this command, or with the one that it was saved with."""
    saved = SavedResult(**vars(result))
    return replace(saved, command=command or saved.command)


def to_json(result: Result) -> str:
    """The text of fit.json. It is strict JSON: a number that does not exist is null."""
    saved, tracks = stamped(result), result.tracks
    document = _Document(
        trackfit_version=saved.version,
        command=saved.command,
        clock=result.clock,
        objects=[_members(body) for body in result.objects],
        settings={"tracks": dict(tracks.settings), "fit": dict(result.settings)},
        scene=Placing(tracks.scene.origin, tracks.scene.scale) if tracks.scene else None,
        **{name: getattr(tracks, name) for name in _OF_TRACKS},
    )
    return json.dumps(as_json_value(document), indent=2, allow_nan=False)


def load_fit(path: PathLike) -> SavedResult:
    """Read a bare fit.json. Each track and its kinematics have one row: the simulation's state as the flight starts."""
    return read_document(Path(path))[0]


def read_document(path: Path) -> tuple[SavedResult, Placing | None]:
    """What `load_fit` gives, and the origin and scale of the scene picture if there is one."""
    try:
        document = json.loads(path.read_bytes(), object_hook=_as_in_records)
        if (version := document["format_version"]) > FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {version}, and trackfit {__version__} reads up to version "
                f"{FORMAT_VERSION}. Upgrade trackfit, or fit the tracks again."
            )
        decoded = msgspec.convert(document, _Document)
        return _result(decoded), decoded.scene
    except InputError:
        raise
    except OSError as error:
        raise InputError(
            f"{path} cannot be read: {error.strerror}. `trackfit run` and `trackfit fit` write it, in the folder "
            "given with -o."
        ) from error
    except (msgspec.MsgspecError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        fault = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is not a fit as trackfit writes it: {fault}. Fit the tracks again.") from error


def _result(document: _Document) -> SavedResult:
    bodies = tuple(map(_body, document.objects))
    starts = ((body.name, body.kinematics) for body in bodies)
    tracks = Tracks(
        tuple(Track(name, k.t, np.column_stack([k.sim_x, k.sim_y])) for name, k in starts),
        settings=document.settings.get("tracks", {}),
        **{name: getattr(document, name) for name in _OF_TRACKS},
    )
    settings = document.settings.get("fit", {})
    return SavedResult(tracks, document.clock, bodies, settings, document.command, document.trackfit_version)


def _body(members: dict[str, Any]) -> Body:
    start = msgspec.convert(members.get("start", {}), dict[str, float])
    row: dict[str, Any] = {field.name: math.nan for field in fields(Kinematics)} | {"part": "flight"}
    row |= {column: start.get(key, math.nan) for key, column in _START.items()}
    members = with_present_keys(members) | {"kinematics": row}
    body = msgspec.convert(members, Body, dec_hook=lambda _, value: np.array([value]))
    check_terms(body.terms)
    return body


def _members(body: Body) -> dict[str, Any]:
    rows, first = body.kinematics, np.argmax(body.kinematics.part == "flight")
    start = {key: getattr(rows, column)[first] for key, column in _START.items()}
    return {name: value for name, value in vars(body).items() if value is not rows} | {"start": start}


def _as_in_records(members: dict[str, Any]) -> dict[str, Any]:
    if isinstance(members.get("kind"), str) and "with" in members:
        members["other"] = members.pop("with")
    return members | {key: math.nan for key in _MAY_NOT_EXIST if members.get(key, 0) is None}


def as_json_value(value: Any) -> Any:
    """Plain lists, dictionaries, finite numbers and text. A path loses its folder."""
    return _as_in_file(msgspec.to_builtins(value, enc_hook=_plain))


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    return value.name if isinstance(value, PurePath) else str(value)


def _as_in_file(value: Any) -> Any:
    match value:
        case float():
            return value if math.isfinite(value) else None
        case str():
            return printable(value)
        case list() | tuple():
            return list(map(_as_in_file, value))
        case {"kind": str()}:
            kept = (key for key, item in value.items() if item is not None or key not in _LEFT_OUT_WHEN_NONE)
            return {"with" if key == "other" else key: _as_in_file(value[key]) for key in kept}
        case dict():
            return {key: _as_in_file(item) for key, item in value.items()}
    return value
