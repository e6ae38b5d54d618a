"""Time and memory at a usual size and at about ten times that."""

import re
import shutil
from collections import Counter
from dataclasses import replace

import trackfit
from tests import studio
from tests.benchmarks.measure import ROOT, TRACKFIT, clicks, cost, table


def _track(folder, scene, clicked=True, **filming):
    clip = studio.film(scene, folder / "clip.mp4", **{"size": (1280, 720), "fps": 60} | filming)
    return "track", clip.path, *(clicks(clip) if clicked else ()), "-o", folder / "tracks.csv"


def _table(folder, tracks):
    trackfit.write(tracks, folder / "table.csv")
    return folder / "table.csv"


def _picture(folder, height):
    return _track(folder, studio.orbit(), size=(height * 16 // 9, height))


def _length(folder, minutes, clicked=True):
    return _track(folder, studio.satellite(seconds=60 * minutes), clicked, size=(640, 360), fps=30, trail=False)


def _objects(folder, count):
    scenes = [
        studio.satellite(radius=12 + 3 * n, circularity=1, start_degrees=137 * n, seconds=10) for n in range(count)
    ]
    ships = tuple(replace(scene.actor, name=f"ship{n}") for n, scene in enumerate(scenes))
    return _track(folder, replace(scenes[0], actors=ships), scale=8.5)


def _camera(folder, camera):
    return _track(folder, studio.two_planets(), camera=camera)


def _rows(folder, count):
    return _table(folder, studio.record(studio.satellite(seconds=count / 60)))


def _bounces(folder, count):
    """As many bounces take the ball from the same height down to the same height, whatever their number."""
    constants = {"restitution": 0.6 ** (1 / count), "speed": 1, "width": 1000, "integrator": "continuous"}
    landing = studio.bounce(seconds=2.5 * count, **constants).actor.events[count - 1].t
    return "fit", _table(folder, studio.record(studio.bounce(seconds=landing + 0.5, **constants)))


def _clips(folder, count):
    clips = [shutil.copy(ROOT / "sample_data/orbit.mp4", folder / f"shot{number}.mp4") for number in range(count)]
    return "run", *clips, "--scale", 12, "-o", folder / "results"


_CASES = {
    "`track`: 720p, then 4K": (_picture, 720, 2160),
    "`track`: 1, then 10 minutes of 360p": (_length, 1, 10),
    "The same with no click": (lambda folder, minutes: _length(folder, minutes, clicked=False), 1, 10),
    "`track`: 1, then 10 objects": (_objects, 1, 10),
    "`track`: a still camera, then pan and zoom": (_camera, "still", "zoom"),
    "`convert`: 10,000, then 100,000 rows": (
        lambda folder, count: ("convert", _rows(folder, count), "-o", folder / "tracks.csv"),
        10_000,
        100_000,
    ),
    "`fit`: 10,000, then 100,000 rows": (lambda folder, count: ("fit", _rows(folder, count)), 10_000, 100_000),
    "The same with a report": (
        lambda folder, count: ("fit", _rows(folder, count), "-o", folder / "results"),
        10_000,
        100_000,
    ),
    "`fit`: 20, then 200 bounces": (_bounces, 20, 200),
    "`run`: 6, then 60 clips": (_clips, 6, 60),
}


def measure(folder, prepare, size):
    folder.mkdir()
    spent = cost(*TRACKFIT, *prepare(folder, size))
    shutil.rmtree(folder)
    return spent


def _outcome(printed):
    """What came of a job, since giving up early would otherwise look like speed."""
    if rows := re.findall(r"([\d,]+) rows", printed):
        return f"{sum(int(count.replace(',', '')) for count in rows):,} rows"
    verdicts = Counter(re.findall(r"\b(good|doubtful|unexplained)[.)\n]", printed))
    return ", ".join(f"{count} {verdict}" for verdict, count in verdicts.items())


def markdown(folder):
    rows = []
    for name, (prepare, *sizes) in _CASES.items():
        usual, large = (measure(folder / "case", prepare, size) for size in sizes)
        times = [f"{usual.seconds:.1f} s", f"{large.seconds:.1f} s", f"{large.seconds / usual.seconds:.1f}×"]
        rows.append([name, *times, f"{usual.megabytes:.0f}, {large.megabytes:.0f} MB", _outcome(large.printed)])
    return table(["Job", "Usual", "Large", "Growth", "Memory", "The large job gave"], rows)
