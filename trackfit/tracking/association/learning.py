"""Add to an object's templates as it is followed: its other poses, and a better main one."""

from itertools import compress

import numpy as np

from trackfit.tracking.association.background import CLEAR, Background
from trackfit.tracking.camera.motion import Moment, Views, layer_maps
from trackfit.tracking.geometry import Pose
from trackfit.tracking.templates.bank import FIRST_SAMPLES, Bank
from trackfit.tracking.templates.estimation import ENOUGH_SETTLED, Estimator, Sample
from trackfit.tracking.templates.palette import Palette
from trackfit.tracking.templates.silhouette import Silhouette
from trackfit.tracking.templates.template import SHARP, Match, Template

FAIR = 0.55
"""The least score of a measurement."""
_SAME_COLOURS = 0.7
_MOST_SAMPLES = 40
_PROVEN_PART = 10
"""After this many frames in a row, what a part lacks was not hidden, but was never the object."""


class Learner:
    def __init__(self, bank: Bank, background: Background) -> None:
        self._bank, self._background = bank, background
        self._sampled_at: complex | None = None
        self._spacing = 1.5
        """How far, in radii, the object should travel between samples for the estimator."""
        self._frames_as_part = self._frames_without_main = 0
        self._unsettled: list[tuple[Estimator, Sample, Views]] = []

    def new_pose(self, now: Moment, expected: Pose, weak: Match | None, last: Pose, worn: Template) -> Match | None:
        """The object in a new template, where a weak match or else its course puts it. `worn` is the latest one."""
        main = self._bank.main
        if weak and weak.template is not main:
            # Each other template was placed by an earlier one, so their errors would add up.
            by_main = main.align(now.frame, weak.pose)
            weak = by_main if by_main.score >= FAIR else weak
        pose = weak.pose if weak else expected
        if not now.frame.holds(pose.position, 0.7 * main.radius * pose.zoom):
            return None
        # A flash changes all its colours, but not from one unlike look to another.
        may_flash = not weak and self._bank.palette.overlap(Palette(worn.colours)) > _SAME_COLOURS
        for palette in (Palette(np.vstack([main.colours, worn.colours])), None)[: 1 + may_flash]:
            shape = self._background.foreground(now, pose, worn, palette)
            if shape is None:
                continue
            share = shape.area / pose.zoom**2 / main.area
            is_less = 0.2 < share < 0.8 and not (weak and weak.score > 0.75)
            if palette and is_less and (part := self._part(now, pose, shape, last)):
                return part
            astray = abs(shape.centre - pose.position) / pose.zoom / main.radius
            # A body that tumbles shows ever more or less of itself, but by degrees.
            is_gradual = 0.3 < share < 3.5 and 0.7 < share * main.area / worn.area < 1.4
            is_alike = (0.65 < share < 1.6 or is_gradual) if palette else (0.8 < share < 1.3 and astray < 0.4)
            if not is_alike or astray > 0.7:
                continue
            if astray > (0.4 if weak else 0.0):
                pose = pose._replace(position=shape.centre)
            template = Template.of(now.frame, shape, pose, main.turns)
            colours = Palette(template.colours)
            if palette is None or (
                palette.overlap(colours) > _SAME_COLOURS and self._bank.palette.overlap(colours) > 0.35
            ):
                return Match(pose, weak.score if weak else FAIR, template)
        return None

    def _part(self, now: Moment, pose: Pose, shape: Silhouette, last: Pose) -> Match | None:
        """A template of what is left, if the frame before shows that as a part of the object."""
        main = self._bank.main
        if not main.is_in_the_open(now.frame, pose):
            return None
        at = pose._replace(position=shape.centre)
        before = self._background.last.moment.frame
        then = Template.of(now.frame, shape, at, main.turns).align(before, last.moved(pose.axes.undo(shape.centre)))
        if then.score < 0.75 * SHARP:
            return None
        at = at._replace(angle=at.angle + last.angle - then.pose.angle).moved(-last.axes.undo(then.pose.position))
        self._bank.parts.add(template := Template.of(now.frame, shape, at, main.turns))
        return Match(at, then.score, template)

    def improve(self, now: Moment, match: Match, is_clean: bool) -> complex | None:
        """Learn from a match. If the main template is replaced, gives the new origin in the old axes."""
        bank = self._bank
        if bank.is_in_a_row:
            return None
        self._frames_as_part = self._frames_as_part + 1 if match.template in bank.parts and is_clean else 0
        if self._frames_as_part == _PROVEN_PART:
            # In any colours, since what hides the rest may be another object.
            shape = self._background.foreground(now, match.pose, bank.main, None)
            if shape and shape.area < 1.3 * match.template.area * match.pose.zoom**2:
                bank.restart(match.template.centred())
                return match.template.centre
        self._frames_without_main = (self._frames_without_main + 1) * (match.template is not bank.main)
        if bank.is_sketch and self._frames_without_main > _PROVEN_PART and match.template is bank.poses[0]:
            bank.promote(match.template)
        self._settle(now, match.pose)
        if is_clean and match.template is bank.main:
            self._sample(now, match.pose)
        count = len(bank.estimator)
        if not (bank.is_sketch and match.template is bank.main and count >= FIRST_SAMPLES):
            return None
        if len(bank.estimator.settled) < ENOUGH_SETTLED and count < 2 * FIRST_SAMPLES:
            return None
        bank.is_sketch = False
        if (shape := bank.estimator.silhouette(is_tight=True)) is None:
            return None
        template = bank.estimator.template(shape)
        if (
            len(bank) > 1
            and abs(template.centre) < 0.15 * template.radius
            and 0.75 < template.area / bank.main.area < 1.3
        ):
            bank.sharpen(template)
            return 0j
        bank.restart(template.centred())
        return template.centre

    def _settle(self, now: Moment, pose: Pose) -> None:
        """Look again at the places of earlier samples, once the object is clear of them."""
        clear = CLEAR * self._bank.main.radius * pose.zoom * (1.3 if self._bank.is_sketch else 1)
        for entry in self._unsettled[:]:
            estimator, sample, views = entry
            maps = layer_maps(views, now.views)
            is_clear = [abs(view.show(sample.pose.position) - pose.position) > clear for view in maps]
            if estimator is not self._bank.estimator or is_clear[0]:
                self._unsettled.remove(entry)
            if estimator is self._bank.estimator and is_clear[0]:
                estimator.compare(sample, [(now.frame, view) for view in compress(maps, is_clear)])
                sample.is_settled = True

    def _sample(self, now: Moment, pose: Pose) -> None:
        estimator, radius = self._bank.estimator, self._bank.main.radius * pose.zoom
        place, spacing = now.view.undo(pose.position), 0.5 if self._bank.is_sketch else self._spacing
        if len(estimator) >= _MOST_SAMPLES or (self._sampled_at and abs(place - self._sampled_at) < radius * spacing):
            return
        if not (behind := self._background.behind(now, pose.position, radius * (1.5 if self._bank.is_sketch else 1))):
            return
        self._sampled_at = place
        if now.frame.holds(pose.position, radius):
            self._unsettled.append((estimator, estimator.add(now.frame, pose, behind), now.views))
        # Later samples only tell the centre, and do so best against the most varied backgrounds.
        if len(estimator) == _MOST_SAMPLES and self._spacing < 5:
            self._spacing *= 2
            estimator.halve()
