"""Follow one object from frame to frame, in one direction of time."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from trackfit.tracking.course import HINDSIGHT, Sighting, is_leap, predict, stride
from trackfit.tracking.layers import View
from trackfit.tracking.look import SHARP, Match, Pose
from trackfit.tracking.rivals import Rivals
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


class Moment(NamedTuple):
    """A frame, with all that is known about it."""

    frame: Frame
    view: View
    earlier: Sequence[Viewed]
    """A few frames before it, latest first."""
    followers: Sequence[Follower]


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
        self._rivals = Rivals(wardrobe, frame, view)
        self._start, self._last_frame = (frame, view), frame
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

    def step(self, now: Moment) -> None:
        """Measure the object in the next frame, if it can be seen."""
        frame, view = now.frame, now.view
        match = self._find(now)
        if match is None:
            self._missed += 1
            self.active = abs(frame.time - self.sightings[-1].time) < _PATIENCE_SECONDS
            return
        if match.score < SHARP and not match.is_partial and frame.number % _CHECK_EVERY == 0:
            match = match.look.resized(frame, match)
        self._look, self._missed, self._last_frame = match.look, 0, frame
        self._rivals = Rivals(self.wardrobe, frame, view)
        self._was_partial = match.is_partial and match.score < _CONVINCING * self._usual
        self._usual += 0.1 * (max(match.score, 0.7) - self._usual)
        self.sightings.append(Sighting(frame.number, frame.time, match.pose, view, min(match.score, 1.0)))
        if match.look is self.wardrobe.main and match.score >= _CLEAN * self._usual:
            self._sit(now)
        if len(self.sightings) > HINDSIGHT:
            self._undo_leap(len(self.sightings) - HINDSIGHT)

    def finish(self) -> list[Sighting]:
        """The sightings, once the last few have been judged too."""
        for index in range(max(len(self.sightings) - HINDSIGHT, 1), len(self.sightings)):
            if self._undo_leap(index):
                break
        return self.sightings

    def _find(self, now: Moment) -> Match | None:
        """Try ever harder: the expected place, its other looks, a search, and at last a new outline."""
        if self._missed > 20 and self._missed % min(self._missed // 10, 8):
            return None
        expected = predict(self.sightings, now.frame.time, now.view)
        tried = []
        for match in self._first_tries(now, expected):
            if match.score >= _CLEAN * self._usual and not self._missed and self._is_possible(match, now):
                return self._with_main_look(match, now)
            tried.append(match)
        best = self._search(now, expected, tried)
        if best and best.score >= _CONVINCING * self._usual:
            return self._with_main_look(best, now)
        if self._missed <= 2 and not self._was_partial and not (best and best.is_partial):
            best = self._outline_again(now, expected, best) or best
        # After a gap, a weak match could be anything.
        return best if best and (self._missed <= 2 or best.is_partial) else None

    def _first_tries(self, now: Moment, expected: Pose) -> Iterator[Match]:
        tries = [(self._look, expected)]
        if not self._missed:
            last = self.sightings[-1]
            repeat = last.pose.seen_through(now.view.after(last.view.inverse()))
            if abs(repeat.position - expected.position) > 1:
                tries.append((self._look, repeat))
            tries += [(look, expected) for look in self.wardrobe.looks if look is not self._look]
        return (look.align(now.frame, pose) for look, pose in tries if now.frame.holds(pose.position))

    def _search(self, now: Moment, expected: Pose, matches: list[Match]) -> Match | None:
        """The best match near the expected place, or failing that, a convincing one anywhere within reach."""
        frame, pace, convincing = now.frame, stride(self.sightings[-6:]), _CONVINCING * self._usual
        near = 2 * self.radius + 1.5 * pace + 4
        if frame.holds(expected.position, -near):
            for look in dict.fromkeys((self._look, self.wardrobe.main)):
                matches = matches + self.wardrobe.search(look, frame, expected, near, 2)
        best = self._choose(matches, _FAIR, now, expected)
        if best and best.score < convincing and not self._missed:
            dressed = [look.align(frame, best.pose) for look in self.wardrobe.looks if look is not best.look]
            best = self._choose(dressed, best.score, now, expected) or best
        if best and best.score >= convincing:
            return best
        reach = (max(frame.width, frame.height) / 5 + 3 * pace) * math.sqrt(1 + self._missed)
        count = 4 + min(len(self._rivals.places), 4)
        far = self.wardrobe.search(self._look, frame, _on_screen(expected, frame), reach, count)
        return self._choose(far, convincing, now, expected) or best

    def _choose(self, matches: list[Match], least_score: float, now: Moment, expected: Pose) -> Match | None:
        """The best of the matches that neither the scenery nor a look-alike accounts for."""

        def merit(match: Match) -> float:
            return match.score - 0.05 * math.log1p(abs(match.pose.position - expected.position) / self.radius)

        ranked = sorted((match for match in matches if match.score >= least_score), key=merit, reverse=True)
        possible = (match for match in ranked if self._is_possible(match, now))
        return next((match for match in possible if not self._is_rival(match, now.view, expected)), None)

    def _is_possible(self, match: Match, now: Moment) -> bool:
        """Whether it is neither the scenery, nor another object of the same size that is being followed."""
        is_taken = any(
            other.covers(now.frame.number, match.pose.position, 0.3) and 0.7 < other.radius / self.radius < 1.4
            for other in now.followers
        )
        return not (is_taken or self._is_scenery(match, now))

    def _is_scenery(self, match: Match, now: Moment) -> bool:
        """Whether a doubtful match is as good in a frame in which the object was somewhere else."""
        if match.look is self._look is self.wardrobe.main and match.score > SHARP and not self._missed:
            return False
        for frame, then in self._empty_frames(match.pose, now)[:1]:
            pose = match.pose.seen_through(then.after(now.view.inverse()))
            return frame.holds(pose.position) and match.look.score(frame, pose) > _CLEAN * match.score
        return False

    def _is_rival(self, match: Match, view: View, expected: Pose) -> bool:
        place = view.undo(match.pose.position)
        astray = min(abs(place - view.undo(expected.position)), abs(place - self.sightings[-1].world))
        is_on_course = astray * view.zoom < 0.5 * self.radius and not self._missed
        return not is_on_course and self._rivals.explain(match, view, astray, self.sightings)

    def _with_main_look(self, match: Match, now: Moment) -> Match:
        """Each spare look was placed by an earlier one, so the main look is the most exact."""
        look = self.wardrobe.main
        if match.look is look:
            return match
        main = look.align(now.frame, match.pose)
        if main.score < _CLEAN * match.score and now.frame.number % _CHECK_EVERY == 0:
            main = self.wardrobe.search(look, now.frame, match.pose, 0.5 * self.radius, 1)[0]
        astray = abs(main.pose.position - match.pose.position) / self.radius
        if main.score < _CLEAN * match.score or astray > 0.8 or self._is_scenery(main, now):
            return match
        if astray > 0.15:
            self.wardrobe.discard(match.look)
        return main

    def _outline_again(self, now: Moment, expected: Pose, weak: Match | None) -> Match | None:
        """The object in a new look, where a weak match or else its course puts it."""
        if weak and weak.look is not self.wardrobe.main:
            main = self.wardrobe.main.align(now.frame, weak.pose)
            weak = main if main.score >= _FAIR and not self._is_scenery(main, now) else weak
        pose, score = (weak.pose, weak.score) if weak else (expected, _FAIR)
        empty, last = [frame for frame, _ in self._empty_frames(pose, now)], self.sightings[-1]
        if self._last_frame.number == last.frame and (
            shed := self.wardrobe.shed(now.frame, pose, empty, self._last_frame, last.pose)
        ):
            offset, pose = shed
            self._recentre(offset)
            return Match(pose, score, self._look)
        learnt = self.wardrobe.learn(now.frame, pose, weak.look if weak else None, empty, self._look)
        match = Match(learnt[1], score, learnt[0]) if learnt else None
        return match if match and self._is_possible(match, now) else None

    def _sit(self, now: Moment) -> None:
        last = self.sightings[-1]
        if abs(last.world - self._sat_at) * now.view.zoom < self.radius * self.wardrobe.spacing:
            return
        for empty, then in self._empty_frames(last.pose, now)[:1]:
            self._sat_at = last.world
            offset = self.wardrobe.sit(now.frame, last.pose, empty, then.after(now.view.inverse()))
            if offset is not None:
                self._recentre(offset)

    def _recentre(self, offset: complex) -> None:
        self._look = self.wardrobe.main
        self.shift += offset
        self.sightings = [seen.moved(offset) for seen in self.sightings]

    def _undo_leap(self, index: int) -> bool:
        if not is_leap(self.sightings, index, self.radius):
            return False
        self._rivals.places = [self.sightings[-1].world]
        self._missed = abs(self.sightings[-1].frame - self.sightings[index - 1].frame)
        self._look = self.wardrobe.main
        self._leaps += 1
        self.active = self._leaps < _MOST_LEAPS
        del self.sightings[index:]
        return True

    def _empty_frames(self, pose: Pose, now: Moment) -> list[Viewed]:
        """The frames in which the object was seen well away from this place in the world."""
        place = now.view.undo(pose.position)
        seen = {one.frame: one for one in (self.sightings[0], *self.sightings[-70:])}
        return [
            (frame, view)
            for frame, view in (*now.earlier, self._start)
            if frame.number in seen and abs(seen[frame.number].world - place) * view.zoom > 2.2 * self.radius + 2
        ]


def _on_screen(pose: Pose, frame: Frame) -> Pose:
    x, y = pose.position.real, pose.position.imag
    return pose._replace(position=complex(min(max(x, 0), frame.width), min(max(y, 0), frame.height)))
