"""From estimates to a budget: cost and schedule risk, dollar years and learning curves."""

from pyengine.production import LearningCurve, fit_learning, learning_curve
from pyengine.risk.inflation import inflate
from pyengine.risk.inputs.amounts import DISTRIBUTIONS
from pyengine.risk.inputs.correlation import (
    DEFAULT_CORRELATION,
    ImpossibleCorrelationError,
    nearest_correlation_matrix,
    read_correlation,
    read_correlation_matrix,
)
from pyengine.risk.monte_carlo import TRIALS, SimulationLimits, simulate
from pyengine.risk.results.percentiles import percentile_label, percentiles
from pyengine.risk.results.simulation import Simulation
from pyengine.risk.results.tables import (
    MAX_CORRELATED,
    RESULT_TABLES,
    Rows,
    SummaryLine,
    TrialColumn,
    Unit,
    shown_levels,
    summary_lines,
    trial_columns,
)
from pyengine.risk.results.tornado import Swing
