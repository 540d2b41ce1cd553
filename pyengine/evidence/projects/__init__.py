"""Evidence about one new project."""
