"""What people use in place of trackfit's tracker: trackers.py METHOD VIDEO X Y RADIUS OUTPUT

Each is handed the object's place and size in frame 0. The script imports nothing of trackfit's.
"""

import sys
from pathlib import Path


def decode(video, x, y, radius):
    """The floor for any tracker: every frame is decoded, and none is looked at."""
    import av

    with av.open(video) as container:
        container.streams.video[0].codec_context.thread_type = "AUTO"
        for _ in container.decode(video=0):
            pass
    return []


def _pictures(video):
    import cv2

    capture = cv2.VideoCapture(video)
    while capture.grab():
        yield capture.retrieve()[1]


def _summit(before, top, after):
    """Where a parabola through three neighbouring scores peaks, from the middle one."""
    bend = 2 * top - before - after
    return (after - before) / (2 * bend) if bend > 0 and top >= max(before, after) else 0.0


def match_template(video, x, y, radius, reach=32):
    """Correlation about the place that a steady velocity predicts. The template adapts, to follow a turning sprite."""
    import cv2

    pictures = _pictures(video)
    side, vx, vy = 2 * round(0.9 * radius) + 1, 0.0, 0.0
    template = cv2.getRectSubPix(next(pictures), (side, side), (x, y))
    for frame, picture in enumerate(pictures, 1):
        height, width = picture.shape[:2]
        middle = min(max(round(x + vx), 0), width - 1), min(max(round(y + vy), 0), height - 1)
        window = cv2.getRectSubPix(picture, (side + 2 * reach, side + 2 * reach), middle)
        scores = cv2.matchTemplate(window, template, cv2.TM_CCOEFF_NORMED)
        left, top = cv2.minMaxLoc(scores[1:-1, 1:-1])[3]
        vx = middle[0] + left + 1 - reach + float(_summit(*scores[top + 1, left : left + 3])) - x
        vy = middle[1] + top + 1 - reach + float(_summit(*scores[top : top + 3, left + 1])) - y
        x, y = x + vx, y + vy
        template = cv2.addWeighted(template, 0.8, cv2.getRectSubPix(picture, (side, side), (x, y)), 0.2, 0)
        yield frame, x, y


def csrt(video, x, y, radius):
    import cv2

    pictures, tracker, half = _pictures(video), cv2.TrackerCSRT.create(), round(1.2 * radius)
    tracker.init(next(pictures), (round(x) - half, round(y) - half, 2 * half + 1, 2 * half + 1))
    for frame, picture in enumerate(pictures, 1):
        found, (left, top, width, height) = tracker.update(picture)
        if found:
            yield frame, left + (width - 1) / 2, top + (height - 1) / 2


if __name__ == "__main__":
    method, video, *start, output = sys.argv[1:]
    rows = {"decode": decode, "match_template": match_template, "csrt": csrt}[method](video, *map(float, start))
    lines = [f"peer,{frame},{x},{y}\n" for frame, x, y in rows]
    Path(output).write_text("".join(["object,frame,screen_x_px,screen_y_px\n", *lines]))
