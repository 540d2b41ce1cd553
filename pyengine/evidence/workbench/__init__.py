"""The CER workbench: look at the data, compare candidate equations, and diagnose one."""

from pyengine.evidence.workbench.candidates import Candidates
from pyengine.evidence.workbench.diagnostics import FittedCurve, Residuals
from pyengine.evidence.workbench.summary import has_logs
from pyengine.evidence.workbench.workbench import Workbench, workbench_of
