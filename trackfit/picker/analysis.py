"""One run of the analysis, in a process of its own so that it can be cancelled at any stage."""

import _thread
import multiprocessing
import signal
from contextlib import suppress
from multiprocessing.connection import Connection
from threading import Thread
from typing import Any

from trackfit.errors import InputError
from trackfit.pipeline import Job, execute
from trackfit.tracks import Track

type Outcome = dict[str, Any] | InputError
"""The tracks and notes of a run whose report was written, or why it was not."""


class Analysis:
    """Starts the job at once. `outcome` stays None if it is cancelled in time."""

    def __init__(self, job: Job) -> None:
        self.progress: dict[str, Any] = {"stage": "Starting", "done": 0, "total": None}
        self.outcome: Outcome | None = None
        self._is_cancelled = False
        # Forking is unsafe beside threads, and absent on Windows.
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_work, args=(job, theirs), daemon=True)
        self._process.start()
        theirs.close()
        self._listener = Thread(target=self._listen, daemon=True)
        self._listener.start()

    @property
    def is_running(self) -> bool:
        return self._listener.is_alive()

    def cancel(self) -> None:
        """Stop as Ctrl-C would, which leaves any earlier result whole, and wait for that."""
        self._is_cancelled = True
        with suppress(OSError):
            self._pipe.send("cancel")
        self._listener.join(timeout=3)
        self._process.kill()
        self._listener.join()

    def _listen(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                match self._pipe.recv():
                    case (str() as stage, done, total):
                        self.progress = {"stage": stage.capitalize(), "done": done, "total": total}
                    case outcome:
                        self.outcome = outcome
        self._process.join()
        if self.outcome is None and not self._is_cancelled:
            self.outcome = InputError("trackfit failed. The terminal has the details.")


def screen_points(track: Track) -> dict[int, list[float]]:
    """The object's pixel in each frame in which it was measured."""
    assert track.frame is not None and track.screen is not None
    return dict(zip(track.frame.tolist(), track.screen.round(2).tolist(), strict=True))


def _work(job: Job, pipe: Connection) -> None:
    # A process started in the background inherits deafness to Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    notes: list[str] = []
    with suppress(KeyboardInterrupt, BrokenPipeError):
        Thread(target=_interrupt_when_told, args=(pipe,), daemon=True).start()
        try:
            result = execute(job, notes.append, lambda *progress: pipe.send(progress))
        except InputError as error:
            pipe.send(error)
        else:
            tracks = [{"name": track.name, "points": screen_points(track)} for track in result.tracks]
            pipe.send({"tracks": tracks, "notes": notes})


def _interrupt_when_told(pipe: Connection) -> None:
    with suppress(EOFError, OSError):  # The picker's end counts as telling.
        pipe.recv()
    _thread.interrupt_main()
