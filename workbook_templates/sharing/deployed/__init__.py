"""Deployed workbooks: a fitted model on a sheet, in place of the history."""
