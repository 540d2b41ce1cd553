"""Estimate: one project of Inputs, with its interval, S-curve, drivers, analogies and accuracy.

Calls that return a table are on the hidden sheet, at a fixed size, so that nothing needs to spill.
"""

from workbook_templates.estimator.estimate.sheet import write_estimate
