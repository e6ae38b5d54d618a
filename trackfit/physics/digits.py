"""Numbers as text, with no more digits than their error bars allow."""

import math
import re

from trackfit.physics.measured import Measured
from trackfit.physics.units import unit_text

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_MOST_DIGITS = 9
_PER_MASS = {"m/s²": "N/kg", "m²/s²": "J/kg"}


def plain(value: float, digits: int = 3) -> str:
    """A number with no error bar, to this many significant digits at most."""
    if not math.isfinite(value):
        return "unknown"
    mantissa, power = f"{value:.{digits - 1}e}".split("e")
    if -5 < int(power) < 6:
        return _signed(f"{float(f'{mantissa}e{power}'):.10g}")
    return _signed(f"{float(mantissa):.10g}") + _times_ten(int(power))


def with_error(value: float, error: float) -> str:
    """For instance "65.02 ± 0.03". The error has one digit, or two if the first is a 1."""
    if error == 0 or not math.isfinite(value):
        return plain(value, 6)
    if not math.isfinite(error):
        return f"{plain(value, 2)} ± unknown"
    size = math.floor(math.log10(max(abs(value), abs(error))))
    # Rounding noise in a perfect track is no reason to print sixteen digits.
    error = max(abs(error), 10.0 ** (size - _MOST_DIGITS + 1) * 2)
    mantissa, power = f"{error:.1e}".split("e")
    last = int(power) - mantissa.startswith("1")
    shift = 0 if -5 < size < 6 or (not value and -8 < size < 0) else size
    pair = " ± ".join(_to_place(number / 10.0**shift, last - shift) for number in (value, error))
    return f"({pair}){_times_ten(shift)}" if shift else pair


def show(number: Measured, *, per_mass: bool = False) -> str:
    """A measured number with its unit. Angles are in degrees; `per_mass` writes m/s² as N/kg."""
    value, error, unit = number.value, number.error, number.unit
    if unit.startswith("rad"):
        return with_error(math.degrees(value), math.degrees(error)) + "°" + unit.removeprefix("rad")
    return f"{with_error(value, error)} {_after_a_number(_PER_MASS.get(unit, unit) if per_mass else unit)}".rstrip()


def seconds(t: float) -> str:
    return f"{_to_place(t, -3)} s"


def percent(share: float) -> str:
    """Rounded down, so that 100% means all."""
    return f"{math.floor(100 * share + 1e-9)}%" if math.isfinite(share) else "none"


class Units:
    """The units of one result, as they are written on axes and after numbers."""

    def __init__(self, length_unit: str | None) -> None:
        self.length = length_unit or "units"
        self.speed = unit_text(length_unit, 1, -1)
        force, energy = unit_text(length_unit, 1, -2), unit_text(length_unit, 2, -2)
        self.force, self.energy = _PER_MASS.get(force, force), _PER_MASS.get(energy, energy)


def _after_a_number(unit: str) -> str:
    """The 1 of 1/s would read as a last digit."""
    if reciprocal := re.fullmatch(r"1/([a-z]+)([²³]?)", unit):
        return f"{reciprocal[1]}⁻{reciprocal[2] or '¹'}"
    return "units" if unit == "unit" else unit


def _to_place(value: float, last: int) -> str:
    return _signed(f"{round(value, -last) + 0.0:.{max(0, -last)}f}")


def _signed(text: str) -> str:
    return text.replace("-", "−")


def _times_ten(power: int) -> str:
    return "×10" + str(power).translate(_RAISED)
