"""Numeric rows, transforms, folds, distributions, options, and the protocol of a method."""

from pyengine.core.disclosure import FEWEST_SUMMARISED, round_figure, round_outward
from pyengine.core.distribution import (
    LEVELS,
    MEDIAN,
    MIDDLE,
    TAIL,
    Distribution,
    joined,
    log_odds,
    quadrature,
)
from pyengine.core.explanations import (
    Block,
    Decomposer,
    FitContext,
    Kind,
    LineChart,
    NewProjects,
    PastProjects,
    WeightedSum,
    mean_of_neighbours,
)
from pyengine.core.files import free_name, new_file, refuse_existing
from pyengine.core.options import (
    DEFAULT_CONFIDENCE,
    SEED,
    Option,
    Setting,
    plain_name,
    read_confidence,
    read_level,
    read_options,
    read_share,
)
from pyengine.core.protocol import (
    FLAT_SLOPE_ERROR,
    FOLLOWED_SLOPE_ERROR,
    MOST_LEVERAGE,
    Fit,
    Fitted,
    FittedType,
    Fitter,
    Forecast,
    Method,
    drivers_used,
    error_loadings,
    limit_rows,
    plain_forecast,
    refusal_reason,
)
from pyengine.core.ridge import SCREENED_ROWS, fit_ridge, out_of_sample_errors
from pyengine.core.rows import (
    NOT_APPLICABLE,
    UNKNOWN,
    UNSEEN,
    Driver,
    Flags,
    Floats,
    IntegerMatrix,
    Integers,
    Matrix,
    Rows,
    are_categories,
    are_gaps,
    column_names,
    column_numbers,
    distinct_rows,
    span,
)
from pyengine.core.scale_formulas import forward_text, inverse_text, origin
from pyengine.core.splits import FEWEST_GROUPS, FOLDS, folds, in_row_order
from pyengine.core.standardiser import Standardiser, fit_standardiser, log_shift
from pyengine.core.stepwise import choose_terms
from pyengine.core.terms import (
    FIRST_LEVEL,
    NOT_APPLICABLE_STATE,
    PLAIN_STATE,
    UNKNOWN_STATE,
    Terms,
    design_matrix,
    learn_terms,
    padded,
    states,
)
from pyengine.core.threads import one_thread
from pyengine.core.working_scale import MIXED, WorkingScale, choose_scale, minority_sign_share
