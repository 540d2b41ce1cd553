"""Rank correlations: one number for every pair, and a matrix for the pairs that differ."""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pyengine.core import Floats
from pyengine.errors import InputError
from pyengine.risk.inputs.codes import Codes, code_key
from pyengine.table import (
    Cell,
    InputRow,
    Source,
    cell_text,
    join_names,
    locate_table,
    parse_number,
    read_input_rows,
)

DEFAULT_CORRELATION = 0.3
MAX_MATRIX_ROWS = 200
_ROUNDING = 1e-9


class ImpossibleCorrelationError(InputError):
    """The correlation matrix is not positive semidefinite.

    `nearest` is the nearest valid matrix, as a table that `simulate` accepts as `matrix`.
    """

    def __init__(self, message: str, nearest: Sequence[Sequence[Cell]]) -> None:
        super().__init__(message)
        self.nearest = nearest


@dataclass(frozen=True)
class CorrelationMatrix:
    """The analyst's matrix of rank correlations, in the order of `codes`."""

    codes: Codes
    given: Floats  # NaN for a pair that is left blank
    default: float

    @property
    def values(self) -> Floats:
        """The matrix with its blanks filled in."""
        return np.nan_to_num(self.given, nan=self.default)

    def among(self, codes: Sequence[str]) -> Floats:
        """Return the correlations that it gives among these codes, and NaN for the other pairs."""
        position = {code: index for index, code in enumerate(self.codes.entries)}
        places = [position.get(self.codes.find(code), -1) for code in codes]
        return np.pad(self.given, (0, 1), constant_values=np.nan)[np.ix_(places, places)]

    def table(self, values: Floats) -> list[list[Cell]]:
        """Return `values` as a table, with the codes across the top and down the side."""
        names = list(self.codes.entries)
        return [
            ["Code", *names],
            *([n, *row] for n, row in zip(names, values.tolist(), strict=True)),
        ]


def read_correlation(given: object) -> float:
    """Return a correlation typed as 0.3 or "30%", or the default for a blank."""
    if given is None or given == "":
        return DEFAULT_CORRELATION
    written = None if isinstance(given, bool) else parse_number(str(given))
    if not written or written.unit not in ("", "%") or not -1 <= written.value(".") <= 1:
        raise InputError(f"The correlation is '{given}'. Give one from -1 to 1, such as 0.3.")
    return written.value(".")


def read_model_correlation(given: object) -> float:
    """Return the common correlation to add among lines of one model: from 0 to 1."""
    if (common := read_correlation(given or 0)) < 0:
        raise InputError(f"The model correlation is '{given}'. Give one from 0 to 1.")
    return common


def read_correlation_matrix(source: Source | None, default: float) -> CorrelationMatrix | None:
    """Read a matrix that has codes across the top and down the side. Return None if it is empty.

    Either half may be left blank. A pair that is blank in both takes `default`.
    """
    if source is None:
        return None
    table = locate_table(source, ("Code",))
    table = replace(table, names=("Code", *table.names[1:]))
    codes = Codes(read_input_rows(table, "Correlation", ["Code"], lambda _: True), "row")
    entries = list(codes.entries.values())
    if not entries:
        return None
    if len(entries) > MAX_MATRIX_ROWS:
        raise entries[-1].error("Code", f"is past the {MAX_MATRIX_ROWS} rows that a matrix takes.")
    position = {code_key(code): index for index, code in enumerate(codes.entries)}
    given = np.full((len(entries), len(entries)), np.nan)
    for heading, column in entries[0].columns.items():
        if heading == "code" or not (filled := [e for e in entries if heading in e.cells]):
            continue
        if (across := position.get(code_key(table.names[column]))) is None:
            raise filled[0].error(heading, "is under a heading that is not a code at the side.")
        given[:, across] = [_value(entry, heading) for entry in entries]
    mirror = np.where(np.eye(len(entries)), 1, given.T)
    for row, column in np.argwhere(np.abs(given - mirror) > _ROUNDING)[:1]:
        other = "a code with itself" if row == column else "the other half of the matrix"
        raise entries[row].error(
            entries[column].text("Code"),
            f"is {given[row, column]:g}, but it is {mirror[row, column]:g} for {other}.",
        )
    return CorrelationMatrix(codes, np.fmax(given, mirror), default)


