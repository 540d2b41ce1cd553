"""Candidate CERs side by side, ranked by their error on held-out projects."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from pyengine.calibration import penalise_refusals, refit_forecast
from pyengine.core import Flags, Floats, NewProjects, Rows, WorkingScale, folds
from pyengine.errors import InputError
from pyengine.evidence.workbench.diagnostics import estimates
from pyengine.evidence.workbench.subsets import Subset, best_subsets
from pyengine.methods import cer, is_stepwise, named_drivers
from pyengine.selection import MOST_CONTEST_ROWS, SIGNIFICANCE, lead_p_value
from pyengine.table import Cell, pluralise

Options = tuple[tuple[str, Any], ...]
_TIE = 1e-9


@dataclass(frozen=True)
class Candidate:
    """A CER, the options that select it, and its error on each held-out project."""

    options: dict[str, Any]
    solved: cer.Cer
    errors: Floats  # sizes, on the working scale
    refused: int
    is_own: bool = False
    chance: float = np.nan  # that luck alone put the leader this far ahead of it

    @property
    def error(self) -> float:
        return float(np.average(self.errors, weights=self.solved.rows.weight))


@dataclass(frozen=True)
class Candidates:
    """The candidates, best first, and the held-out error of taking whichever comes first."""

    target: str
    ranked: list[Candidate]
    absent: list[tuple[dict[str, Any], str]]  # the options that gave no CER, and why
    error_of_choosing: float
    projects: NewProjects | None = None

    @property
    def verdict(self) -> str:
        """Where the analyst's own CER stands, and how much of the ranking is noise."""
        best, count = self.ranked[0], len(self.ranked)
        opening = f"The best of {count} candidates has a held-out error of {best.error:.3f}."
        for place, each in enumerate(self.ranked, 1):
            if each.is_own:
                opening = f"Your CER's held-out error is {each.error:.3f}, "
                opening += (
                    f"the best of {count}."
                    if each.error - best.error < _TIE
                    else f"number {place} of {count}. The best has {best.error:.3f}, a lead that "
                    f"is {'more than' if each.chance < SIGNIFICANCE else 'within the'} noise."
                )
        noise = sum(each.chance >= SIGNIFICANCE for each in self.ranked)
        return (
            f"{opening} Too close to the best to tell apart: {pluralise(noise, 'candidate')}. If "
            f"you pick from this table, quote the error of choosing: {self.error_of_choosing:.3f}."
        )

    def cells(self) -> list[list[Cell]]:
        """Return a row for each candidate, one for choosing, and those that gave no CER."""
        names = self.projects.names if self.projects else []
        header: list[Cell] = ["Form", "Fit", "Drivers", "Held-out error", "Chance"]
        header += ["Degrees of freedom", "Adjusted R²", "SPE", "Bias", *names, "Equation", "Note"]
        table = [header, *map(self._row, self.ranked)]
        choosing = "Each fold is estimated by the candidate that wins on the other folds."
        blanks = [None] * (len(header) - 5)
        table.append(["Choosing", None, None, self.error_of_choosing, *blanks, choosing])
        table += [[*_selectors(options), None, *blanks, why] for options, why in self.absent]
        return [[None if cell != cell else cell for cell in row] for row in table]

    def _row(self, each: Candidate) -> list[Cell]:
        solved, figures = each.solved, cer.CerStatistics(each.solved)
        notes = ["Your CER."] * each.is_own + [self._standing(each)]
        notes += ["With your bounds."] * bool(each.options["bounds"])
        notes += ["With PING."] * each.options["ping"]
        if each.refused:
            notes.append(f"No estimate for {pluralise(each.refused, 'held-out project')}.")
        if self.projects and (gaps := cer.lacks_a_driver(solved, self.projects.values).sum()):
            notes.append(f"An average stands in for a driver of {pluralise(gaps, 'new project')}.")
        return [
            *_selectors(each.options | {"form": solved.curve.form, "fit": solved.fit}),
            *(each.error, each.chance, solved.df, figures.adjusted_r2, figures.spe, figures.bias),
            *(estimates(solved, self.projects) if self.projects else []),
            solved.equation.text(self.target, solved.rows.drivers),
            " ".join(notes),
        ]

    def _standing(self, each: Candidate) -> str:
        if each.error - self.ranked[0].error < _TIE:
            return "Best."
        return (
            f"Behind, {'by more than' if each.chance < SIGNIFICANCE else 'but within the'} noise."
        )


def _selectors(options: dict[str, Any]) -> list[Cell]:
    """The form, fit and drivers to type. Drivers that stepwise chooses are left blank."""
    return [options["form"], cer.fit_name(options["fit"]), options["drivers"] or None]


