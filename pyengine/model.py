"""The model that `fit` returns and `load` reads back."""

from functools import cached_property
from os import PathLike
from typing import Self

from pyengine.core import new_file
from pyengine.evidence import Evidence
from pyengine.prediction import Predictor
from pyengine.storage import from_bytes, read_model_file, to_bytes


class Model(Predictor):
    """A fitted model. It estimates new projects, gives its evidence, and can be saved."""

    @cached_property
    def evidence(self) -> Evidence:
        """Held-out accuracy, drivers' importance, analogies, what-ifs and backtests."""
        return Evidence(self)

    def save(self, path: str | PathLike[str], overwrite: bool = False) -> None:
        """Write the model, without its history, to a file that `load` reads.

        An existing file is replaced only if `overwrite` is true.
        """
        with new_file(path, overwrite) as draft:
            draft.write_bytes(to_bytes(self))

    @classmethod
    def from_bytes(cls, data: bytes, source: str) -> Self:
        """Read a saved model from its bytes. `source` names them in any error."""
        return cls(**vars(from_bytes(data, source)))


def load(path: str | PathLike[str]) -> Model:
    """Read a model that `Model.save` or `costgrove deploy` wrote.

    It gives the same estimates as when it was saved, but has no history and so no evidence.
    Raises InputError if the file is damaged or comes from a newer Costgrove.
    """
    return Model.from_bytes(read_model_file(path), str(path))
