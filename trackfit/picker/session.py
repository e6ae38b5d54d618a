"""What the page can ask about one video. Every answer is a JSON object."""

from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from threading import Event, Lock
from typing import Any

from trackfit import choices
from trackfit.errors import InputError
from trackfit.output import check_folder
from trackfit.picker.analysis import Analysis, screen_points
from trackfit.picker.document import Document
from trackfit.picker.form import Form, Options
from trackfit.picker.pictures import Pictures
from trackfit.picker.wording import explained, reworded
from trackfit.pipeline import Job
from trackfit.text import printable
from trackfit.tracking import inspect
from trackfit.tracking.options import parse_clicks
from trackfit.tracks.ranges import parse_fps
from trackfit.video import Video

type Json = dict[str, Any]
type _Stamp = tuple[int, int] | None


@dataclass(frozen=True)
class _Run:
    analysis: Analysis
    form: Form
    options: Options


@dataclass(frozen=True)
class _Report:
    content: Json
    options: Options
    stamp: _Stamp


class Session:
    """All tabs share it. `revision` counts changes to the choices, so that a tab can tell when it has missed one."""

    def __init__(self, path: Path, folder: Path) -> None:
        check_folder(folder, "fit")
        self._path, self._folder = path, folder
        self._lock, self._closing = Lock(), Event()
        # A search runs here rather than on a request's thread, so that closing can wait for it to clean up.
        self._searcher = ThreadPoolExecutor(1)
        self._range_to_search = 0, 0
        self._revision = 0
        self._run: _Run | None = None
        self._report: _Report | None = None
        self._failure: Json | None = None
        self._open()
        if self._document.unreadable:
            raise InputError(self._document.unreadable)

    def close(self) -> None:
        self._closing.set()
        self._searcher.shutdown(cancel_futures=True)
        with self._lock:
            self._stop_run()

    @property
    def report_path(self) -> Path | None:
        return self._folder.absolute() / "report.html" if self._report else None

    def describe(self) -> Json:
        with self._lock:
            self._catch_up()
            return {
                "name": printable(self._path.name),
                "size": [self._video.width, self._video.height],
                "times": self._video.times.round(4).tolist(),
                "state": self._state(),
            }

    def state(self) -> Json:
        with self._lock:
            self._catch_up()
            return self._state()

    def report(self) -> Json:
        """The tracks and notes of the last report, and the choices that it was made with."""
        return self._report.content if self._report else {}

    def save(self, revision: int, form: Form) -> Json:
        """Take the choices, unless they were made without seeing the latest revision."""
        with self._lock:
            self._catch_up()
            if accepted := revision == self._revision:
                self._document.change(form)
                self._revision += 1
                self._failure = None
            return self._state() | {"accepted": accepted}

    def start(self, revision: int) -> Json:
        """Start the analysis of this revision of the choices."""
        with self._lock:
            self._catch_up()
            document = self._document
            if document.faults:
                self._failure = {"text": "Mend what is marked in red first.", "place": None}
            elif revision == self._revision and not self._run:
                reading = dict(document.options)
                fitting = {name: reading.pop(name) for group in choices.FITTING for name in group}
                job = Job("run", (self._path,), self._folder, reading, fitting)
                self._run, self._failure = _Run(Analysis(job), document.form, document.options), None
            return self._state()

    def cancel(self) -> Json:
        with self._lock:
            self._stop_run()
            return self._state()

    def find(self, first: int, last: int) -> Json:
        """What moves in these frames. Asking about another range ends the search, with nothing found."""
        self._range_to_search = first, last

        def stop_if_unwanted(*_: object) -> None:
            if self._closing.is_set() or self._range_to_search != (first, last):
                raise CancelledError

        search = self._searcher.submit(inspect, self._path, frames=(first, last), progress=stop_if_unwanted)
        try:
            movers = search.result().objects
        except CancelledError:
            movers = ()
        return {
            "objects": [
                {"point": [one.x, one.y], "frame": one.frame, "radius": one.radius, "points": screen_points(one.track)}
                for one in movers
            ]
        }

    def _open(self) -> None:
        stamp = _stamp(self._path)
        self._video = Video(self._path)
        self._stop_run()
        self._video_stamp, self._document = stamp, Document(self._video)
        self.pictures = Pictures(self._video)
        self._report = self._failure = None

    def _catch_up(self) -> None:
        """Take in what happened meanwhile: another video under this name, an edited file, the end of a run."""
        if _stamp(self._path) != self._video_stamp:
            self._open()
            self._revision += 1
        if self._document.reload_if_edited():
            self._revision += 1
            self._failure = None
        if self._run and not self._run.analysis.is_running:
            self._stop_run()

    def _stop_run(self) -> None:
        run, self._run = self._run, None
        if run is None:
            return
        run.analysis.cancel()
        match run.analysis.outcome:
            case InputError() as error:
                self._failure = explained(error, [click.name for click in parse_clicks(run.options["at"])])
            case {"tracks": tracks, "notes": notes}:
                content = {"tracks": tracks, "notes": [*map(reworded, notes)], "choices": run.form}
                content["folder"] = printable(str(self._folder))
                self._report = _Report(content, run.options, _stamp(self._folder / "report.html"))

    def _state(self) -> Json:
        document, report = self._document, self._report
        # The command may have written another report to the same folder.
        is_current = report and (report.options, report.stamp) == (
            document.options,
            _stamp(self._folder / "report.html"),
        )
        return {
            "recording": str(self._video_stamp),
            "revision": self._revision,
            "choices": document.form,
            "fps": parse_fps(document.options["fps"]),
            "faults": document.faults,
            "status": printable(document.status),
            "run": self._run and self._run.analysis.progress,
            "failure": self._failure,
            "report": report and {"id": str(report.stamp), "is_current": bool(is_current and not document.faults)},
        }


def _stamp(path: Path) -> _Stamp:
    """A file's size and time of change, or None if it is gone."""
    try:
        facts = path.stat()
    except OSError:
        return None
    return facts.st_size, facts.st_mtime_ns
