"""The default method: a trend, corrected by a random forest."""

from pyengine.core import SEED, Method, Option
from pyengine.methods.bagging import LARGE
from pyengine.methods.forest.analogy_weights import analogies
from pyengine.methods.forest.bayesian_regression import PosteriorCovariance
from pyengine.methods.forest.fitting import Forest, fit
from pyengine.methods.forest.trend import Surface, Trend

METHOD = Method(
    "forest",
    "A trend corrected by a random forest. The default: accurate, and goes beyond the history.",
    fit,
    Forest,
    (
        Option("trees", 120, f"Trees in the forest; 40% of this past {LARGE:,} rows.", (3, 2000)),
        SEED,
    ),
    extrapolates=True,
    resists_outliers=True,
    is_quick=True,
    holds_past_projects=False,
    reveals="It holds no past project, only averages of five or more. The effect of a rarer "
    "category is rounded.",
    findings=Forest.findings,
    analogies=analogies,
)
