"""Time and error of fitting an orbit, beside a SciPy script and PySINDy."""

import json
import subprocess
import sys
import time

import numpy as np

import trackfit
from tests import studio
from tests.benchmarks.measure import PEERS, peer_python, table

_PULL, _FRICTION, _DRAWS = 65.0, 3.0, 11
_RECORDINGS = {
    "Clean": ("continuous", {"fps": 60}),
    "Stuttering": ("semi_implicit_euler", {"fps": 30, "stutter": 0.1, "jitter": 0.004}),
}


def _recordings(integrator, timing):
    scene = studio.satellite(
        exponent=0, pull=_PULL, friction=_FRICTION, circularity=0.55, seconds=4, integrator=integrator
    )
    return [studio.record(scene, seed, noise=0.1, **timing) for seed in range(_DRAWS)]


def _ours(recordings, model):
    for tracks in recordings:
        start = time.perf_counter()
        body = trackfit.fit(tracks, model)[0]
        seconds = time.perf_counter() - start
        found = {(term.kind, name): one.value for term in body.terms for name, one in term.parameters.items()}
        pull = found.get(("central", "strength"), 0) * 15 ** found.get(("central", "exponent"), 0)
        yield pull, found.get(("friction", "accel"), 0), seconds


def _peer(recordings, python, method, folder):
    paths = [folder / f"orbit{number}.csv" for number in range(len(recordings))]
    for path, tracks in zip(paths, recordings, strict=True):
        np.savetxt(path, np.column_stack([tracks[0].t, tracks[0].position]), delimiter=",")
    printed = subprocess.check_output([python, PEERS / "fitters.py", method, *paths], text=True)
    return map(json.loads, printed.splitlines())


def _cells(fits):
    pull, friction, seconds = np.array(list(fits)).T
    errors = [
        f"{100 * np.median(abs(found / truth - 1)):.3f}%" for found, truth in ((pull, _PULL), (friction, _FRICTION))
    ]
    return [*errors, f"{1000 * np.median(seconds):.0f} ms"]


def markdown(folder):
    methods = {
        "trackfit, law named": lambda recordings: _ours(recordings, "central+friction"),
        "trackfit, law searched for": lambda recordings: _ours(recordings, None),
        "`solve_ivp` + `least_squares`": lambda recordings: _peer(recordings, sys.executable, "shooting", folder),
        "PySINDy": lambda recordings: _peer(recordings, peer_python(), "sindy", folder),
    }
    sets = [_recordings(*recording) for recording in _RECORDINGS.values()]
    header = ["Method", *(cell for name in _RECORDINGS for cell in (f"{name}: pull", "friction", "time"))]
    rows = [[name, *(cell for one in sets for cell in _cells(fit(one)))] for name, fit in methods.items()]
    return table(header, rows)
