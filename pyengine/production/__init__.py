"""Production cost: learning curves, and fitting them to past lots."""

from pyengine.production.learning import UNIT_THEORY, LearningCurve, fit_learning, learning_curve
