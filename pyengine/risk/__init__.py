"""From estimates to a budget: cost and schedule risk, dollar years and learning curves."""

from pyengine.risk.correlation import ImpossibleCorrelationError
from pyengine.risk.inflation import inflate
from pyengine.risk.learning import LearningCurve, fit_learning, learning_curve
from pyengine.risk.monte_carlo import simulate
from pyengine.risk.simulation import Simulation

__all__ = [
    "ImpossibleCorrelationError",
    "LearningCurve",
    "Simulation",
    "fit_learning",
    "inflate",
    "learning_curve",
    "simulate",
]
