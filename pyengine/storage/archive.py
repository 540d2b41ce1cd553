"""Saved models: a zip of one JSON document and plain numeric arrays. Nothing in it can run."""

import hashlib
import io
import json
import math
import zipfile
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Generic

import msgspec
import numpy as np

from pyengine.calibration import CalibratedEstimator
from pyengine.core import FittedType, Floats, Setting
from pyengine.errors import InputError
from pyengine.prediction import Predictor
from pyengine.selection import METHODS, SELECT_DRIVERS, Selected
from pyengine.storage.migrations import migrate
from pyengine.storage.validation import probe_quantiles, validation_errors
from pyengine.table import Schema
from pyengine.version import VERSION

FORMAT = 3
SUFFIX = ".costgrove"
MOST_BYTES, MOST_DOCUMENT_BYTES = 512 << 20, 32 << 20
_DOCUMENT = "model.json"
_CHECKSUM_LENGTH = 64
_LONGEST_EMPTY_SIDE = 100_000  # an array without entries takes no bytes, whatever shape it claims


@dataclass(frozen=True)
class _Contents(Generic[FittedType]):
    method: str
    options: dict[str, Setting]
    schema: Schema
    estimator: CalibratedEstimator[FittedType]
    rows_used: int
    trial: Floats


def to_bytes(model: Predictor) -> bytes:
    """Return the saved form of a model. The same model always gives the same bytes."""
    model, packed = model.shared(), io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:

        def write(name: str, data: bytes) -> None:
            # A bare ZipInfo has a fixed date, so one model always gives the same bytes.
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)

        def store_array(array: np.ndarray | np.generic) -> object:
            if isinstance(array, np.generic):
                return array.item()
            name, data = f"{len(archive.filelist)}.npy", io.BytesIO()
            np.save(data, array, allow_pickle=False)
            write(name, data.getvalue())
            return name

        parts = dict(model.options), model.schema, model.estimator, model.rows_used
        contents = _Contents(model.method, *parts, probe_quantiles(model))
        plain = msgspec.to_builtins(contents, enc_hook=store_array)
        write(_DOCUMENT, json.dumps({"format": FORMAT, "costgrove": VERSION, **plain}).encode())
        _refuse_large(archive, "The model")
        archive.comment = bytes(_CHECKSUM_LENGTH)
    return sealed(packed.getvalue())


def sealed(data: bytes) -> bytes:
    """Return the archive with its comment set to the SHA-256 of every byte before it."""
    body = data[:-_CHECKSUM_LENGTH]
    return body + hashlib.sha256(body).hexdigest().encode()


def from_bytes(data: bytes, source: str) -> Predictor:
    """Read and validate a saved model. `source` names it in any error."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _refuse_large(archive, source)
            document = json.loads(_member(archive, _DOCUMENT))
            _refuse_newer(document, source)
            if data != sealed(data):
                raise ValueError("the checksum differs")
            model, recorded = _model(archive, migrate(document))
        if flaw := next(validation_errors(model), None):
            raise ValueError(flaw)
        answers = probe_quantiles(model)
    except InputError:
        raise
    except Exception as error:  # data from anywhere can fail in any way
        raise damaged(source) from error
    if answers.shape != recorded.shape or not np.allclose(answers, recorded, 0, 1e-9, True):
        raise InputError(
            f"{source} no longer gives the numbers that it gave when it was saved, so it is not "
            "used. Deploy or save it again."
        )
    return model


def damaged(source: str) -> InputError:
    """Return the error for data that is not a valid model."""
    return InputError(
        f"{source} is damaged, has been edited, or is not a Costgrove model. Get a fresh copy, or "
        "deploy or save it again."
    )


def _refuse_large(archive: zipfile.ZipFile, source: str) -> None:
    unpacked = sum(entry.file_size for entry in archive.infolist())
    if unpacked > MOST_BYTES or archive.getinfo(_DOCUMENT).file_size > MOST_DOCUMENT_BYTES:
        raise _too_large(source)


def _too_large(source: str) -> InputError:
    return InputError(
        f"{source} is larger than a saved model may be: {MOST_BYTES >> 20} MB unpacked, of which "
        f"{MOST_DOCUMENT_BYTES >> 20} MB of names. Use fewer trees or categories."
    )


def _refuse_newer(document: Any, source: str) -> None:
    if document["format"] > FORMAT or document["method"] not in METHODS:
        raise InputError(
            f"{source} was saved by Costgrove {document['costgrove']!s:.20}, in a newer format "
            f"than this one ({VERSION}) reads. Upgrade Costgrove."
        )


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    """Read one member. zipfile stops at the stated size only for deflate, and only if told to."""
    entry = archive.getinfo(name)
    if entry.compress_type not in (zipfile.ZIP_DEFLATED, zipfile.ZIP_STORED):
        raise ValueError(f"{name} is not deflated")
    with archive.open(entry) as member:
        return member.read(entry.file_size)


def _array(data: bytes) -> np.ndarray:
    """Read an .npy member. np.load would allocate whatever size its header claims."""
    stream = io.BytesIO(data)
    np.lib.format.read_magic(stream)
    shape, by_columns, kind = np.lib.format.read_array_header_1_0(stream)
    if kind.kind not in "bif" or (not math.prod(shape) and max(shape) > _LONGEST_EMPTY_SIDE):
        raise ValueError(f"an array of {kind} has the shape {shape}")
    entries = np.frombuffer(data, kind, offset=stream.tell()).copy()
    return entries.reshape(shape, order="F" if by_columns else "C")


def _model(archive: zipfile.ZipFile, document: Any) -> tuple[Predictor, Floats]:
    unread = set(archive.namelist())

    def load_array(_: type, name: str) -> np.ndarray:
        unread.remove(name)  # so that one member cannot be unpacked many times over
        return _array(_member(archive, name))

    shape: Any = _Contents
    wrapper: Any = Selected
    fitted_type = METHODS[document["method"]].fitted_type
    if document["options"].get(SELECT_DRIVERS.name):
        fitted_type = wrapper[fitted_type]
    parts = dict(vars(msgspec.convert(document, shape[fitted_type], dec_hook=load_array)))
    recorded = parts.pop("trial")
    return Predictor(**parts), recorded.astype(float)


def is_model_file(path: Path) -> bool:
    """Return whether a file is a saved model, by its suffix or its content."""
    if path.suffix.lower() == SUFFIX:
        return True
    try:
        with zipfile.ZipFile(path) as archive:
            return _DOCUMENT in archive.namelist()
    except (OSError, zipfile.BadZipFile):
        return False


def read_model_file(path: str | PathLike[str]) -> bytes:
    """Return a model file's bytes, unless it is too large."""
    try:
        if Path(path).stat().st_size > MOST_BYTES:
            raise _too_large(str(path))
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
