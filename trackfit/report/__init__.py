"""Show and store a result: the result folder, its figures and page, and the terminal summary.

Matplotlib and Jinja are imported only when something is drawn.
"""

from trackfit.report.fit_json import load_fit, to_json
from trackfit.report.folder import report
from trackfit.report.simulated import report_simulation
from trackfit.report.store import load
from trackfit.report.terminal import summary

__all__ = ["load", "load_fit", "report", "report_simulation", "summary", "to_json"]
