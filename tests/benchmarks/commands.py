"""Time of each command on the sample data, from the start of its process to the end."""

import sys

from tests.benchmarks.measure import ROOT, TRACKFIT, cost, table

_LIBRARIES = "import av, cv2, pandas, scipy.optimize, matplotlib.pyplot"


def markdown(folder):
    clip, throw, results = ROOT / "sample_data/orbit.mp4", ROOT / "sample_data/throw.csv", folder / "results"
    commands = {
        "--help": ["--help"],
        "inspect orbit.mp4": ["inspect", clip, "-o", folder / "inspect.png"],
        "track orbit.mp4": ["track", clip, "--scale", 12, "-o", folder / "tracks.csv"],
        "convert throw.csv": ["convert", throw, "-o", folder / "throw.csv"],
        "fit throw.csv": ["fit", throw],
        "run orbit.mp4": ["run", clip, "--scale", 12, "-o", results],
        "report results": ["report", results],
    }
    floor = cost(sys.executable, "-c", _LIBRARIES, repeats=5)
    costs = {f"`{_LIBRARIES}`": floor}
    costs |= {f"`trackfit {name}`": cost(*TRACKFIT, *words, repeats=5) for name, words in commands.items()}
    rows = [[name, f"{one.seconds:.2f} s", f"{one.seconds / floor.seconds:.2f}×"] for name, one in costs.items()]
    return table(["Command", "Time", "Over the imports"], rows)
