"""Follow one object from frame to frame, in one direction of time."""

from __future__ import annotations

import math
from collections.abc import Sequence

from trackfit.tracking.course import HINDSIGHT, Sighting, is_leap, predict, stride
from trackfit.tracking.layers import View
from trackfit.tracking.look import SHARP, Look, Match, Pose
from trackfit.tracking.stage import Spot
from trackfit.tracking.wardrobe import Wardrobe
from trackfit.video import Frame

Viewed = tuple[Frame, View]

_CLEAN = 0.88
"""A match with this share of the usual score needs no second opinion."""
_CONVINCING = 0.8
"""The least share of the usual score for a match far from the expected place."""
_FAIR = 0.55
"""The least score of a measurement near that place."""
_PATIENCE_SECONDS = 10.0
_MOST_LEAPS = 2
_CHECK_EVERY = 4
"""Checks that seldom find anything are made once in this many frames."""


class Follower:
    def __init__(self, wardrobe: Wardrobe, frame: Frame, view: View, pose: Pose) -> None:
        self.wardrobe = wardrobe
        self.sightings = [Sighting(frame.number, frame.time, pose, view, 1.0)]
        self.active = True
        self.shift = 0j
        """How far better looks have moved its centre, in its own axes."""
        self._look = wardrobe.main
        self._usual = 0.9
        self._missed = self._leaps = 0
        self._was_partial = False
        self._rivals: list[complex] = []
        """Where in the world its look-alikes are, while it is being searched for."""
        self._last_seen = frame, view
        self._start = [self._last_seen]
        self._sat_at = self.sightings[0].world

    @property
    def radius(self) -> float:
        return self.wardrobe.main.radius * self.sightings[-1].pose.zoom

    @property
    def whereabouts(self) -> Spot:
        """The part of the screen that it will probably be within in the next frame."""
        return Spot(self.sightings[-1].pose.position, 1.5 * self.radius + 1.5 * stride(self.sightings[-3:]))

    def covers(self, number: int, point: complex, share: float) -> bool:
        """Whether, in the frame just measured, the point lies within this share of the object's radius."""
        last = self.sightings[-1]
        return last.frame == number and abs(last.pose.position - point) < share * self.radius

    def step(self, frame: Frame, view: View, earlier: Sequence[Viewed], others: Sequence[Follower]) -> None:
        """Measure the object in the next frame, if it can be seen."""
        match = self._find(frame, view, earlier, others)
        if match is None or self._is_scenery(match, view, earlier):
            self._missed += 1
            self.active = abs(frame.time - self.sightings[-1].time) < _PATIENCE_SECONDS
            return
        if match.score < SHARP and not match.is_partial and frame.number % _CHECK_EVERY == 0:
            match = match.look.resized(frame, match)
        self._look, self._missed, self._rivals, self._last_seen = match.look, 0, [], (frame, view)
        self._was_partial = match.is_partial and match.score < _CONVINCING * self._usual
        self._usual += 0.1 * (max(match.score, 0.7) - self._usual)
        self.sightings.append(Sighting(frame.number, frame.time, match.pose, view, min(match.score, 1.0)))
        if match.look is self.wardrobe.main and match.score >= _CLEAN * self._usual:
            self._sit(frame, view, earlier)
        if len(self.sightings) > HINDSIGHT:
            self._undo_leap(len(self.sightings) - HINDSIGHT)

    def finish(self) -> list[Sighting]:
        """The sightings, once the last few have been judged too."""
        for index in range(max(len(self.sightings) - HINDSIGHT, 1), len(self.sightings)):
            if self._undo_leap(index):
                break
        self._start.clear()
        return self.sightings

    def _undo_leap(self, index: int) -> bool:
        if not is_leap(self.sightings, index, self.radius):
            return False
        self._rivals = [self.sightings[-1].world]
        self._missed = abs(self.sightings[-1].frame - self.sightings[index - 1].frame)
        self._look = self.wardrobe.main
        self._leaps += 1
        self.active = self._leaps < _MOST_LEAPS
        del self.sightings[index:]
        return True

    def _sit(self, frame: Frame, view: View, earlier: Sequence[Viewed]) -> None:
        last = self.sightings[-1]
        if abs(last.world - self._sat_at) * view.zoom < self.radius * self.wardrobe.spacing:
            return
        for empty, then in self._empty_frames(last.world, earlier)[:1]:
            self._sat_at = last.world
            offset = self.wardrobe.sit(frame, last.pose, empty, then.after(view.inverse()))
            if offset is not None:
                self._recentre(offset)

    def _recentre(self, offset: complex) -> None:
        self._look = self.wardrobe.main
        self.shift += offset
        self.sightings = [seen.moved(offset) for seen in self.sightings]

    def _empty_frames(self, place: complex, earlier: Sequence[Viewed]) -> list[Viewed]:
        """The frames in which the object was seen well away from this place in the world."""
        seen = {one.frame: one for one in (self.sightings[0], *self.sightings[-70:])}
        return [
            (frame, view)
            for frame, view in (*earlier, *self._start)
            if frame.number in seen and abs(seen[frame.number].world - place) * view.zoom > 2.2 * self.radius + 2
        ]

    def _find(self, frame: Frame, view: View, earlier: Sequence[Viewed], others: Sequence[Follower]) -> Match | None:
        """Try ever harder: the expected place, its other looks, a search, and at last a new outline."""
        if self._missed > 20 and self._missed % min(self._missed // 10, 8):
            return None
        expected = predict(self.sightings, frame.time, view)
        matches = []
        for look, start in self._first_tries(frame, view, expected):
            match = look.align(frame, start)
            if self._is_free(match, frame, others):
                if match.score >= _CLEAN * self._usual and not self._missed:
                    return self._with_main_look(match, frame)
                matches.append(match)

        pace = stride(self.sightings[-6:])
        near = 2 * self.radius + 1.5 * pace + 4
        convincing = _CONVINCING * self._usual
        if frame.holds(expected.position, -near):
            for look in dict.fromkeys((self._look, self.wardrobe.main)):
                matches += self.wardrobe.search(look, frame, expected, near, 2)
        matches = [match for match in matches if match.score >= _FAIR and self._is_free(match, frame, others)]
        best = self._choose(matches, view, expected, earlier)
        if best and best.score < convincing and not self._missed:
            dressed = (look.align(frame, best.pose) for look in self.wardrobe.looks if look is not best.look)
            best = max([best, *dressed], key=lambda match: match.score)
        if best is None or best.score < convincing:
            reach = (max(frame.width, frame.height) / 5 + 3 * pace) * math.sqrt(1 + self._missed)
            far = self.wardrobe.search(self._look, frame, _on_screen(expected, frame), reach, 4 + len(self._rivals[:4]))
            far = [match for match in far if match.score >= convincing and self._is_free(match, frame, others)]
            best = self._choose(far, view, expected, earlier) or best
        if best and best.score >= convincing:
            return self._with_main_look(best, frame)

        if self._missed <= 2 and not self._was_partial and not (best and best.is_partial):
            best = self._outline_again(frame, view, earlier, best, expected) or best
        # After a gap, a weak match could be anything.
        return best if best and (self._missed <= 2 or best.is_partial) else None

    def _outline_again(
        self, frame: Frame, view: View, earlier: Sequence[Viewed], weak: Match | None, expected: Pose
    ) -> Match | None:
        """The object in a new look, where a weak match or else its course puts it."""
        if weak and weak.look is not self.wardrobe.main:
            main = self.wardrobe.main.align(frame, weak.pose)
            weak = main if main.score >= _FAIR else weak
        pose, score = (weak.pose, weak.score) if weak else (expected, _FAIR)
        empty = [other for other, _ in self._empty_frames(view.undo(pose.position), earlier)]
        before, last = self._last_seen[0], self.sightings[-1]
        if before.number == last.frame and (shed := self.wardrobe.shed(frame, pose, empty, before, last.pose)):
            self._recentre(shed[0])
            return Match(shed[1], score, self._look)
        if learnt := self.wardrobe.learn(frame, pose, weak.look if weak else None, empty, self._look):
            return Match(learnt[1], score, learnt[0])
        return None

    def _is_scenery(self, match: Match, view: View, earlier: Sequence[Viewed]) -> bool:
        """Whether a doubtful match is as good in a frame in which the object was somewhere else."""
        if match.look is self.wardrobe.main and match.score > SHARP:
            return False
        for frame, then in self._empty_frames(view.undo(match.pose.position), earlier)[:1]:
            pose = match.pose.seen_through(then.after(view.inverse()))
            return frame.holds(pose.position) and match.look.score(frame, pose) > _CLEAN * match.score
        return False

    def _first_tries(self, frame: Frame, view: View, expected: Pose) -> list[tuple[Look, Pose]]:
        tries = [(self._look, expected)]
        if not self._missed:
            last = self.sightings[-1]
            repeat = last.pose.seen_through(view.after(last.view.inverse()))
            if abs(repeat.position - expected.position) > 1:
                tries.append((self._look, repeat))
            tries += [(look, expected) for look in self.wardrobe.looks if look is not self._look]
        return [(look, pose) for look, pose in tries if frame.holds(pose.position)]

    def _with_main_look(self, match: Match, frame: Frame) -> Match:
        """Each spare look was placed by an earlier one, so the main look is the most exact."""
        if match.look is self.wardrobe.main:
            return match
        main = self.wardrobe.main.align(frame, match.pose)
        if main.score < _CLEAN * match.score and frame.number % _CHECK_EVERY == 0:
            main = self.wardrobe.search(main.look, frame, match.pose, 0.5 * self.radius, 1)[0]
        astray = abs(main.pose.position - match.pose.position) / self.radius
        if main.score < _CLEAN * match.score or astray > 0.8:
            return match
        if astray > 0.15:
            self.wardrobe.discard(match.look)
        return main

    def _is_free(self, match: Match, frame: Frame, others: Sequence[Follower]) -> bool:
        """Whether no follower of a thing of the same size has that place."""
        return not any(
            other.covers(frame.number, match.pose.position, 0.3) and 0.7 < other.radius / self.radius < 1.4
            for other in others
        )

    def _choose(self, matches: list[Match], view: View, expected: Pose, earlier: Sequence[Viewed]) -> Match | None:
        """The best of the matches that neither the scenery nor a look-alike accounts for."""

        def merit(match: Match) -> float:
            return match.score - 0.05 * math.log1p(abs(match.pose.position - expected.position) / self.radius)

        ranked = (one for one in sorted(matches, key=merit, reverse=True) if not self._is_scenery(one, view, earlier))
        return next((match for match in ranked if not self._is_rival(match, view, expected)), None)

    def _is_rival(self, match: Match, view: View, expected: Pose) -> bool:
        """Whether this is a twin that was already there, or on its way there, when the object was last seen."""
        place, last, rivals = view.undo(match.pose.position), self.sightings[-1], self._rivals
        astray = min(abs(match.pose.position - expected.position) / view.zoom, abs(place - last.world))
        if astray * view.zoom < 0.5 * self.radius and not self._missed:
            return False
        reach = min(astray, 6 * self.radius + 2 * stride(self.sightings[-6:]))
        if not any(abs(place - rival) < self.radius for rival in rivals):
            frame, then = self._last_seen
            pose = Pose(then.show(place), match.pose.angle, last.pose.zoom)
            twins = [self._look.align(frame, pose)]
            if twins[0].score < _CONVINCING * match.score:
                twins = self.wardrobe.search(self._look, frame, pose, reach * then.zoom, 2)
            for twin in twins:
                if (
                    twin.score > _CONVINCING * match.score
                    and abs(twin.pose.position - last.pose.position) > self.radius
                ):
                    rivals.append(then.undo(twin.pose.position))
        nearest = min(range(len(rivals)), key=lambda i: abs(place - rivals[i]), default=None)
        if nearest is None or abs(place - rivals[nearest]) > reach:
            return False
        rivals[nearest] = place
        return True


def _on_screen(pose: Pose, frame: Frame) -> Pose:
    x, y = pose.position.real, pose.position.imag
    return pose._replace(position=complex(min(max(x, 0), frame.width), min(max(y, 0), frame.height)))
