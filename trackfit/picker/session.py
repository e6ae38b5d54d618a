"""What the page can ask about one video. Every answer is a JSON object."""

from collections.abc import Mapping
from concurrent.futures import CancelledError, ThreadPoolExecutor
from pathlib import Path
from threading import Event
from typing import Any

from trackfit import choices
from trackfit.errors import InputError
from trackfit.output import check_folder
from trackfit.picker import form
from trackfit.picker.pictures import Pictures
from trackfit.pipeline import Job, execute
from trackfit.text import printable
from trackfit.tracking import inspect
from trackfit.tracks import Track
from trackfit.video import Video

Json = dict[str, Any]


class Session:
    def __init__(self, path: Path, folder: Path) -> None:
        check_folder(folder, "fit")
        self._video, self._folder = Video(path), folder
        self._form, self._note = self._saved_form()
        self._progress: Json = {}
        self._closing = Event()
        # Long work runs here rather than on a request's thread, so that closing can wait for it to clean up.
        self._searcher, self._analyst = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._range_to_search = 0, 0
        self.pictures = Pictures(self._video)
        self.report: Path | None = None

    def close(self) -> None:
        self._closing.set()
        for executor in (self._searcher, self._analyst):
            executor.shutdown(cancel_futures=True)

    def describe(self) -> Json:
        video = self._video
        return {
            "name": printable(video.path.name),
            "size": [video.width, video.height],
            "times": video.times.round(4).tolist(),
            "choices": self._form,
            "note": self._note,
        }

    def find(self, first: int, last: int) -> Json:
        """What moves in these frames. Asking about another range ends the search, with nothing found."""
        self._range_to_search = first, last

        def stop_if_unwanted(*_: object) -> None:
            if self._closing.is_set() or self._range_to_search != (first, last):
                raise CancelledError

        search = self._searcher.submit(inspect, self._video.path, frames=(first, last), progress=stop_if_unwanted)
        try:
            movers = search.result().objects
        except CancelledError:
            movers = ()
        return {
            "objects": [
                {"point": [one.x, one.y], "frame": one.frame, "radius": one.radius, "points": _points(one.track)}
                for one in movers
            ]
        }

    def save(self, chosen: Mapping[str, Any]) -> Json:
        """A length half typed or a read-only folder is no failure: the choices still last until the picker stops."""
        self._form, path = dict(chosen), self._video.path
        try:
            choices.save(path, form.to_options(chosen, self._video))
            self._note = printable(f"Saved in {choices.path_for(path).name}")
        except InputError as error:
            self._note = printable(f"Not saved. {error}")
        return {"message": self._note}

    def analyse(self, chosen: Mapping[str, Any]) -> Json:
        for one in chosen["objects"]:
            if not chosen["first"] <= one["frame"] <= chosen["last"]:
                raise InputError(
                    f"{one['name']} is marked in frame {one['frame']}, outside the range. "
                    "Widen the range, or remove the object and click it in a frame within the range."
                )
        job = Job("run", (self._video.path,), self._folder, form.to_options(chosen, self._video))
        notes: list[str] = []
        result = self._analyst.submit(execute, job, notes.append, self._set_progress).result()
        self.report = self._folder.absolute() / "report.html"
        return {
            "tracks": [{"name": track.name, "points": _points(track)} for track in result.tracks],
            "notes": notes,
            "folder": printable(str(self._folder)),
        }

    def progress(self) -> Json:
        return self._progress

    def _saved_form(self) -> tuple[Json, str | None]:
        options, note = choices.with_saved(self._video.path, {})
        try:
            return form.from_options(options, self._video), note
        except InputError as error:
            raise InputError(f"{choices.path_for(self._video.path)} cannot be used: {error}") from None

    def _set_progress(self, stage: str, done: int, total: int | None) -> None:
        if self._closing.is_set():
            raise InputError("The picker was stopped.")
        self._progress = {"stage": stage.capitalize(), "done": done, "total": total}


def _points(track: Track) -> dict[int, list[float]]:
    """The object's pixel in each frame in which it was measured."""
    assert track.frame is not None and track.screen is not None
    return dict(zip(track.frame.tolist(), track.screen.round(2).tolist(), strict=True))
