"""Follow one object from frame to frame, in one direction of time.

Near its predicted place, a fair match will do. Anywhere else, as after a wrap or in another attempt, the match must
be convincing and new: neither the scenery nor a twin of the object may account for it.
"""

import math
from collections import deque
from collections.abc import Callable
from weakref import WeakKeyDictionary

from trackfit.tracking.association.background import Background, activity, is_in
from trackfit.tracking.association.learning import FAIR, Learner
from trackfit.tracking.association.motion_model import Sighting, predictions, stride
from trackfit.tracking.camera.motion import Moment
from trackfit.tracking.geometry import Pose
from trackfit.tracking.templates.bank import Bank
from trackfit.tracking.templates.template import SHARP, Match, Template
from trackfit.video import Window

type IsTaken = Callable[[int, complex, float], bool]
"""Whether another object of about this radius is known to be at this point of this frame."""

_CLEAN = 0.92
"""A match with this share of the usual score needs no second opinion."""
_CONVINCING = 0.8
"""The least share of the usual score for a match away from the predicted place."""
_FAINT = 0.4
"""A match this poor is only a hint of where to look for a new pose."""
_WORSE = 1.3
"""A match that leaves this many times as much unexplained as another is worse by more than chance."""
_BRIEF = 2
"""For this many frames after a sighting, the prediction can be trusted."""
_LONGEST_HIDING_SECONDS = 1.5
_SETTLED_SIGHTINGS = 15
"""What has not turned by then will not spin so fast that only a search at all angles finds it."""
_SEARCH_EVERY = 6
"""A lost object is searched for once in this many frames, and then followed back through those between."""


