"""Learning curves."""

from pyengine.production.learning import UNIT_THEORY, LearningCurve, fit_learning, learning_curve
