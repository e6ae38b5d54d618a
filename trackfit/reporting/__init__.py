"""Show and store a result: the result folder, its figures and page, and the terminal summary.

Matplotlib and Jinja are imported only when something is drawn.
"""

from trackfit.reporting.fit_json import load_fit, to_json
from trackfit.reporting.folder import report
from trackfit.reporting.simulated import report_simulation
from trackfit.reporting.store import load
from trackfit.reporting.terminal import summary

__all__ = ["load", "load_fit", "report", "report_simulation", "summary", "to_json"]
