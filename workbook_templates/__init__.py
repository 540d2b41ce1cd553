"""Writes and reads Costgrove's workbooks: estimators, reports, risk models and shared copies."""
