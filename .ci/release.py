"""Use an installed trackfit as a new user would: the main job, the report and the picker.

Run it with the interpreter of a clean environment, from an empty folder outside the checkout: release.py CLIP
"""

import json
import re
import shutil
import signal
import subprocess
import sys
import time
from importlib.resources import files
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

TRACKFIT = Path(sys.executable).with_name("trackfit")
TRUE_PULL = 65.0


def check_result(folder: Path) -> None:
    bird = json.loads((folder / "fit.json").read_bytes())["objects"][0]
    [pull] = [term["parameters"]["strength"]["value"] for term in bird["terms"] if term["kind"] == "central"]
    assert bird["verdict"] == "good" and abs(pull / TRUE_PULL - 1) < 0.005, (bird["verdict"], pull)
    for name in ("report.html", "tracks.csv", "kinematics.csv", "plots/ke_vs_time.png", "plots/trajectory.png"):
        assert (folder / name).stat().st_size > 1000, name


def use_picker(address: str) -> None:
    def fetch(path: str, method: str = "GET", **body: object) -> bytes:
        data = json.dumps(body).encode() if body else None
        request = Request(address + path, data, {"Content-Type": "application/json"}, method=method)
        return build_opener(ProxyHandler({})).open(request, timeout=120).read()

    assets = re.findall(r'"(static/[\w.]+)"', fetch("").decode())
    assert assets and all(fetch(asset) for asset in assets)
    assert fetch("frames/10").startswith(b"\xff\xd8")
    state = json.loads(fetch("state"))
    choices = state["choices"] | {"ruler": [[483, 360], [1083, 360]], "length": "50 m"}
    state = json.loads(fetch("choices", "PUT", revision=state["revision"], choices=choices))
    fetch("analysis", "POST", revision=state["revision"])
    while json.loads(fetch("state"))["run"]:
        time.sleep(0.2)
    assert b"<html" in fetch("report.html")


def main() -> None:
    package = files("trackfit")
    assert Path(str(package)).is_relative_to(sys.prefix) and (package / "py.typed").is_file(), package
    clip = shutil.copy(sys.argv[1], "orbit.mp4")
    subprocess.run([TRACKFIT, "--version"], check=True)
    subprocess.run([TRACKFIT, "run", clip, "--scale", "12", "-o", "run"], check=True)
    Path("run/report.html").unlink()
    subprocess.run([TRACKFIT, "report", "run"], check=True)
    check_result(Path("run"))

    # A job in the background starts with Ctrl-C ignored, and the picker would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen([TRACKFIT, "pick", clip, "--no-browser", "-o", "picked"], stdout=subprocess.PIPE) as picker:
        try:
            use_picker(picker.stdout.readline().decode().strip())
        finally:
            picker.send_signal(signal.SIGINT)
    assert picker.returncode == 0
    check_result(Path("picked"))


if __name__ == "__main__":
    main()