def compare(rows: Rows, target: str, own: dict[str, Any], is_in_use: bool) -> Candidates:
    """Cross-validate every form by every fit, and the best subsets in the form and fit of `own`.

    `is_in_use` says whether the options `own` are exactly the analyst's CER.
    """
    if len(rows) > MOST_CONTEST_ROWS:
        raise InputError(
            f"Candidates are compared on at most {MOST_CONTEST_ROWS:,} past projects, and the "
            f"history has {len(rows):,}. Compare them on a sample."
        )
    scale, splits = cer.METHOD.scale(rows), folds(rows.group)
    grid = _forms_by_fits(own, scale)
    overall, *by_fold = _subsets(rows, scale, own, splits)
    found: dict[Options, Candidate | str] = {}
    for options in dict.fromkeys([*grid, *overall, *(each for fold in by_fold for each in fold)]):
        found[options] = _cross_validate(rows, scale, dict(options), splits)

    def among(offered: Iterable[Options]) -> list[Candidate]:
        entries = (found[options] for options in dict.fromkeys(offered))
        return [each for each in entries if isinstance(each, Candidate)]

    if not (shown := among(grid + overall)):
        raise InputError(str(found[grid[0]]))
    shown = [replace(each, is_own=is_in_use and each.options == own) for each in shown]
    absent = [(dict(each), why) for each in grid + overall if isinstance(why := found[each], str)]
    chosen = np.empty(len(rows))
    for held, subsets in zip(splits, by_fold, strict=True):
        errors = np.array([each.errors for each in among(grid + subsets) or shown])
        chosen[held] = errors[np.round(errors @ (rows.weight * ~held), 9).argmin(), held]
    error = float(np.average(chosen, weights=rows.weight))
    return Candidates(target, _ranked(shown, rows), absent, error)


def _forms_by_fits(own: dict[str, Any], scale: WorkingScale) -> list[Options]:
    """`own`, then the others. Bounds have another meaning in another form, so it gets none."""
    own_form, own_fit = cer.form_and_fit(own["form"], own["fit"], scale)
    grid = [own]
    for form, fit in product(cer.FORMS, cer.FITS):
        if (form, fit) != (own_form, own_fit) or own["ping"]:
            bounds = own["bounds"] if form == own_form else ""
            grid.append(own | {"form": form, "fit": fit, "ping": False, "bounds": bounds})
    return [tuple(options.items()) for options in grid]


def _subsets(
    rows: Rows, scale: WorkingScale, own: dict[str, Any], splits: list[Flags]
) -> list[list[Options]]:
    """The best subsets on all the rows, then those found without each fold."""
    form, fit = cer.form_and_fit(own["form"], own["fit"], scale)
    cer.refuse_impossible(rows, form, fit)
    bounded = cer.read_bounds(own["bounds"], rows.drivers).terms
    required = tuple({rows.drivers[index].column for index, _ in bounded})
    named = {rows.drivers[index].column for index in named_drivers(rows.drivers, own["drivers"])}

    def selecting(subset: Subset) -> Options:
        if named == set(subset) and not is_stepwise(own["stepwise"], own["drivers"]):
            return tuple(own.items())
        drivers = ("; " if "," in "".join(subset) else ", ").join(subset)
        changes = {"form": form, "fit": fit, "drivers": drivers, "stepwise": "auto"}
        return tuple((own | changes).items())

    samples = [np.ones(len(rows), dtype=bool), *(~held for held in splits)]
    return [[*map(selecting, each)] for each in best_subsets(rows, form, fit, required, samples)]


def _cross_validate(
    rows: Rows, scale: WorkingScale, options: dict[str, Any], splits: list[Flags]
) -> Candidate | str:
    """The candidate, or why there is none."""
    try:
        solved = cer.solve_again(rows, scale, options)
        centre = refit_forecast(rows, scale, partial(cer.fit_cer, **options), splits).centre
    except InputError as refusal:
        return str(refusal)
    errors = np.abs(penalise_refusals(centre, rows, scale) - scale.forward(rows.target))
    return Candidate(options, solved, errors, int(np.isnan(centre).sum()))


def _ranked(candidates: list[Candidate], rows: Rows) -> list[Candidate]:
    best, *rest = sorted(candidates, key=lambda each: round(each.error, 9))
    # The leader was picked from many, any of which might have been the lucky one.
    chances = (lead_p_value(each.errors - best.errors, rows) * len(rest) for each in rest)
    pairs = zip(rest, chances, strict=True)
    return [best, *(replace(each, chance=min(chance, 1.0)) for each, chance in pairs)]
