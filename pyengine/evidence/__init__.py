"""Evidence for any model: accuracy, importance, effects, analogies, backtests and the contest."""

from pyengine.evidence.accuracy import CONFIDENCES, MOST_TRAINING_ROWS, Tally
from pyengine.evidence.backtest import Backtest, has_actuals
from pyengine.evidence.backtest_by_date import finish_column
from pyengine.evidence.cautions import history_cautions
from pyengine.evidence.contributions import Contributions
from pyengine.evidence.driver_values import DriverColumn, readable
from pyengine.evidence.evidence import Evidence
from pyengine.evidence.forests import tree_count
from pyengine.evidence.method_contest import CONTEST_HEADER, Contest, Standing, contest
from pyengine.evidence.method_workings import (
    equation_text,
    fit_context,
    method_diagnostics,
    new_projects,
    regression_context,
    stacked,
    workings,
)
from pyengine.evidence.metrics import MEASURES, statistics, statistics_cells
from pyengine.evidence.refits import MOST_EVIDENCE_ROWS
from pyengine.evidence.workbench.diagnostics import FittedCurve, Residuals
from pyengine.evidence.workbench.summary import has_logs
from pyengine.evidence.workbench.workbench import Workbench, workbench_of
