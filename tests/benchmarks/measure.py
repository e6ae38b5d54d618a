"""What every benchmark needs: clips, timed processes, the peers' environment and Markdown tables."""

import os
import subprocess
import sys
import time
import venv
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from threading import Event, Thread

ROOT = Path(__file__).parents[2]
PEERS = Path(__file__).parent / "peers"
TRACKFIT = (sys.executable, "-m", "trackfit")

# The contrib build of OpenCV installs over the one that trackfit uses, so it cannot share an environment with it.
_PEER_ENVIRONMENT = ROOT / ".venv-peers"
_PEER_PACKAGES = ("opencv-contrib-python-headless", "pysindy")


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    megabytes: float
    printed: str


def cost(*command, repeats=1):
    """The wall time and peak memory of a command and its children: the median run of `repeats`."""
    return sorted(_run([str(word) for word in command]) for _ in range(repeats))[repeats // 2]


def _run(command):
    import psutil

    finished, sizes = Event(), [0]

    def watch(process):
        while not finished.wait(0.05):
            with suppress(psutil.Error):
                sizes.append(sum(one.memory_info().rss for one in (process, *process.children(recursive=True))))

    start = time.perf_counter()
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        Thread(target=watch, args=(process,), daemon=True).start()
        printed, errors = process.communicate()
    seconds = time.perf_counter() - start
    finished.set()
    if process.returncode:
        raise RuntimeError(f"{' '.join(command)} failed:\n{errors}")
    return Cost(seconds, max(sizes) / 1e6, printed)


@cache
def peer_python():
    """The interpreter that has CSRT and PySINDy. Its environment is made on first use."""
    python = _PEER_ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not python.exists():
        venv.create(_PEER_ENVIRONMENT, with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", *_PEER_PACKAGES], check=True, stdout=sys.stderr)
    return python


def clicks(clip, frame=0):
    return [word for at in clip.at(frame) for word in ("--at", at)]


def table(header, rows):
    """Markdown, with the first column set left and the others right."""
    rule = ["---", *["---:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in (header, rule, *rows))
