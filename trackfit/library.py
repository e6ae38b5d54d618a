"""`fit` and `load` as the library offers them: their results can show themselves in a notebook."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps

from trackfit import fitting, reporting
from trackfit.reporting.fit_json import SavedResult


@dataclass(frozen=True, eq=False)
class NotebookResult(SavedResult):
    def _repr_html_(self) -> str:
        from trackfit.reporting.notebook import as_html

        return as_html(self)


def _for_notebooks[**P](call: Callable[P, fitting.Result]) -> Callable[P, NotebookResult]:
    @wraps(call)
    def shown(*args: P.args, **kwargs: P.kwargs) -> NotebookResult:
        return NotebookResult(**vars(call(*args, **kwargs)))

    return shown


fit = _for_notebooks(fitting.fit)
load = _for_notebooks(reporting.load)
