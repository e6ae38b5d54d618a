"""The linear problem behind one Gauss-Newton step on a whole trajectory.

The unknowns are a correction to the state at every node, and a multiplier for every link that makes the states obey
the law. Nodes touch only their neighbours, so the matrix is banded and its cost is linear in their number. A switch
time or a random push loosens one link in one direction, which leaves the band as it is.
"""

import numpy as np
from scipy.linalg.lapack import dgbtrf, dgbtrs

from trackfit.fitting.flight import Flight
from trackfit.fitting.stepping import as_real, differentiate
from trackfit.physics.integrators import Integrator
from trackfit.physics.kinematics import Indices, Vectors
from trackfit.physics.law import Key, Law
from trackfit.tracks.record import Floats

_BAND = 7
_DIAGONAL = 2 * _BAND
_SWITCH_SLACK = 2.0
"""How many samples a switch time may easily move by in one step."""
_PIVOT_DOUBT = 0.3
"""In pixels. It is weighed against independent noise, so a clear offset of several pixels still shows."""
_ROW, _COLUMN = (index.ravel() for index in np.indices((4, 4)))
_COAST = np.eye(4)


class System:
    """Solved for no change in the constants (column 0) and for a unit change in each (the other columns)."""

    def __init__(self, flight: Flight, law: Law, integrator: Integrator, keys: list[Key], z: Vectors, v: Vectors):
        grid = flight.grid
        self.flight, self.nodes = flight, len(grid.t)
        steps = differentiate(flight, law, integrator, keys, z, v)
        linked = grid.linked[:, None]
        self.switches = steps.switches
        self.slack = _SWITCH_SLACK * flight.step
        self.loosened = [
            as_real(s.effect, grid.step) * linked[s.link] * (self.slack / flight.noise) for s in steps.switches
        ]
        wobbles = [as_real(wobble, grid.step) * linked / flight.noise for wobble in steps.wobbles]
        carry = as_real(steps.by_state, grid.step).transpose(1, 2, 0) * [1, 1, 1 / grid.step, 1 / grid.step] + _COAST
        self._factorise(carry * linked[:, :, None], wobbles)

        # A tracked point that is off the pivot swings as the body turns: two more unknowns, in which misses are linear.
        offsets = [] if flight.swing is None else [flight.swing, 1j * flight.swing]
        seen = np.array([flight.z - z[grid.of_sample], *offsets])
        count = 1 + len(keys)
        sides = np.zeros((count + len(offsets), self.nodes, 8))
        observed = np.append(0, np.arange(count, len(sides)))
        sides.view(complex)[observed[:, None], grid.of_sample, 0] = flight.whiten(flight.whiten(seen))
        sides[0, :-1, 4:] = as_real(steps.change - np.array([np.diff(z), np.diff(v)]), grid.step) * linked
        sides[1:count, :-1, 4:] = as_real(steps.by_constant, grid.step) * linked
        self.solution = self.solve(sides)

        moves = self.solution.view(complex)[:, grid.of_sample, 0]
        moves[observed] -= seen
        self.white = flight.whiten(moves) / -flight.noise
        multipliers = self.solution[:, :, 4:] / flight.noise
        self.delays = [
            np.einsum("kni,ni->kn", multipliers[:, s.link], g)
            for s, g in zip(self.switches, self.loosened, strict=True)
        ]
        pushes = [np.einsum("kni,ni->kn", multipliers[:, :-1], wobble) for wobble in wobbles]
        self.columns = np.hstack([np.ascontiguousarray(self.white).view(float), *pushes, *self.delays])
        """Every weighted residual, as column 0 + the change in the constants @ the other columns."""
        if offsets:
            self._eliminate_last_two(_PIVOT_DOUBT * flight.pixel)

    def _eliminate_last_two(self, doubt: float) -> None:
        """Give two unknowns, each within about `doubt` of zero, their best values for every other column."""
        own, others = self.columns[-2:], self.columns[:-2]
        best = -np.linalg.solve(own @ own.T + np.eye(2) / doubt**2, own @ others.T).T
        mix = np.hstack([np.eye(len(others)), best])
        self.solution, self.white = np.tensordot(mix, self.solution, 1), mix @ self.white
        self.delays = [mix @ delays for delays in self.delays]
        self.columns = np.hstack([mix @ self.columns, best / doubt])

    def _factorise(self, carry: Floats, wobbles: list[Floats]) -> None:
        flight, grid = self.flight, self.flight.grid
        # LAPACK's band storage: band[node, c, _DIAGONAL + r - c] is row r and column c, counted from that node's first.
        band = np.zeros((self.nodes, 8, 3 * _BAND + 1))
        for column, unit in enumerate((1 + 0j, 1j)):
            weight = flight.whiten(flight.whiten(np.full(len(flight), unit)))
            band[grid.of_sample, column, _DIAGONAL - column] = weight.real
            band[grid.of_sample, column, _DIAGONAL - column + 1] = weight.imag
        band[:, :4, _DIAGONAL] += 1e-24
        flat = -carry.reshape(-1, 16)
        band[:-1, _COLUMN, _DIAGONAL + 4 + _ROW - _COLUMN] = flat
        band[:-1, 4 + _ROW, _DIAGONAL - 4 - _ROW + _COLUMN] = flat
        band[:-1, 4:, _DIAGONAL + 4] = band[1:, :4, _DIAGONAL - 4] = grid.linked[:, None]
        if wobbles or self.switches:
            give = np.zeros((self.nodes - 1, 16))
            for wobble in wobbles:
                give += wobble[:, _ROW] * wobble[:, _COLUMN]
            for switch, effect in zip(self.switches, self.loosened, strict=True):
                np.add.at(give, switch.link, effect[:, _ROW] * effect[:, _COLUMN])
            band[:-1, 4 + _COLUMN, _DIAGONAL + _ROW - _COLUMN] = -give
        band[np.append(~grid.linked, True), 4:, _DIAGONAL] = -1
        self.factors, self.pivots, _ = dgbtrf(band.reshape(-1, 3 * _BAND + 1).T, _BAND, _BAND, overwrite_ab=True)

    def solve(self, sides: Floats) -> Floats:
        flat = sides.reshape(len(sides), -1).T
        solved, _ = dgbtrs(self.factors, _BAND, _BAND, flat, self.pivots, overwrite_b=True)
        return solved.T.reshape(sides.shape)

    def state_change(self, weights: Floats) -> tuple[Vectors, Vectors]:
        change = np.tensordot(weights, self.solution, 1).view(complex)
        return change[:, 0], change[:, 1] / self.flight.grid.step

    def state_covariance(self, nodes: Indices) -> Floats:
        """(nodes, 4, 4), were the constants known. At most one node of each piece may be asked for."""
        sides = np.zeros((4, self.nodes, 8))
        sides[:, nodes, :4] = _COAST[:, None]
        return self.solve(sides)[:, nodes, :4].transpose(1, 0, 2) * self.flight.noise**2

    def switch_variance(self, term: int, switch: int) -> float:
        """In square seconds, were the constants known."""
        link, effect = self.switches[term].link[switch], self.loosened[term][switch]
        sides = np.zeros((1, self.nodes, 8))
        sides[0, link, 4:] = effect
        return abs(1 + float(self.solve(sides)[0, link, 4:] @ effect)) * self.slack**2