class Follower:
    def __init__(
        self, bank: Bank, sightings: list[Sighting], start: Moment, is_taken: IsTaken, is_on_trial: bool = False
    ) -> None:
        """It adds to `sightings`, the last of which is in the frame `start`. On trial, it looks only nearby."""
        self.bank, self.sightings, self._is_taken, self.is_on_trial = bank, sightings, is_taken, is_on_trial
        self.searches = 0
        """In how many frames it was not simply where and as it was expected."""
        self.missed = 0
        """How many frames have passed since it was seen."""
        self._template = self._whole = bank.main
        """The latest template, and the latest that shows all of it."""
        self._usual, self._turns = 0.92, 0
        self._last_scores: WeakKeyDictionary[Template, float] = WeakKeyDictionary()
        self._background = Background(start, sightings[-1].pose.position)
        self._learner = Learner(bank, self._background)
        self._skipped: deque[Moment] = deque(maxlen=_SEARCH_EVERY)
        self._twins: list[Match] | None = None
        self._was_partial = self._has_let_go = False

    @property
    def radius(self) -> float:
        return self.bank.main.radius * self.sightings[-1].pose.zoom

    def step(self, now: Moment) -> None:
        """Measure the object in the next frame, if it can be seen."""
        last = self.sightings[-1]
        match, is_on_course = None, False
        is_waiting = self._has_let_go and self.missed <= _SEARCH_EVERY + _BRIEF
        if self.missed <= _BRIEF or (now.frame.number % _SEARCH_EVERY == 0 and not is_waiting):
            match, is_on_course = self._find(now)
        if match is None:
            self.missed += 1
            self._skipped.append(now)
            return
        run = last.run if is_on_course else now.frame.number + 1
        if self.missed > _BRIEF or not is_on_course:
            self.sightings += self._retrace(now, match, run)
        self._accept(now, match, run)

    def let_go(self) -> None:
        """Take the object for lost, and look only for what moves."""
        self.missed, self._has_let_go = _BRIEF + 1, True

    def heir(self, now: Moment) -> Follower:
        """A follower with sightings of its own, that has let go of this one's object."""
        heir = Follower(self.bank, self.sightings[-1:], now, self._is_taken)
        heir.let_go()
        return heir

    def _accept(self, now: Moment, match: Match, run: int) -> None:
        bank = self.bank
        is_clean = match.score >= _CLEAN * self._usual
        bank.use(match.template, self._template)
        self.sightings.append(_sighting(now, match, run))
        self._template, self.missed, self._twins = match.template, 0, None
        self._skipped.clear()
        self._last_scores[match.template] = match.score
        self._was_partial = match.is_partial and match.score < _CONVINCING * self._usual
        self._usual += (0.1 if is_clean else 0.03) * (max(match.score, 0.7) - self._usual)
        # An heir shares its templates, so it may not move their origin.
        offset = None if self._has_let_go else self._learner.improve(now, match, match.score >= 0.88 * self._usual)
        if offset is not None:
            self._template = bank.main
            self.sightings[:] = [_renumbered(seen.moved(offset), match, bank) for seen in self.sightings]
        self._whole = self._template if bank.is_whole(self._template) else self._whole
        self._background.add(now, self.sightings[-1].pose.position, self.radius)

    def _find(self, now: Moment) -> tuple[Match | None, bool]:
        """The match, and whether it carries on from the last. Tries ever harder, and at last learns a new pose."""
        frame, bank, convincing = now.frame, self.bank, _CONVINCING * self._usual
        poses = predictions(self.sightings, now)
        if not (bank.has_turned or self._turns):
            poses[0] = poses[0]._replace(angle=self.sightings[-1].pose.angle)
        expected = poses[0]
        matches: list[Match] = []
        is_same_shot = now.shot == self._background.last.moment.shot
        is_fresh = self.missed <= _BRIEF and is_same_shot
        if is_fresh:
            tries = [(self._template, pose) for pose in poses]
            for template, pose in tries + [(other, expected) for other in bank.likely_after(self._template)]:
                if frame.holds(pose.position):
                    matches.append(match := template.align(frame, pose))
                    least = FAIR if bank.is_in_a_row else _CLEAN * self._usual
                    if match.score >= least and self._is_possible(match, now, pose is expected):
                        return self._preferring_main(self._levelled(self._best_pose(match, now), now), now), True
        self.searches += 1
        pace = stride(self.sightings)
        near = 2 * self.radius + 1.5 * pace + 4
        if is_same_shot and frame.holds(expected.position, -near) and not self._is_long_gone(now):
            matches += self._search(now, expected, near, 2)
        # A weak match counts only where a stop or a bounce could have taken it.
        gate = 0.7 * self.radius + (2 + self.missed / 2) * pace + 4 if len(self.sightings) > 1 else near
        gated = [one for one in matches if one.score >= convincing or abs(one.pose.position - expected.position) < gate]
        best = self._choose(gated, FAIR, now, expected)
        if (best is None or best.score < convincing) and not (
            self.is_on_trial and (self.missed or self.sightings[3:4])
        ):
            leap = (max(frame.width, frame.height) / 5 + 3 * pace) * (is_fresh and not self.missed)
            far = self._redetect(now, expected, leap or math.inf)
            if far and (not is_same_shot or abs(far.pose.position - expected.position) > near + leap):
                return far, False
            best = far or best
        best = best and self._levelled(best, now)
        if best and best.is_partial and best.template.is_in_the_open(frame, best.pose):
            # There is nothing to hide behind, so it is the object that has changed.
            best = best._replace(is_partial=False)
        if best and best.score < _CLEAN * self._usual and not best.is_partial:
            best = best.template.resized(frame, best, _CLEAN * self._usual)
        if best and best.score >= _CLEAN * self._usual:
            return self._preferring_main(best, now), is_same_shot
        if is_fresh and not self._was_partial and not (best and best.is_partial and best.score < convincing):
            if new := self._new_pose(now, expected, best):
                return new, True
            # A jump starts with a kick and a new pose at once.
            likest = None if best else self._choose(matches, _FAINT, now, expected)
            if likest and (new := self._new_pose(now, likest.pose, likest if likest.score >= FAIR else None)):
                return new, True
        if is_fresh and best is None:
            return self._partly_hidden(now, poses, self._whole), True
        # After a gap, a weak match could be anything.
        return (best if best and (is_fresh or best.is_partial or best.score >= convincing) else None), is_same_shot

    def _new_pose(self, now: Moment, expected: Pose, weak: Match | None) -> Match | None:
        if weak is None and len(self.sightings) == 1 and now.view != self.sightings[0].view:
            return None  # It may stay with the world or with the camera, so it has no course yet.
        new = self._learner.new_pose(now, expected, weak, self.sightings[-1].pose, self._template)
        is_it = new and self._is_possible(new._replace(score=1.0), now) and not self._is_twin(new, now, expected)
        return new if is_it else None

    def _redetect(self, now: Moment, expected: Pose, reach: float) -> Match | None:
        """A convincing match of a whole template, anywhere within reach."""
        frame = now.frame
        x, y = min(max(expected.position.real, 0), frame.width), min(max(expected.position.imag, 0), frame.height)
        mask = None
        if self.missed > _SEARCH_EVERY + _BRIEF and self._skipped[0].shot == now.shot:
            mask = activity(now, self._skipped[0])
            if not mask.pixels.any():
                return None
        matches = self._search(now, expected._replace(position=complex(x, y)), reach, 5, mask)
        whole = [match for match in matches if self.bank.is_whole(match.template)]
        return self._choose(whole, (_CONVINCING + 0.05 * bool(self.missed)) * self._usual, now, expected)

    def _partly_hidden(self, now: Moment, poses: list[Pose], latest: Template) -> Match | None:
        """The object as it goes behind the scenery, matched on the pixels that are not the scenery's."""
        bank = self.bank
        starts = [*poses[:2], *(poses[0].moved(way * 0.3 * bank.main.radius) for way in (1j, -1j))]
        for scenery in self._background.behind(now, poses[0].position, self.radius)[:1]:
            for template in dict.fromkeys([latest, *bank.likely_after(latest), *bank.poses[:4]]):
                for pose in starts[: 2 + 2 * (len(bank) > 2)]:
                    if match := template.align_visible(now.frame, pose, *scenery):
                        return match
        return None

    def _search(self, now: Moment, around: Pose, reach: float, count: int, mask: Window | None = None) -> list[Match]:
        """Matches of each pose as it was seen, and if it may have turned, of two of them at any angle."""
        bank = self.bank
        matches: list[Match] = []
        is_upright = not bank.has_turned and len(self.sightings) > _SETTLED_SIGHTINGS
        turned = dict.fromkeys([self._whole, bank.main] if bank.main.turns else [])
        for template in [None, *turned] if len(bank) > 1 or not bank.has_turned else turned or [None]:
            matches += bank.search(now.frame, around, reach, count, template, mask)
            enough = FAIR if is_upright else _CLEAN * self._usual
            if count < 3 and any(match.score >= enough for match in matches):
                break
        return matches

    def _choose(self, matches: list[Match], least_score: float, now: Moment, expected: Pose) -> Match | None:
        """The best of the matches that neither the scenery nor a look-alike accounts for."""

        def merit(match: Match) -> float:
            astray = math.log1p(abs(match.pose.position - expected.position) / self.radius)
            is_known = match.template in (self._template, self.bank.main)
            return match.score - 0.05 * astray + 0.02 * is_known

        ranked = sorted((match for match in matches if match.score >= least_score), key=merit, reverse=True)
        possible = (match for match in ranked if self._is_possible(match, now))
        return next((match for match in possible if not self._is_twin(match, now, expected)), None)

    def _is_possible(self, match: Match, now: Moment, is_predicted: bool = False) -> bool:
        """Whether it is neither the scenery, nor another object that is being followed."""
        if self._is_taken(now.frame.number, match.pose.position, self.radius):
            return False
        if self.bank.is_in_a_row and self.missed <= _BRIEF:
            return abs(match.pose.position - self._background.last.position) < self.radius + stride(self.sightings)
        if is_predicted and match.score > SHARP and match.template is self._template and not self.missed:
            return True
        if self.missed > _SEARCH_EVERY + _BRIEF:
            then = self._skipped[0]
            is_same_shot = now.shot == self._background.last.moment.shot
            if is_same_shot and is_in(match, then.frame, then.view.since(now.view)):
                return False
        return not self._background.explains(match, now)

    def _is_twin(self, match: Match, now: Moment, expected: Pose) -> bool:
        """Whether a look-alike that was seen along with the object could as well have got there."""
        then, was_at = self._background.last
        to_then = then.view.since(now.view)
        place = to_then.show(match.pose.position)
        astray = min(abs(match.pose.position - expected.position), abs(place - was_at) if not self.missed else math.inf)
        if astray < 0.5 * self.radius + 0.1 * abs(to_then.show(expected.position) - was_at) or then.shot != now.shot:
            return False
        if self.missed <= _BRIEF:
            twins = self._twins_near(place, astray)
        else:
            twins = self._twins = self._twins_near(was_at, math.inf) if self._twins is None else self._twins
        is_late = self._has_let_go or self._is_long_gone(now)
        for twin in (twin for twin in twins if twin.score > 0.88 * min(self._usual, match.score)):
            distance = abs(twin.pose.position - place)
            is_there = is_in(twin, now.frame, to_then.inverse())
            if distance < self.radius * (1 if is_there else 2):
                return True
            # One that was waiting may by now be the next attempt.
            is_excused = is_there or (is_late and self._background.was_still(twin))
            if not is_excused and (distance < astray or self.missed > _BRIEF):
                return True
        return False

    def _is_long_gone(self, now: Moment) -> bool:
        return abs(now.frame.time - self.sightings[-1].time) > _LONGEST_HIDING_SECONDS

    def _twins_near(self, point: complex, reach: float) -> list[Match]:
        """The look-alikes that nobody follows, in the frame of the last sighting."""
        then, was_at = self._background.last
        pose = self.sightings[-1].pose._replace(position=point)
        turned = self.bank.main if self.bank.has_turned and self.bank.main.turns else None
        return [
            twin
            for twin in self.bank.search(then.frame, pose, reach, 5, turned)
            if twin.score > FAIR
            and abs(twin.pose.position - was_at) > self.radius
            and not self._is_taken(then.frame.number, twin.pose.position, self.radius)
        ]

    def _levelled(self, match: Match, now: Moment) -> Match:
        """Until the object has clearly turned, keep it level: a new pose fits an old one a little better askew."""
        tilt = abs(match.pose.angle - now.view.roll)
        if self.bank.has_turned or tilt < (0.2 if match.score >= _CLEAN * self._usual else 0.05):
            return match
        level = match.template.align(now.frame, match.pose._replace(angle=now.view.roll), may_turn=False)
        if match.score < _CONVINCING * self._usual or 1 - match.score > 0.7 * (0.99 - level.score):
            return level if level.score > FAIR else match._replace(pose=match.pose._replace(angle=now.view.roll))
        self._turns += tilt >= 0.2
        if self._turns >= 2:
            self.bank.note_turning()
        return match

    def _best_pose(self, match: Match, now: Moment) -> Match:
        """If its template fits worse than it last did, the pose may have changed to one that another shows exactly."""
        bank = self.bank
        if len(bank) == 1 or bank.has_turned or _is_as_good(match.score, self._last_scores.get(match.template, 1.0)):
            return match
        others = bank.search(now.frame, match.pose, self.radius / 2, 1, None)
        near = [one for one in others if abs(one.pose.position - match.pose.position) < self.radius / 2]
        return max([match, *near], key=lambda one: one.score)

    def _preferring_main(self, match: Match, now: Moment) -> Match:
        """Each other template was placed by an earlier one, so the main one is the most exact."""
        bank = self.bank
        is_due = match.template is not self._template or match.template in bank.parts or now.frame.number % 3 == 0
        if match.template is bank.main or not is_due:
            return match
        main = bank.main.align(now.frame, match.pose)
        # A part fits better than the whole, as it has less to explain.
        fits = main.score > 0.95 * match.score if match.template in bank.parts else _is_as_good(main.score, match.score)
        return main if fits and abs(main.pose.position - match.pose.position) < self.radius else match

    def _retrace(self, now: Moment, match: Match, run: int) -> list[Sighting]:
        """Its sightings in the frames that were skipped before this one."""
        found = [_sighting(now, match, run)]
        for then in reversed(self._skipped):
            expected = predictions(found, then)[0]
            if then.shot != now.shot or not then.frame.holds(expected.position):
                break
            matches = [(template := match.template).align(then.frame, expected)]
            if matches[0].score < _CLEAN * self._usual:
                reach = 2 * self.radius + 1.5 * stride(found) if found[1:] else then.frame.width / 10
                matches += self._search(then, expected, reach, 2)
            match = max(
                matches, key=lambda one: one.score - 0.01 * abs(one.pose.position - expected.position) / self.radius
            )
            if match.score < _CONVINCING * self._usual or self._background.explains(match, then):
                if (hidden := self._partly_hidden(then, predictions(found, then), template)) is None:
                    break
                match = hidden
            found.append(_sighting(then, match, run))
        return found[:0:-1]


def _is_as_good(score: float, other: float) -> bool:
    return 1 - score < _WORSE * (1 - other)


def _sighting(now: Moment, match: Match, run: int) -> Sighting:
    frame = now.frame
    return Sighting(frame.number, frame.time, match.pose, now.view, min(match.score, 1.0), match.template.number, run)


def _renumbered(seen: Sighting, match: Match, bank: Bank) -> Sighting:
    """The new main template was placed exactly by the one that it replaces."""
    return seen._replace(template=bank.main.number) if seen.template == match.template.number else seen
