"""What a column is, from its header or from --columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from trackfit.errors import UsageError
from trackfit.text import one_line, quoted
from trackfit.tracks import vocabulary as words
from trackfit.tracks.vocabulary import fold

AXES = ("x", "y")
SCREEN = ("screen_x", "screen_y")
POSITIONS = (*AXES, "z", *SCREEN)
FACTS = ("scale_error", "time_error", "game_pixel", "pixel_size", "doubts")
"""Columns of tracks.csv that are about the whole table."""
_LONGEST_HEADER = 120
_BRACKETS = re.compile(r"(?i)[(\[]\s*(?:(?:in|en|em|i)\s+)?([^()\[\]]*?)\s*[)\]]")
_PER_TIME = re.compile(r"/\s*s(?:ec)?(?![a-z])|[²³^]|s\s*[-−⁻]\s*[12¹²]")
_LENGTH_PER_TIME = re.compile(r"(?i)(?<![a-z])(?:[ckm]?m|px)(?:\s*/\s*|_per_|_|p)s(?:ec)?[2²]?$")
_PREFIX = re.compile(r"(.+?)(?:/0)?[:/]\s*([^:/]+)")
_TOKEN = re.compile(r"[^\W_]+|°")
# Where words run together: ballX, x1, xA, posx, pixelx, xpos.
_RUN_TOGETHER = re.compile(
    r"(?<=[a-z]{2})(?=[A-Z])|(?<=^[xytXYT])(?=\d+$|[A-Z]$)"
    r"|(?i:(?:(?<=^pos)|(?<=^pixel))(?=[xy]$)|(?<=^[xy])(?=pos|coord))"
)
_UNITS_OF = {"t": words.SECONDS.keys(), "angle": words.RADIANS.keys()}


@dataclass(frozen=True)
class Column:
    role: str | None = None
    """t, frame, object, x, y, z, screen_x, screen_y, angle, quality, likelihood, object_height or one of `FACTS`."""
    owner: str = ""
    """The object that the header names, if it does."""
    unit: str = ""
    title: str = ""
    weak: bool = False
    """Used only if no other column has the role: "height" gives way to "y", and "step" to "frame"."""


def parse_header(title: str, unit_below: str = "") -> Column:
    """A header is [object:] words [(unit)]. One word gives the role, and the others the unit or the object."""
    title = one_line(title[:_LONGEST_HEADER])
    text = title.lstrip("#% ")
    if (key := fold(text).replace(" ", "_")) in ("quality", *FACTS):
        return Column(key, title=title)
    if own := re.fullmatch(r"object_height(?:_(\w+))?", key):
        return Column("object_height", unit=own[1] or "", title=title)
    bracketed = _BRACKETS.findall(text)
    unit = fold(bracketed[-1] if bracketed else unit_cell(unit_below))
    text = _BRACKETS.sub(" ", text).strip()
    unused = Column(unit=unit, title=title)
    owner, is_rate = "", bool(_PER_TIME.search(unit) or _LENGTH_PER_TIME.search(text) or text.endswith("'"))
    if (prefix := _PREFIX.fullmatch(text)) and fold(prefix[2]) not in words.UNITS:
        owner, text = prefix.groups()
    tokens = [part for token in _TOKEN.findall(text) for part in _RUN_TOGETHER.split(token)]
    role, weak, rest = _role(tokens)
    if role is None or is_rate or any(fold(token) in words.DERIVED for token in rest):
        return unused
    if role == "object":
        is_plain = all(fold(token) in words.OBJECT | words.FILLER for token in rest)
        return Column(role, title=title) if is_plain else unused
    # In x_M the capital is a name, and in X_M it is the metre.
    is_initial = len(tokens[-1]) == 1 and tokens[-1].isupper() and not text.isupper()
    suffix = fold(rest[-1]) if rest[-1:] == tokens[-1:] and not is_initial else ""
    if is_unit_of(role, suffix) and unit in ("", suffix):
        unit = fold(rest.pop())
    if role in AXES and any(fold(token) in words.IMAGE for token in rest):
        role, unit = f"screen_{role}", "px"
    rest = [token for token in rest if fold(token) not in words.FILLER | words.IMAGE]
    if (weak and rest and role not in AXES) or (role == "angle" and unit not in words.RADIANS):
        return unused
    if role in AXES and bracketed and not is_unit_of(role, unit):
        rest, unit = [*rest, bracketed[-1]], ""
    if role == "t" and unit in words.FRAME | words.COUNTER:
        role, unit = "frame", ""
    return Column(role, " ".join([owner, *rest]).strip(), unit, title, weak)


def is_unit_of(role: str, unit: str) -> bool:
    return unit in _UNITS_OF.get(role, words.METRES.keys() | words.PIXELS)


def unit_cell(cell: str) -> str:
    """The unit in a cell such as "(m)" or "in s"."""
    found = _BRACKETS.fullmatch(cell if cell.startswith(("(", "[")) else f"({cell})")
    return found[1] if found else cell


def is_unit_row(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell]
    known = sum(fold(unit_cell(cell)) in words.UNITS for cell in filled if len(cell) < _LONGEST_HEADER)
    return known >= min(2, len(filled)) > 0


def parse_columns_option(option: str | Sequence[str]) -> list[Column]:
    """The columns that --columns names. Those that a track has no use for, such as vx, are skipped."""
    names = [name.strip() for name in (re.split("[,;]", option) if isinstance(option, str) else option)]
    columns = [replace(parse_header("angle_rad" if name == "angle" else name), weak=False) for name in names]
    advice = (
        "Name each column in order, such as t,x,y or frame,_,x_cm,y_cm: t, frame, x, y, angle, object, or _ to skip."
    )
    for name, column in zip(names, columns, strict=True):
        if column.role is None and not re.fullmatch(r"[-_]?|skip|[va]_?[xy]?\d*|r", name, re.IGNORECASE):
            raise UsageError(f"--columns names {quoted(name)}, which is not a kind of column. {advice}")
    if not any(column.role in (*AXES, *SCREEN, "angle") for column in columns):
        raise UsageError(f"--columns {quoted(','.join(names))} names no x, y or angle. {advice}")
    return columns


def _role(tokens: list[str]) -> tuple[str | None, bool, list[str]]:
    """The role that the first telling word gives, whether it is weak, and the other words."""
    folded = [fold(token) for token in tokens]
    if len(folded) == 1 and folded[0] in words.TIME_BY_UNIT:
        return "t", True, tokens
    if folded and folded[0] in words.SWING and all(word in words.RADIANS for word in folded[1:]):
        return "angle", True, tokens[1:]
    for role, known, weak in (
        ("x", words.X, False),
        ("y", words.Y, False),
        ("z", {"z"}, False),
        ("t", words.TIME, False),
        ("frame", words.FRAME, False),
        ("angle", words.ANGLE, False),
        ("likelihood", words.LIKELIHOOD, False),
        ("y", words.HEIGHT, True),
        ("x", words.POSITION, True),
        ("object", words.OBJECT, False),
        ("x", words.DISTANCE, True),
        ("x", words.SHORT_X, True),
        ("y", words.SHORT_Y, True),
        ("frame", words.COUNTER, True),
    ):
        # A short weak word, such as the s of "s (m)", tells only where it comes first.
        places = (i for i, word in enumerate(folded) if word in known and not (weak and i and len(word) <= 2))
        if (place := next(places, None)) is not None:
            synonyms = known if role in ("t", "frame") else ()
            rest = [token for i, token in enumerate(tokens) if i != place and (folded[i] not in synonyms)]
            return role, weak, rest
    return None, False, tokens
