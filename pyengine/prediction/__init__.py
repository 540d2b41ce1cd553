"""From projects as analysts hold them to estimates, intervals and notes."""

from pyengine.prediction.estimates import (
    ESTIMATES_HEADER,
    Estimates,
    bound_labels,
    failed_cells,
    one_note,
)
from pyengine.prediction.predictor import HeldOut, Predictor
from pyengine.prediction.project_variants import only_row, variants
from pyengine.prediction.totals import Total
from pyengine.prediction.training import FEWEST_ROWS, train
