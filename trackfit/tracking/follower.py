"""Follow one object from frame to frame, in one direction of time."""

from __future__ import annotations

import copy
import math
from collections.abc import Sequence
from typing import NamedTuple

from trackfit.tracking.layers import View
from trackfit.tracking.look import Look, Match, Pose
from trackfit.tracking.outline import Outliner, Silhouette
from trackfit.tracking.portrait import Portrait
from trackfit.tracking.search import Searcher
from trackfit.video import Frame

_CLEAN = 0.88
"""A match with this share of the usual score needs no second opinion."""
_FAIR = 0.55
"""The least score of a measurement on the object's expected path."""
_CONVINCING = 0.8
"""The least share of the usual score for a match far from that path."""
_MOST_LOOKS = 5
_FIRST_SITTINGS, _MOST_SITTINGS = 7, 36
_PATIENCE_SECONDS = 10.0


Viewed = tuple[Frame, View]


class Sighting(NamedTuple):
    frame: int
    time: float
    pose: Pose
    """On the screen."""
    world: complex
    quality: float


class Follower:
    def __init__(self, frame: Frame, view: View, silhouette: Silhouette) -> None:
        pose = Pose(silhouette.centre)
        look = self._look = Look.of(frame, silhouette, pose)
        self._looks = [look]
        self._portrait = Portrait(look, silhouette)
        self._is_sketch = True
        """Whether its look is still the one from a single frame."""
        self._sat_at = view.undo(pose.position)
        self._start: Viewed | None = frame, view
        self._searchers: dict[Look, Searcher] = {}
        self._size = pose.zoom / view.zoom
        self._usual = 0.9
        self._missed = 0
        self._was_partial = False
        self._rivals: list[complex] | None = None
        """Where in the world its look-alikes are, while it is being searched for."""
        self._last_seen = frame, view
        self.sightings = [Sighting(frame.number, frame.time, pose, view.undo(pose.position), 1.0)]
        self._views = [view]
        self.active = True

    @property
    def radius(self) -> float:
        return self._looks[0].radius * self.sightings[-1].pose.zoom

    def covers(self, number: int, point: complex, share: float) -> bool:
        """Whether, in the frame just measured, the point lies within this share of the object's radius."""
        last = self.sightings[-1]
        return last.frame == number and abs(last.pose.position - point) < share * self.radius

    def step(self, frame: Frame, view: View, earlier: Sequence[Viewed], others: Sequence[Follower]) -> None:
        """Measure the object in the next frame, if it can be seen."""
        taken = [other.sightings[-1].pose.position for other in others if other.sightings[-1].frame == frame.number]
        expected = self.expected(frame, view)
        match = self._look.align(frame, expected) if frame.holds(expected.position) else None
        if match is None or match.score < _CLEAN * self._usual or self._missed or self._is_taken(match, taken):
            match = self._recover(frame, view, expected, match, earlier, taken)
        elif match.look is not self.look:
            # Later looks were placed by earlier ones, so the first is the most exact.
            original = self.look.align(frame, match.pose)
            match = original if original.score >= _CLEAN * match.score else match
        if match is None:
            self._missed += 1
            self.active = abs(frame.time - self.sightings[-1].time) < _PATIENCE_SECONDS
            return
        self._look, self._missed, self._rivals, self._last_seen = match.look, 0, None, (frame, view)
        self._was_partial = match.is_partial and match.score < _CONVINCING * self._usual
        self._usual += 0.1 * (max(match.score, 0.7) - self._usual)
        quality = min(match.score, 1.0)
        self.sightings.append(Sighting(frame.number, frame.time, match.pose, view.undo(match.pose.position), quality))
        self._views.append(view)
        if len(self._portrait) < _MOST_SITTINGS and match.look is self.look and match.score >= _CLEAN * self._usual:
            self._sit(frame, view, earlier)

    def _sit(self, frame: Frame, view: View, earlier: Sequence[Viewed]) -> None:
        """Add to a portrait now and then. The first becomes its look, and the second tells its centre better."""
        last, portrait = self.sightings[-1], self._portrait
        if abs(last.world - self._sat_at) * view.zoom < self.radius * (0.5 if self._is_sketch else 1.5):
            return
        if empty := self._empty_frames(last.world, earlier):
            self._sat_at = last.world
            portrait.add(frame, last.pose, empty[0][0], empty[0][1].after(view.inverse()))
        if self._is_sketch and len(portrait) == _FIRST_SITTINGS and (shape := portrait.silhouette()):
            self._look = portrait.look(shape)
            self._looks, self._portrait, self._is_sketch = [self._look], Portrait(self._look, shape), False
            for index, (seen, then) in enumerate(zip(self.sightings, self._views, strict=True)):
                pose = seen.pose.moved(shape.centre)
                self.sightings[index] = seen._replace(pose=pose, world=then.undo(pose.position))
        elif len(portrait) == _FIRST_SITTINGS:
            self._is_sketch, self._start = False, None

    def centre(self) -> complex:
        """Where the centre of its silhouette lies, in the axes of its sightings."""
        count = len(self._portrait)
        shape = self._portrait.silhouette() if count >= 5 else None
        return shape.centre * count / (count + 2 * _FIRST_SITTINGS * (not self._is_sketch)) if shape else 0j

    def _empty_frames(self, place: complex, earlier: Sequence[Viewed]) -> list[Viewed]:
        """The frames in which the object was seen well away from this place in the world."""
        seen = {one.frame: one.world for one in (self.sightings[0], *self.sightings[-70:])}
        return [
            (frame, view)
            for frame, view in (*earlier, *filter(None, [self._start]))
            if abs(seen.get(frame.number, place) - place) * view.zoom > 2.2 * self.radius + 2
        ]

    def turned_back(self, frame: Frame, view: View) -> Follower:
        """A follower that starts where this one did, with all that it has learnt, to go the other way in time."""
        other = copy.copy(self)
        first = self.sightings[0]
        other.sightings, other._views = [first._replace(world=view.undo(first.pose.position))], [view]
        other._look, other._last_seen, other._is_sketch = self.look, (frame, view), False
        other._missed, other._rivals, other.active = 0, None, True
        return other

    @property
    def look(self) -> Look:
        return self._looks[0]

    def expected(self, frame: Frame, view: View) -> Pose:
        last = self.sightings[-1]
        world, angle = last.world, last.pose.angle
        if len(self.sightings) > 1:
            before = self.sightings[-2]
            ahead = (frame.time - last.time) / (last.time - before.time)
            world += (last.world - before.world) * ahead + self._bend(frame.time - last.time)
            angle += (last.pose.angle - before.pose.angle) * ahead
        return Pose(view.show(world), angle, self._size * view.zoom)

    def _bend(self, ahead: float) -> complex:
        """What the recent acceleration adds to a straight prediction."""
        if len(self.sightings) < 7:
            return 0j
        a, b, before, c = (self.sightings[i] for i in (-7, -4, -2, -1))
        change = (c.world - b.world) / (c.time - b.time) - (b.world - a.world) / (b.time - a.time)
        return change / (c.time - a.time) * ahead * (ahead + c.time - before.time)

    def _stride(self) -> float:
        """The longest of its recent steps from one frame to the next."""
        recent = self.sightings[-6:]
        steps = (abs((b.world - a.world) / (b.frame - a.frame)) for a, b in zip(recent, recent[1:], strict=False))
        return max(steps, default=0.0) * self.sightings[-1].pose.zoom / self._size

    def _is_taken(self, match: Match, taken: Sequence[complex]) -> bool:
        return any(abs(match.pose.position - other) < 0.3 * self.radius for other in taken)

    def _recover(
        self,
        frame: Frame,
        view: View,
        expected: Pose,
        first: Match | None,
        earlier: Sequence[Viewed],
        taken: Sequence[complex],
    ) -> Match | None:
        """Try ever harder: its other looks, the neighbourhood, the whole frame, and at last a new outline."""
        if self._missed > 20 and self._missed % min(self._missed // 10, 8):
            return None
        clean = _CLEAN * self._usual
        near = 2 * self.radius + 1.5 * self._stride() + 4
        matches = [first] if first else []
        if not self._missed:
            last = self.sightings[-1].pose._replace(zoom=expected.zoom)
            tries = [(look, first.pose if first else expected) for look in self._looks if look is not self._look]
            if abs(last.position - expected.position) > 1:
                tries.insert(0, (self._look, last))  # The frame may be a repeat.
            for look, start in tries:
                matches.append(look.align(frame, start))
                if matches[-1].score >= clean and not self._is_taken(matches[-1], taken):
                    return matches[-1]
        if frame.holds(expected.position, -near):
            matches += self._search(frame, expected, near, 2)
        matches = [match for match in matches if match.score >= _FAIR and not self._is_taken(match, taken)]
        reach = near
        if not any(match.score >= _CONVINCING * self._usual for match in matches):
            reach = (max(frame.width, frame.height) / 5 + 3 * self._stride()) * math.sqrt(1 + self._missed)
            far = self._search(frame, self._on_screen(expected, frame), reach, 4 + len(self._rivals or ()))
            matches += [m for m in far if m.score >= _CONVINCING * self._usual and not self._is_taken(m, taken)]
        best = self._choose(matches, view, expected)
        if best and best.score >= _CONVINCING * self._usual:
            return best
        may_have_changed = self._missed <= 2 and not self._was_partial and not (best and best.is_partial)
        if may_have_changed and (fresh := self._outline_again(frame, view, best, expected, earlier)):
            return fresh
        return best if best and abs(best.pose.position - expected.position) < near else None

    def _on_screen(self, pose: Pose, frame: Frame) -> Pose:
        x, y = pose.position.real, pose.position.imag
        return pose._replace(position=complex(min(max(x, 0), frame.width), min(max(y, 0), frame.height)))

    def _search(self, frame: Frame, around: Pose, reach: float, count: int) -> list[Match]:
        look = self._look
        if look not in self._searchers or abs(self._searchers[look].zoom / around.zoom - 1) > 0.1:
            self._searchers[look] = Searcher(look, around.zoom)
        return [look.align(frame, pose) for pose in self._searchers[look].candidates(frame, around, reach, count)]

    def _choose(self, matches: list[Match], view: View, expected: Pose) -> Match | None:
        """The best of the matches that no look-alike accounts for."""

        def merit(match: Match) -> float:
            return match.score - 0.03 * math.log1p(abs(match.pose.position - expected.position) / self.radius)

        for match in sorted(matches, key=merit, reverse=True):
            if not self._is_rival(match, view, expected):
                return match
        return None

    def _is_rival(self, match: Match, view: View, expected: Pose) -> bool:
        """Whether this is a twin that was already there, or on its way there, when the object was last seen."""
        place = view.undo(match.pose.position)
        astray = min(abs(match.pose.position - expected.position) / view.zoom, abs(place - self.sightings[-1].world))
        if astray * view.zoom < 0.5 * self.radius and not self._missed:
            return False
        rivals = self._rivals = self._rivals or []
        if not any(abs(place - rival) < self.radius for rival in rivals):
            frame, then = self._last_seen
            pose = Pose(then.show(place), match.pose.angle, self.sightings[-1].pose.zoom)
            for twin in self._search(frame, pose, min(astray * then.zoom, 6 * self.radius), 2):
                is_another = abs(twin.pose.position - self.sightings[-1].pose.position) > self.radius
                if is_another and twin.score > _CONVINCING * match.score:
                    rivals.append(then.undo(twin.pose.position))
        nearest = min(range(len(rivals)), key=lambda i: abs(place - rivals[i]), default=None)
        if nearest is None or abs(place - rivals[nearest]) > min(astray, 6 * self.radius):
            return False
        rivals[nearest] = place
        return True

    def _outline_again(
        self, frame: Frame, view: View, best: Match | None, expected: Pose, earlier: Sequence[Viewed]
    ) -> Match | None:
        """Learn a new look, if something of the object's size stands out from the scenery where it should be."""
        pose = best.pose if best else expected
        if not frame.holds(pose.position, 0.5 * self.radius):
            return None
        outliner = Outliner(frame, pose.position, 2.5 * self.radius + 8)
        for other, _ in self._empty_frames(view.undo(pose.position), earlier):
            shape = outliner.against(other)
            if shape is None or not 0.75 < shape.area / pose.zoom**2 / self._looks[0].area < 1.9:
                continue
            if abs(shape.centre - pose.position) > 0.6 * self.radius:
                continue
            if not best or abs(shape.centre - pose.position) > 0.15 * self.radius:
                pose = pose._replace(position=shape.centre)
            look = Look.of(frame, shape, pose, self._looks[0].turns)
            self._looks = [self._looks[0], look, *self._looks[1 : _MOST_LOOKS - 1]]
            self._searchers = {one: searcher for one, searcher in self._searchers.items() if one in self._looks}
            return Match(pose, best.score if best else _FAIR, look)
        return None
