"""The banded linear system behind one Gauss-Newton step on a whole trajectory (direct multiple shooting).

With s the correction to the state at each node, W the weights, r the residuals and d the defects, it solves

    minimise |W (r - position of s)|²   subject to   s[k + 1] = A[k] s[k] + d[k]

through its Karush-Kuhn-Tucker equations, whose unknowns are s and a multiplier for each link. Nodes touch only their
neighbours, so the cost is linear in their number. A switch time loosens one link in one direction, which leaves the
band as it is. The effect of a change in a constant is one more right-hand side.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.linalg.lapack import dgbtrf, dgbtrs

from trackfit.fitting.solver.grid import Grid
from trackfit.fitting.solver.jacobian import Jacobian, Switches
from trackfit.motion.arrays import Floats, Indices, Vectors
from trackfit.motion.samples import Samples

_BAND = 7
_DIAGONAL = 2 * _BAND
_NODES_AT_ONCE = 3000
"""The factors of a longer track are worked out again when they are needed, since they fill most of the memory."""
_ROW, _COLUMN = (index.ravel() for index in np.indices((4, 4)))


@dataclass(frozen=True, eq=False)
class Response:
    """What each right-hand side does, on the first axis."""

    states: Floats
    """(sides, nodes, 4)"""
    residuals: Floats
    """Whitened and in units of the noise: x and y of each sample, and then each switch's delay over its slack."""


class System:
    def __init__(
        self, samples: Samples, grid: Grid, jacobian: Jacobian, switches: Switches, slack: float, damping: float
    ):
        """`slack` is in samples. `damping` holds back the start of each piece, in a direction that nothing measures."""
        self.samples, self.grid, self.switches = samples, grid, switches
        self.slack = slack * samples.step
        self.loosened = jacobian.by_delay * (self.slack / grid.step / samples.noise)
        self._by_state, self._is_first = jacobian.by_state, np.roll(~grid.linked, 1)
        self._weights = np.zeros((len(grid), 2), complex)
        for column, unit in enumerate((1 + 0j, 1j)):
            self._weights[grid.of_sample, column] = samples.whiten(samples.whiten(np.full(len(samples), unit)))
        # Pieces are independent, so a long track is solved a few of them at a time.
        firsts = np.flatnonzero(self._is_first)
        starts = firsts[np.unique(firsts // _NODES_AT_ONCE, return_index=True)[1]].tolist()
        self._blocks, self._damping = [slice(*ends) for ends in pairwise([*starts, len(grid)])], damping
        self._kept = self._factorised(self._blocks[0]) if len(grid) <= _NODES_AT_ONCE else None

    def _factorised(self, some: slice) -> tuple[Floats, Indices]:
        linked, is_own = self.grid.linked[some], (self.switches.node >= some.start) & (self.switches.node < some.stop)
        # LAPACK's band storage: band[node, c, _DIAGONAL + r - c] is row r and column c, counted from that node's first.
        band = np.zeros((len(linked), 8, 3 * _BAND + 1))
        for column, weight in enumerate(self._weights[some].T):
            band[:, column, _DIAGONAL - column], band[:, column, _DIAGONAL - column + 1] = weight.real, weight.imag
        band[self._is_first[some], :4, _DIAGONAL] += self._damping
        carry = -self._by_state[:, some].transpose(1, 2, 0).reshape(-1, 16)
        band[:, _COLUMN, _DIAGONAL + 4 + _ROW - _COLUMN] = carry
        band[:, 4 + _ROW, _DIAGONAL - 4 - _ROW + _COLUMN] = carry
        band[:-1, 4:, _DIAGONAL + 4] = band[1:, :4, _DIAGONAL - 4] = linked[:-1, None]
        nodes, loosened = self.switches.node[is_own, None] - some.start, self.loosened[is_own]
        np.subtract.at(band, (nodes, 4 + _COLUMN, _DIAGONAL + _ROW - _COLUMN), loosened[:, _ROW] * loosened[:, _COLUMN])
        band[~linked, 4:, _DIAGONAL] = -1
        factors, pivots, _ = dgbtrf(band.reshape(-1, 3 * _BAND + 1).T, _BAND, _BAND, overwrite_ab=True)
        return factors, pivots

    def respond(self, pushes: Floats, seen: Vectors) -> Response:
        """To `pushes` (sides, nodes, 4) on the links for the first sides, and to `seen` residuals for the last.

        The sides overlap by one: the last push and the first residuals are one side, the fit's own.
        """
        samples, nodes, first_seen = self.samples, self.grid.of_sample, len(pushes) - 1
        sides = np.zeros((first_seen + len(seen), len(self.grid), 8))
        sides[: len(pushes), :, 4:] = pushes
        sides.view(complex)[first_seen:, nodes, 0] = samples.whiten(samples.whiten(seen))
        solution = self._solve(sides)
        left = -solution.view(complex)[:, nodes, 0]
        left[first_seen:] += seen
        delays = np.einsum("kni,ni->kn", solution[:, self.switches.node, 4:], self.loosened)
        whitened = np.ascontiguousarray(samples.whiten(left)).view(float)
        return Response(solution[..., :4].copy(), np.concatenate([whitened, delays], axis=1) / samples.noise)

    def _solve(self, sides: Floats) -> Floats:
        """In place."""
        for some in self._blocks:
            factors, pivots = self._kept or self._factorised(some)
            solved, _ = dgbtrs(
                factors, _BAND, _BAND, sides[:, some].reshape(len(sides), -1).T, pivots, overwrite_b=True
            )
            sides[:, some] = solved.T.reshape(len(sides), -1, 8)
        return sides

    def state_covariance(self, nodes: Indices) -> Floats:
        """(nodes, 4, 4), were the constants known. At most one node of each piece may be asked for."""
        sides = np.zeros((4, len(self.grid), 8))
        sides[:, nodes, :4] = np.eye(4)[:, None]
        return self._solve(sides)[:, nodes, :4].transpose(1, 0, 2) * self.samples.noise**2
