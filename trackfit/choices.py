"""The choices for one video, kept in a TOML file beside it under the names and in the syntax of the options."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from trackfit.errors import InputError
from trackfit.output import atomic_file
from trackfit.text import quoted

type Groups = tuple[tuple[str, ...], ...]
"""The options of one group say the same thing in different ways, so any one of them overrides them all."""

TRACKING: Groups = (("at",), ("ruler", "scale", "plane"), ("origin",), ("frames", "time"), ("fps",), ("camera",))
FITTING: Groups = (("clock",),)
_NAMES = [name for group in TRACKING + FITTING for name in group]
_SIZE = "video_bytes"
_HEADING = "# `trackfit run` and `trackfit track` use these choices. Options on the command line override them.\n"
_ADVICE = "Correct the file, or delete it."


def path_for(video: Path) -> Path:
    return video.parent / f"{video.name}.trackfit.toml"


def with_saved(video: Path, given: Mapping[str, Any], groups: Groups = TRACKING) -> tuple[dict[str, Any], str | None]:
    """The options given, filled in from the video's saved choices in `groups`, and a sentence that says what was used.

    An option given as None stays unset, whatever is saved.
    """
    used, note = _applicable(video, {name for group in groups if not given.keys() & group for name in group})
    return {name: value for name, value in {**used, **given}.items() if value is not None}, note


def _applicable(video: Path, wanted: set[str]) -> tuple[dict[str, Any], str | None]:
    path = path_for(video)
    if not (os.path.isfile(video) and os.path.isfile(path)):  # noqa: PTH113 (Path.is_file raises for a name too long)
        return {}, None
    saved = _read(path)
    size = video.stat().st_size
    if saved.pop(_SIZE, size) != size:
        return {}, (
            f"{path.name} was saved for a different recording with this name, so it is not used. "
            f"If it still applies, delete its {_SIZE} line."
        )
    used = {name: value for name, value in saved.items() if name in wanted}
    note = f"Using {', '.join(f'--{name}' for name in used)} from {path.name}."
    if "frames" not in wanted and used.keys() & {"ruler", "plane", "origin"}:
        note += " Its pixels are read in the first frame of the new range: pick again if the camera moves."
    return used, note if used else None


def save(video: Path, options: Mapping[str, Any]) -> None:
    """Replace the video's saved choices with the options that are not None."""
    import tomli_w

    chosen = {name: value for name, value in options.items() if value is not None}
    with atomic_file(path_for(video)) as path:
        path.write_text(_HEADING + tomli_w.dumps({**chosen, _SIZE: video.stat().st_size}), encoding="utf-8")


def _read(path: Path) -> dict[str, Any]:
    try:
        saved = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check its permissions.") from None
    except ValueError as error:
        raise InputError(
            f'{path} is not TOML in UTF-8: {error}. A line looks like: frames = "30:329". {_ADVICE}'
        ) from None
    return {name: value if name == _SIZE else _option(path, name, value) for name, value in saved.items()}


def _option(path: Path, name: str, value: Any) -> Any:
    """A saved value as the command line would have given it."""
    if name not in _NAMES:
        raise InputError(f"{path} has the key {quoted(name)}, and the known ones are {', '.join(_NAMES)}. {_ADVICE}")
    match name, value:
        case "at", str():
            return [value]
        case "at", list() if all(isinstance(item, str) for item in value):
            return value
        case "scale", int() | float():
            return float(value)
        case "fps", int() | float():
            return str(value)
        case "origin" | "frames" | "time", [int() | float() as first, int() | float() as second]:
            return f"{first}{',' if name == 'origin' else ':'}{second}"
        case "clock", "auto" | "file":
            return value
        case _, str() if name not in ("scale", "clock"):
            return value
    kinds = {"scale": "a number, without quotes", "clock": '"auto" or "file"'}
    wanted = kinds.get(name, f"text in quotes, as you would type it after --{name}")
    raise InputError(f"{path}: {name} is {quoted(value)}, and it must be {wanted}. {_ADVICE}")