def _value(entry: InputRow, heading: str) -> float:
    cell = entry.cells.get(heading, np.nan)
    if type(cell) is float and not abs(cell) > 1:  # a fast path for large matrices
        return cell
    return entry.share(heading, least=-1)


def is_semidefinite(values: Floats) -> bool:
    """Return whether the matrix is positive semidefinite, to within rounding."""
    return bool(np.linalg.eigvalsh(values).min(initial=0) > -_ROUNDING)


def nearest_correlation_matrix(values: Floats) -> Floats:
    """Return the nearest correlation matrix, by Higham's alternating projections (2002).

    The result is rounded to four places, and shrunk toward the identity until it is still valid.
    """
    if is_semidefinite(values):
        return values
    nearest, correction = values.copy(), np.zeros_like(values)
    for _ in range(200):
        shifted = nearest - correction
        eigenvalues, vectors = np.linalg.eigh(shifted)
        nearest = (vectors * np.maximum(eigenvalues, 0)) @ vectors.T
        correction = nearest - shifted
        gap = np.abs(nearest.diagonal() - 1).max()
        np.fill_diagonal(nearest, 1)
        if gap < 1e-7:
            break
    shrink = 0.0
    while not is_semidefinite(
        found := (nearest + shrink * (np.eye(len(values)) - nearest)).round(4)
    ):
        shrink = 2 * shrink or 1e-4
    return found + 0.0


def refuse_impossible(matrix: CorrelationMatrix) -> None:
    """Raise ImpossibleCorrelationError unless the matrix is positive semidefinite."""
    if is_semidefinite(matrix.values):
        return
    nearest, names = nearest_correlation_matrix(matrix.values), list(matrix.codes.entries)
    moved = np.tril(np.abs(nearest - matrix.values)).round(4)
    pairs = sorted(zip(*moved.nonzero(), strict=True), key=lambda pair: -moved[pair])
    changes = [f"{cell_text(nearest[i, j])} for {names[j]} with {names[i]}" for i, j in pairs]
    row, column = pairs[0]
    raise ImpossibleCorrelationError(
        f"The correlations at {matrix.codes.entries[names[row]].address(names[column])} and around "
        f"it cannot all hold. The nearest possible (COST_NEAREST_CORRELATION) has "
        f"{join_names(changes, 28)}.",
        matrix.table(nearest),
    )


def requested_correlations(
    drawn: Sequence[str],
    certain: Collection[str],
    known: Codes,
    default: float,
    matrix: CorrelationMatrix | None,
) -> Floats:
    """Return the rank correlation matrix of the `drawn` codes: from `matrix`, or else `default`.

    `matrix` may also name the `certain` codes, which are ignored.
    """
    requested = np.where(np.eye(len(drawn)), 1.0, default)
    if matrix is None:
        if default * (len(drawn) - 1) < -1 - _ROUNDING:
            raise InputError(
                f"{len(drawn)} amounts cannot all have a correlation of {default:g} with each "
                f"other. The nearest possible is -1/{len(drawn) - 1}."
            )
        return requested
    refuse_impossible(matrix)
    position, rows, places = {code: index for index, code in enumerate(drawn)}, [], []
    for row, entry in enumerate(matrix.codes.entries.values()):
        code = known.one_named_in(entry, "Code")
        if code in position:
            rows.append(row)
            places.append(position[code])
        elif code not in certain:
            raise entry.error(
                "Code",
                f"names {code}, which follows from others: it is a parent, a fixed factor or rate, "
                "or a paired duration. Name those others instead.",
            )
    requested[np.ix_(places, places)] = matrix.values[np.ix_(rows, rows)]
    if not is_semidefinite(requested):
        raise InputError(
            f"The matrix in {entry.table.sheet} cannot hold beside a correlation of {default:g} "
            f"for the codes that it leaves out. Add them to it, or change {default:g} to the "
            f"nearest possible, {_nearest_default(requested, places, default):g}."
        )
    return requested


def _nearest_default(requested: Floats, places: list[int], default: float) -> float:
    """Return the nearest default, in hundredths, that is valid beside the matrix at `places`."""
    kept = np.eye(len(requested), dtype=bool)
    kept[np.ix_(places, places)] = True
    tried = np.sign(default) * np.arange(int(abs(default) * 100) + 1) / 100
    too_far = bisect_left(
        tried, True, 1, key=lambda r: not is_semidefinite(np.where(kept, requested, r))
    )
    return float(tried[too_far - 1]) + 0.0
