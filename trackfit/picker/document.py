"""The choices for one recording, kept in step with their file, which others may edit too."""

from pathlib import Path

from trackfit import choices
from trackfit.errors import InputError
from trackfit.output import digest
from trackfit.picker.form import Faults, Form, Options, from_options, to_options
from trackfit.picker.wording import reworded
from trackfit.video import Video


class Document:
    """`form` holds all that is on the page, and the file only what is complete."""

    def __init__(self, video: Video) -> None:
        self._video, self._path = video, choices.path_for(video.path)
        self.form: Form = from_options({}, video)
        self.options: Options = {}
        self.faults: Faults = {}
        self.status = ""
        self.unreadable: str | None = None
        """Why the file cannot be used. While it cannot, it is never written."""
        self._load()

    def reload_if_edited(self) -> bool:
        """Take over what another program wrote to the file. Tells whether that changed the form."""
        before = self.form
        if _content(self._path) != self._content:
            self._load()
        return self.form != before

    def change(self, form: Form) -> None:
        """A read-only folder is no failure: the choices still last until the picker stops."""
        frames = self.options["frames"]
        self._set(form)
        if "range" in self.faults:
            # The ruler and the origin belong to the first frame, so the last whole range stays with them.
            self.options["frames"] = frames
        if self.unreadable:
            return
        try:
            choices.save(self._video.path, self.options)
        except InputError as error:
            self.status = f"Not saved. {reworded(str(error))}"
        else:
            self._content = _content(self._path)
            is_whole = all(place.startswith("object") for place in self.faults)
            self.status = f"Saved in {self._path.name}" + ", except what is marked in red." * (not is_whole)

    def _load(self) -> None:
        self._content, form = _content(self._path), self.form
        try:
            options, note = choices.with_saved(self._video.path, {}, choices.TRACKING + choices.FITTING)
            form = from_options(options, self._video)
        except InputError as error:
            is_named = self._path.name in str(error)
            self.unreadable = str(error) if is_named else f"{self._path} cannot be used: {error}"
            self.status = f"Not saved. {self.unreadable}"
        else:
            self.unreadable, self.status = None, f"Read from {self._path.name}" if options else note or ""
        self._set(form)

    def _set(self, form: Form) -> None:
        self.options, self.faults = to_options(form, self._video)
        self.form = form


def _content(path: Path) -> str | None:
    """A fingerprint of the file, or None if there is none that can be read."""
    try:
        return digest(path)
    except OSError:
        return None
