"""One throw, and a second object beside it, to be written out in many ways."""

import numpy as np

T = np.arange(12) * 0.04
X = np.round(-0.3 + 2.1 * T, 4)
Y = np.round(1.2 + 3 * T - 4.9 * T**2, 4)
X2 = np.round(5 - 0.7 * T**2, 4)
Y2 = np.round(-4 + np.sin(9 * T), 4)


def rows(*columns, sep=",", number="{:.10g}"):
    """Lines of text. A column is an array, or one cell for every row; NaN is an empty cell."""
    count = max(len(column) for column in columns if not isinstance(column, str))
    columns = [[column] * count if isinstance(column, str) else column for column in columns]
    cells = [[c if isinstance(c, str) else "" if np.isnan(c) else number.format(c) for c in own] for own in columns]
    return "".join(sep.join(row) + "\n" for row in zip(*cells, strict=True))


def commas(text):
    return text.replace(".", ",")


def assert_track(track, t=T, x=X, y=Y):
    np.testing.assert_allclose(track.t, t, atol=1e-9)
    np.testing.assert_allclose(track.position, np.column_stack(np.broadcast_arrays(x, y)), atol=1e-9)


def write_throw(path, g=9.81, seed=0, name="ball"):
    """A second of flight at 30 frames a second, with a millimetre of noise."""
    random = np.random.default_rng(seed)
    t = np.arange(31) / 30
    x, y = np.array([2 * t, random.uniform(3, 5) * t - g * t**2 / 2]) + random.normal(0, 0.001, (2, len(t)))
    path.parent.mkdir(exist_ok=True)
    path.write_text("object,t,x_m,y_m\n" + rows(name, t, x, y), encoding="utf-8")
    return path
