"""What people use in place of trackfit's fitter: fitters.py METHOD TABLE...

Each table is t, x, y of an orbit about (0, 0) with a constant pull and friction. For each, the script prints a line
of JSON: pull, friction and seconds. It imports nothing of trackfit's.
"""

import json
import math
import sys
import time

import numpy as np


def shooting(t, position):
    """least_squares round solve_ivp, told the form of the law and started close to the answer."""
    from scipy.integrate import solve_ivp
    from scipy.optimize import least_squares

    def rates(_, state, pull, exponent, friction, centre_x, centre_y):
        x, y, vx, vy = state.tolist()
        x, y = x - centre_x, y - centre_y
        radius = math.hypot(x, y)
        spring, drag = pull * (radius / 15) ** exponent / radius, friction / math.hypot(vx, vy)
        return vx, vy, -spring * x - drag * vx, -spring * y - drag * vy

    def residuals(unknowns):
        start, constants = unknowns[:4], unknowns[4:].tolist()
        solution = solve_ivp(rates, t[[0, -1]], start, t_eval=t, args=constants, rtol=1e-8, atol=1e-8)
        return (solution.y[:2] - position.T).ravel()

    _, velocity, place = np.polyfit(t[:12] - t[0], position[:12], 2)
    pull, _, friction = least_squares(residuals, [*place, *velocity, 62, 0.05, 2.7, 0.1, -0.1]).x[4:7]
    return pull, friction


def sindy(t, position):
    """PySINDy on smoothed derivatives, told the centre and offered only the true terms."""
    import pysindy

    derivative = pysindy.SmoothedFiniteDifference()
    velocity = derivative(position, t)
    terms = [
        lambda x, y, vx, vy: x / np.hypot(x, y),
        lambda x, y, vx, vy: y / np.hypot(x, y),
        lambda x, y, vx, vy: vx / np.hypot(vx, vy),
        lambda x, y, vx, vy: vy / np.hypot(vx, vy),
    ]
    model = pysindy.SINDy(pysindy.STLSQ(threshold=0.5), pysindy.CustomLibrary(terms), derivative)
    state, rates = np.hstack([position, velocity]), np.hstack([velocity, derivative(velocity, t)])
    inner = slice(10, -10)  # The derivatives at the ends are poor, and would make its errors several times larger.
    _, _, along_x, along_y = model.fit(state[inner], t=t[inner], x_dot=rates[inner]).coefficients()
    return -(along_x[0] + along_y[1]) / 2, -(along_x[2] + along_y[3]) / 2


if __name__ == "__main__":
    method = {"shooting": shooting, "sindy": sindy}[sys.argv[1]]
    for name in sys.argv[2:]:
        rows = np.loadtxt(name, delimiter=",")
        start = time.perf_counter()
        pull, friction = method(rows[:, 0], rows[:, 1:])
        print(json.dumps([float(pull), float(friction), time.perf_counter() - start]))
