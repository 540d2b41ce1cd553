"""Inferring each column's role and type, and encoding its cells as numeric drivers."""
