"""The moments of a range of frames, played through once, with an opening that is decoded only once."""

from collections import deque
from collections.abc import Generator, Iterator
from itertools import chain

from trackfit.tracking.camera.motion import Camera, Moment, Views
from trackfit.tracking.geometry import View
from trackfit.video import Frame, Video

_SHORTEST_OPENING = 20
"""A look ahead takes more frames than this. To keep only some of them would hold two decoders open at once."""


class Reel:
    """Keeps the first frames, as far as memory allows, for a look ahead before `play` and for the way back after it."""

    def __init__(self, video: Video, first: int, last: int, moments: Generator[Moment], is_still: bool) -> None:
        self.video, self.first, self.last, self._unread, self._is_still = video, first, last, moments, is_still
        self._kept: list[Moment] = []

    def preview(self, start: int) -> Generator[Moment]:
        """The moments from `start` on."""
        yield from [now for now in self._kept if now.frame.number >= start]
        due = max(start, self._kept[-1].frame.number + 1) if self._kept else start
        while self._may_keep(due) and (now := next(self._unread, None)):
            self._kept.append(now)
            if now.frame.number >= due:
                due = now.frame.number + 1
                yield now
        # A camera of its own takes over, at the last frame that was given.
        joint, known = (due - 1, self._kept[-1].views) if due > start else (start, Views(View(), View(), start))
        camera = Camera(self.video.width, self.video.height, self._is_still)
        for frame, view, backdrop, shot, _ in camera.watch(self.video.frames(joint, self.last)):
            if frame.number >= due:
                shot = known.shot if shot == joint else shot
                yield Moment(frame, view.after(known.world), backdrop.after(known.backdrop), shot)

    def play(self, turn: int) -> Iterator[Moment]:
        """All the moments. `turn` is the latest frame that `backwards` will start from."""
        seen, self._kept = deque(self._kept), []
        for now in chain((seen.popleft() for _ in range(len(seen))), self._unread):
            if now.frame.number <= turn and self._may_keep(turn):
                self._kept.append(now)
            yield now

    def backwards(self, start: int) -> Generator[Frame]:
        """The frames from `start` down to the first."""
        if self._kept and start <= self._kept[-1].frame.number:
            yield from (now.frame for now in reversed(self._kept) if now.frame.number <= start)
        else:
            yield from self.video.frames_backwards(start, self.first)

    def close(self) -> None:
        """Let go of the file and the frames."""
        self._unread.close()
        self._kept = []

    def _may_keep(self, number: int) -> bool:
        return self.video.fits_in_memory(max(number - self.first + 1, _SHORTEST_OPENING))
