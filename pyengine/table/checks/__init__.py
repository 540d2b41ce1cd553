"""Data checks on a history that has been read."""
