"""Frames as JPEG, for someone who steps through a clip in both directions."""

from collections.abc import Iterator
from threading import Lock

import cv2

from trackfit.video import Frame, Video

_KEPT_BYTES = 150 * 2**20
_MOST_KEPT = 60
# Full colour resolution keeps a small sprite's edges where they are when the user zooms in.
_JPEG = (cv2.IMWRITE_JPEG_QUALITY, 93, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444)


class Pictures:
    """A seek decodes from the key frame before it, so the decoder stays open and the latest frames are kept."""

    def __init__(self, video: Video) -> None:
        self._video = video
        self._capacity = min(_KEPT_BYTES // (3 * video.width * video.height) + 1, _MOST_KEPT)
        self._kept: dict[int, Frame] = {}
        self._ahead: Iterator[Frame] = iter(())
        self._lock = Lock()

    def jpeg(self, number: int) -> bytes:
        with self._lock:
            picture = self._frame(number).rgb()
        return cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), _JPEG)[1].tobytes()

    def _frame(self, number: int) -> Frame:
        if number not in self._kept and number < len(self._video):
            if not (self._kept and 0 < number - max(self._kept) <= _MOST_KEPT):
                self._kept, self._ahead = {}, self._video.frames(max(number - self._capacity + 1, 0))
            for frame in self._ahead:
                self._kept[frame.number] = frame
                if len(self._kept) > self._capacity:
                    del self._kept[min(self._kept)]
                if frame.number >= number:
                    break
        # For a frame that is damaged or does not exist, the video says which.
        return self._kept.get(number) or self._video.frame(number)
