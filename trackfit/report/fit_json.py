"""fit.json: everything in a result but its rows."""

import json
import math
from collections.abc import Mapping
from dataclasses import MISSING, dataclass, fields, is_dataclass, replace
from functools import cache
from pathlib import Path, PurePath
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from trackfit.errors import InputError
from trackfit.fitting.result import Body, Clock, Kinematics, Result
from trackfit.output import PathLike
from trackfit.physics.forces import Force
from trackfit.text import printable, quoted
from trackfit.tracks.record import Track, Tracks
from trackfit.version import __version__

FORMAT_VERSION = 1
_KEYS = {"other": "with"}  # `with` cannot be the name of a field.
_LEFT_OUT_WHEN_NONE = ("other", "intervals", "aim")
_START = {"t": "t", "x": "sim_x", "y": "sim_y", "vx": "sim_vx", "vy": "sim_vy"}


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
    document = {
        "format_version": FORMAT_VERSION,
        "trackfit_version": saved.version,
        "command": saved.command,
        "source": tracks.source,
        "length_unit": tracks.length_unit,
        "scale_error": tracks.scale_error,
        "clock": result.clock,
        "objects": [_members(body) | {"start": _start(body.kinematics)} for body in result.objects],
        "notes": tracks.notes,
        "settings": {"tracks": tracks.settings, "fit": result.settings},
        "scene": tracks.scene and {"origin": tracks.scene.origin, "scale": tracks.scene.scale},
    }
    return json.dumps(as_json_value(document), indent=2, allow_nan=False)


def load_fit(path: PathLike) -> SavedResult:
    """Read a bare fit.json. Each track and its kinematics have one row: the simulation's state as the flight starts."""
    return read_document(Path(path))[0]


def read_document(path: Path) -> tuple[SavedResult, dict[str, Any] | None]:
    """What `load_fit` gives, and the origin and scale of the scene picture if there is one."""
    try:
        document = json.loads(path.read_bytes())
        if (version := document["format_version"]) > FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {version}, and trackfit {__version__} reads up to version "
                f"{FORMAT_VERSION}. Upgrade trackfit, or fit the tracks again."
            )
        return _result(document), _placing(document["scene"]) if document.get("scene") else None
    except InputError:
        raise
    except OSError as error:
        raise InputError(
            f"{path} cannot be read: {error.strerror}. `trackfit run` and `trackfit fit` write it, in the folder "
            "given with -o."
        ) from error
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        fault = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is not a fit as trackfit writes it: {fault}. Fit the tracks again.") from error


def _placing(scene: dict[str, Any]) -> dict[str, Any]:
    origin, scale = _decode(scene["origin"], tuple[float, float]), _decode(scene["scale"], float)
    if not (scale > 0 and math.isfinite(sum(origin) + scale)):
        raise ValueError("the scene has no origin or no scale")
    return {"origin": origin, "scale": scale}


def _result(document: dict[str, Any]) -> SavedResult:
    bodies = tuple(_record(Body, item, kinematics=_one_row(item.get("start", {}))) for item in document["objects"])
    if not bodies:
        raise ValueError("it lists no objects")
    for term in (term for body in bodies for term in body.terms if term.kind in Force.known):
        for name in (parameter.name for parameter in Force.known[term.kind].parameters):
            if not math.isfinite(term.parameters[name].value):
                raise ValueError(f"the {name} of {term.kind} is not a number")
    starts = ((body.name, body.kinematics) for body in bodies)
    settings = _decode(document.get("settings", {}), Mapping[str, Mapping[str, Any]])
    tracks = _record(
        Tracks,
        document,
        objects=tuple(Track(name, k.t, np.column_stack([k.sim_x, k.sim_y])) for name, k in starts),
        scene=None,
        settings=settings.get("tracks", {}),
    )
    return SavedResult(
        tracks,
        _record(Clock, document["clock"]),
        bodies,
        settings.get("fit", {}),
        _decode(document.get("command"), str | None),
        _decode(document.get("trackfit_version", __version__), str),
    )


def _start(rows: Kinematics) -> dict[str, float]:
    first = np.argmax(rows.part == "flight")
    return {key: getattr(rows, column)[first] for key, column in _START.items()}


def _one_row(start: dict[str, Any]) -> Kinematics:
    values: dict[str, Any] = {field.name: math.nan for field in fields(Kinematics)} | {"part": "flight"}
    values |= {column: _decode(start.get(key), float) for key, column in _START.items()}
    return Kinematics(**{name: np.array([value]) for name, value in values.items()})


def _members(record: Any) -> dict[str, Any]:
    return {
        _KEYS.get(name, name): value
        for name, value in vars(record).items()
        if not isinstance(value, Kinematics) and not (value is None and name in _LEFT_OUT_WHEN_NONE)
    }


def as_json_value(value: Any) -> Any:
    """Plain lists, dictionaries, finite numbers and text. A path loses its folder."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, int):
        return value
    if is_dataclass(value):
        value = _members(value)
    if isinstance(value, Mapping):
        return {key: as_json_value(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [as_json_value(item) for item in value]
    return printable(value.name if isinstance(value, PurePath) else str(value))


_hints = cache(get_type_hints)


def _record(kind: Any, members: dict[str, Any], **given: Any) -> Any:
    """A dataclass from its JSON object. Unknown keys are passed over, so that adding one needs no new version."""
    for field in fields(kind):
        key = _KEYS.get(field.name, field.name)
        required = field.default is MISSING and field.default_factory is MISSING
        if field.name not in given and (required or key in members):
            given[field.name] = _decode(members[key], _hints(kind)[field.name])
    return kind(**given)


def _decode(value: Any, kind: Any) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return None if value is None else _decode(value, next(a for a in arguments if a is not NoneType))
    if is_dataclass(kind) and isinstance(value, dict):
        return _record(kind, value)
    if origin is Mapping and isinstance(value, dict):
        return {key: _decode(item, arguments[1]) for key, item in value.items()}
    if origin is tuple and isinstance(value, list):
        kinds = [arguments[0]] * len(value) if arguments[-1] is ... else arguments
        return tuple(_decode(item, item_kind) for item, item_kind in zip(value, kinds, strict=True))
    if kind is float and (value is None or type(value) in (int, float)):
        return math.nan if value is None else float(value)
    if kind is Any or type(value) is kind or (origin is Literal and value in arguments):
        return value
    raise ValueError(f"{quoted(value)} is out of place")
