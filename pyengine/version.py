"""The version that reports cite. It changes whenever any number does."""

VERSION = "0.2.0"
