"""All the templates of one object: a main one, and one for each other pose that it has been seen in."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from trackfit.tracking.geometry import Pose
from trackfit.tracking.templates.estimation import Estimator
from trackfit.tracking.templates.palette import Palette
from trackfit.tracking.templates.search import ANGLES, Searcher, Variant
from trackfit.tracking.templates.template import Match, Template
from trackfit.video import Frame, Window

FIRST_SAMPLES = 7
"""How many frames the main template is estimated from."""
_MOST_TEMPLATES = 20


class Bank:
    def __init__(self, main: Template, is_in_a_row: bool = False) -> None:
        self.is_in_a_row = is_in_a_row
        """Its neighbours take its place when it leaves, so other frames do not show what is behind it."""
        self.has_turned = False
        """Until then it is taken to be upright, and to face either way."""
        self.is_sketch = not is_in_a_row
        """Whether the main template is still the one from a single frame."""
        self.parts: set[Template] = set()
        """The templates that show the main pose without something, which may be a flame or may be hidden."""
        self.restart(main)

    def restart(self, main: Template) -> None:
        """Start again from a better main template."""
        self.promote(main)
        self.parts.clear()
        self._uses = Counter({main: 0})
        self._mirrors: dict[Template, Template] = {}
        self._successors: defaultdict[Template, Counter[Template]] = defaultdict(Counter)

    def sharpen(self, main: Template) -> None:
        """Replace the main template with a cleaner picture that has the same origin."""
        main.number, self._uses[main] = self.main.number, self._uses.pop(self.main)
        self._mirrors.pop(self.main, None)
        self.promote(main)

    def promote(self, main: Template) -> None:
        """Make one of its templates the main one."""
        self.main, self.palette = main, Palette(main.colours)
        self.estimator = Estimator(main, 2.5 if self.is_sketch else 1.25)
        self._searchers: dict[Template | None, Searcher] = {}

    @property
    def poses(self) -> list[Template]:
        """Its whole templates, the most used first."""
        return [one for one, _ in self._uses.most_common() if one not in self.parts]

    def is_whole(self, template: Template) -> bool:
        """Whether it shows enough of the object to tell it from other things."""
        return template not in self.parts and template.area > 0.78 * self.main.area

    def __len__(self) -> int:
        return len(self._uses)

    def use(self, template: Template, before: Template) -> None:
        """Count a match, and take its template in if it is new. The least used one makes room."""
        if template not in self._uses:
            if len(self._uses) == _MOST_TEMPLATES:
                spare = min((one for one in self._uses if one not in (self.main, before)), key=self._uses.__getitem__)
                del self._uses[spare]
                for store in (self._mirrors, self._successors, self._searchers):
                    store.pop(spare, None)
            self._searchers.pop(None, None)
            for original in [one for one, mirror in self._mirrors.items() if mirror is template]:
                self._mirrors[template] = original
        self._uses[template] += 1
        if template is not before:
            self._successors[before][template] += 1

    def note_turning(self) -> None:
        """Take it for a body that turns, which has no mirror images but those that it has been seen in."""
        self.has_turned = True
        self._mirrors.clear()
        self._searchers.pop(None, None)

    def centre(self) -> complex:
        """Where the centre of the silhouette lies, in the main template's axes."""
        count = len(self.estimator)
        if count < 5 or (shape := self.estimator.silhouette()) is None:
            return self.main.centre
        weight = 1.0 if self.is_sketch else min(count / (2 * FIRST_SAMPLES), 1.0)
        return self.main.centre + weight * (shape.centre - self.main.centre)

    def likely_after(self, template: Template) -> list[Template]:
        return [one for one, _ in self._successors[template].most_common(3) if one in self._uses]

    def search(
        self, frame: Frame, around: Pose, reach: float, count: int, turned: Template | None, mask: Window | None = None
    ) -> Iterator[Match]:
        """The best matches within reach: of the template `turned` at any angle, or else of any pose as it was seen."""
        searcher = self._searchers.get(turned)
        if searcher is None or abs(searcher.zoom / around.zoom - 1) > 0.1:
            variants = [(turned, angle) for angle in ANGLES] if turned else self._as_seen()
            searcher = self._searchers[turned] = Searcher(variants, around.zoom)
        for template, pose in searcher.candidates(frame, around, reach, count, mask):
            yield template.align(frame, pose)

    def _as_seen(self) -> list[Variant]:
        poses = list(dict.fromkeys([self.main, *self.poses]))
        if self.main.turns and not self.has_turned:
            for template in poses:
                if template not in self._mirrors and (self._uses[template] > 1 or template is self.main):
                    self._mirrors[template] = template.mirrored()
        return [(one, one.angle) for one in dict.fromkeys([*poses, *self._mirrors.values()])]
