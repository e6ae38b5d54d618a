"""Keep names that come from users and files as text: on a terminal, in a file name, in a spreadsheet cell."""

import re
import unicodedata
from collections.abc import Iterable

# Control characters, lone surrogates (undecodable bytes in a path), and the marks that reverse the text after them.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")
_FORMULA = re.compile(r"['\s]*[=+\-@]")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_LONGEST_FILE_NAME = 60


def printable(text: str) -> str:
    """The text without anything that a terminal would obey. Line feeds and tabs stay."""
    return _UNPRINTABLE.sub("\ufffd", text)


def one_line(name: str) -> str:
    """A name that is printable and has single spaces in place of any other white space."""
    return printable(" ".join(name.split()))


def quoted(value: object, longest: int = 40) -> str:
    """A value as it is shown in a message: on one line, in quotes, and cut short if it is long."""
    text = one_line(str(value)[: 10 * longest])
    return f"'{text}'" if len(text) <= longest else f"'{text[:longest]}...'"


def counted(count: int, noun: str) -> str:
    """For instance "1 row" or "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def file_name(name: str) -> str:
    """One path component that is legal on every system, and is neither hidden nor mistaken for an option."""
    safe = re.sub(r"[^\w.+-]+", "_", unicodedata.normalize("NFC", name))[:_LONGEST_FILE_NAME].strip("._-")
    return f"_{safe}" if _WINDOWS_DEVICE.match(safe) else safe or "unnamed"


def distinct(names: Iterable[str]) -> list[str]:
    """The names, with _2, _3... added to repeats. Letter case makes no difference, as on most file systems."""
    names = list(names)
    reserved = {name.casefold() for name in names}
    last_number: dict[str, int] = {}
    result = []
    for name in names:
        key = name.casefold()
        number = last_number.get(key, 0) + 1
        while number > 1 and f"{key}_{number}" in reserved:
            number += 1
        last_number[key] = number
        result.append(name if number == 1 else f"{name}_{number}")
    return result


def cell(text: str) -> str:
    """A CSV cell that a spreadsheet shows as text and never runs as a formula."""
    text = printable(text)
    return f"'{text}" if _FORMULA.match(text) else text


def from_cell(text: str) -> str:
    """The text that `cell` was given."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
