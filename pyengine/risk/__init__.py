"""From estimates to a budget: cost and schedule risk, fiscal years, actuals and what changed."""

from pyengine.production import LearningCurve, fit_learning, learning_curve
from pyengine.risk.fiscal_calendar import (
    MONTHS,
    SettingError,
    date_text,
    read_date,
    read_end_date,
    read_month,
    read_year,
)
from pyengine.risk.inputs.amounts import DISTRIBUTIONS
from pyengine.risk.inputs.correlation import (
    DEFAULT_CORRELATION,
    ImpossibleCorrelationError,
    nearest_correlation_matrix,
    read_correlation,
    read_correlation_matrix,
    read_model_correlation,
)
from pyengine.risk.inputs.indices import inflate
from pyengine.risk.inputs.plan_inputs import LAYOUTS
from pyengine.risk.inputs.register import OPEN, STATUSES
from pyengine.risk.inputs.timing import PROFILES
from pyengine.risk.monte_carlo import TRIALS, SimulationLimits, simulate
from pyengine.risk.reconciliation import reconcile, reconciled_figures
from pyengine.risk.results.percentiles import percentile_label, percentiles
from pyengine.risk.results.simulation import RESULT_TABLES, Simulation
from pyengine.risk.results.summary import SummaryLine, summary_lines
from pyengine.risk.results.tables import MAX_CORRELATED, Rows, TrialColumn, Unit, trial_columns
from pyengine.risk.results.tornado import Swing
