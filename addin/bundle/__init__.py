"""The Windows download, with a Python of its own: building it, installing it, and its shortcut."""
