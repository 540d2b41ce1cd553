"""The saved model: its format, its checks and its migrations."""

from pyengine.storage.archive import (
    SUFFIX,
    damaged,
    from_bytes,
    is_model_file,
    read_model_file,
    to_bytes,
)
