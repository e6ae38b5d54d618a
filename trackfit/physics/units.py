"""Units as text."""

_RAISED = {1: "", 2: "²", 3: "³"}


def unit_text(length_unit: str | None, length: float, time: float) -> str:
    """For instance "m/s²". A length with no known unit is written "unit"."""
    powers = [(length_unit or "unit", round(length, 2)), ("s", round(time, 2))]
    return _quotient(powers)


def per_tick_text(length_unit: str | None, length: float, time: float) -> str:
    return _quotient([(length_unit or "unit", round(length, 2)), ("tick", round(time, 2))])


def _quotient(powers: list[tuple[str, float]]) -> str:
    def raised(name: str, power: float) -> str:
        return name + (_RAISED[int(power)] if power in _RAISED else f"^{power:g}")

    above = "·".join(raised(name, power) for name, power in powers if power > 0)
    below = [raised(name, -power) for name, power in powers if power < 0]
    if not below:
        return above
    return f"{above or 1}/{below[0]}" if len(below) == 1 else f"{above or 1}/({'·'.join(below)})"
