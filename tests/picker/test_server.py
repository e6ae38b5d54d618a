"""The picker's server, without a browser."""

import json
import os
import signal
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import av
import cv2
import numpy as np
import pytest

from trackfit import InputError, choices
from trackfit.picker import serving


def fetch(address, path="", method="GET", body=None, **headers):
    """The status and the content. A path that starts with / leaves out the token."""
    url = urlsplit(address)
    with closing(HTTPConnection(url.netloc, timeout=60)) as connection:
        target = path if path.startswith("/") else url.path + path
        connection.request(method, target, body and json.dumps(body), {"Content-Type": "application/json", **headers})
        response = connection.getresponse()
        return response.status, response.read()


def state(address):
    return json.loads(fetch(address, "state")[1])


def test_nothing_is_served_or_saved_without_the_token(address, video):
    assert urlsplit(address).hostname == "127.0.0.1"
    for path in ("/", "/clip", "/wrong/", "/wrong/frames/0", "/static/picker.js", "/%C3%A9/"):
        assert fetch(address, path)[0] == 403
    assert fetch(address, "/wrong/choices", "PUT", state(address))[0] == 403
    assert not choices.path_for(video).exists()


def test_a_request_for_another_host_is_refused(address):
    assert fetch(address, "clip", Host="example.test")[0] == 400
    assert fetch(address, "static/picker.js", Host="example.test")[0] == 400
    assert fetch(address, "clip", Host="localhost:8765")[0] == 200


def test_only_this_analysis_is_served(address, video):
    (video.parent / "results").mkdir()
    for name in ("report.html", "notes.txt"):
        (video.parent / "results" / name).write_text("private")
    for path in ("report.html", "notes.txt", "orbit.mp4", "static/../server.py"):
        assert fetch(address, path)[0] == 404


def test_frames_are_exact_in_any_order(address, video):
    order = [200, 201, 199, 230, 100, 392, 391, 0, 260, 249, 250]
    with av.open(str(video)) as container:
        frames = enumerate(container.decode(video=0))
        truth = {number: frame.to_ndarray(format="bgr24") for number, frame in frames if number in order}
    for number in order:
        shown = cv2.imdecode(np.frombuffer(fetch(address, f"frames/{number}")[1], np.uint8), cv2.IMREAD_COLOR)
        assert min(truth, key=lambda other: cv2.norm(shown, truth[other])) == number
    status, answer = fetch(address, "frames/393")
    assert status == 422 and b"no frame 393" in answer


@pytest.mark.parametrize("change", ["another tab", "by hand", "another video"])
def test_choices_that_missed_a_change_are_not_saved(address, video, samples, change):
    seen = state(address)
    match change:
        case "another tab":
            fetch(address, "choices", "PUT", seen | {"choices": seen["choices"] | {"first": 7}})
        case "by hand":
            choices.path_for(video).write_text('frames = "7:392"')
        case "another video":
            video.write_bytes((samples / "car.mp4").read_bytes())
    _, answer = fetch(address, "choices", "PUT", seen | {"choices": seen["choices"] | {"origin": [[1, 2]]}})
    assert not json.loads(answer)["accepted"]
    assert choices.with_saved(video, {})[0] == ({} if change == "another video" else {"frames": "7:392"})


def test_unusable_saved_choices_are_named_and_kept(video):
    choices.path_for(video).write_text('origin = "the middle"')
    with pytest.raises(InputError, match=r"orbit\.mp4\.trackfit\.toml.*'the middle'"), serving(video, video.parent):
        pass
    assert choices.path_for(video).read_text() == 'origin = "the middle"'


def test_a_port_in_use_is_explained(address, video):
    with pytest.raises(InputError, match="another with --port"), serving(video, video.parent, urlsplit(address).port):
        pass


@pytest.mark.skipif(os.name == "nt", reason="On Windows, Ctrl-C cannot be sent to one process alone.")
def test_ctrl_c_stops_the_command_quietly(video):
    with subprocess.Popen(
        [sys.executable, "-m", "trackfit", "pick", video, "--no-browser"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A test run in the background would pass on its own deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            status, _ = fetch(process.stdout.readline().strip())
        finally:
            process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=60)
    assert (status, process.returncode) == (200, 0)
    assert "Traceback" not in errors
