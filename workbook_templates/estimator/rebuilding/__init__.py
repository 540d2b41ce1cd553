"""Carries what the analyst added to an estimator into its rebuilt copy."""
