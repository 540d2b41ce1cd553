"""Reads and checks a risk plan's tables: WBS, risks, schedule, drivers and correlations."""
