"""The plots of something that swings or bobs."""

from collections.abc import Iterator

import numpy as np

from trackfit.motion.arrays import Floats, Mask
from trackfit.physics.plots import Plot, Series, Trace


def swing_plots(
    name: str, unit: str, values: tuple[Floats, Floats], rates: tuple[Floats, Floats], is_on: Mask, trace: Trace
) -> Iterator[Plot]:
    """`values` and their `rates` of change are each measured and then fitted."""
    value, fitted, rate, fitted_rate = (np.where(is_on, column, np.nan) for column in (*values, *rates))
    if np.isfinite(fitted).sum() < 3:
        return
    label, envelope = f"{name.capitalize()} ({unit})", list(_envelope(trace.t, fitted))
    caption = f"The {name} from the measured positions, beside the fitted law"
    yield Plot(
        f"{name}_vs_time",
        f"{name.capitalize()} against time",
        None,
        label,
        caption + (". The envelope joins its turning points, and narrows if there is damping." if envelope else "."),
        envelope,
        (trace.t, value),
        (trace.t, fitted),
    )
    yield Plot(
        "phase_portrait",
        "Phase portrait",
        label,
        f"Rate of change ({unit}/s)",
        f"The {name} against its rate of change: a loop closes if no energy is lost, and spirals inwards if some is.",
        measured=(value, rate),
        fitted=(fitted, fitted_rate),
    )


def _envelope(t: Floats, value: Floats) -> Iterator[Series]:
    t, value = t[np.isfinite(value)], value[np.isfinite(value)]
    for side in (1, -1):
        rise = np.diff(side * value)
        tops = 1 + np.flatnonzero((rise[:-1] > 0) & (rise[1:] <= 0) & (side * (value[1:-1] - value.mean()) > 0))
        if len(tops) > 1:
            yield Series(t[tops], value[tops], "Envelope", "rival")
