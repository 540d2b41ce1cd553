"""The options of a CER and of a network that change its formulas, typed into in LibreOffice."""

import pytest

from tests.engine import synthetic
from tests.sharing.books import estimator_of, with_method
from tests.sharing.test_in_calc import calc, follows_changes, pytestmark  # noqa: F401

HEADER, *ROWS = synthetic.history()
DATED = [["Year", *HEADER], *([1980.0 + n, *row] for n, row in enumerate(ROWS))]
SIGNED = [DATED[0], *([*row[:-1], row[-1] - 500] for row in DATED[1:])]


@pytest.mark.parametrize(
    ("history", "method", "options"),
    [
        (DATED, "cer", {"form": "exponential", "drivers": "all"}),
        (DATED, "cer", {"bounds": "Weight = 0.9; Power >= 0.5"}),
        (SIGNED, "cer", {"form": "linear"}),
        (DATED, "network", {"architecture": "elman", "steps": 20}),
    ],
    ids=["exponential", "bounded", "signed", "dated elman"],
)
def test_the_formulas_follow_changed_projects(calc, tmp_path, history, method, options):  # noqa: F811
    follows_changes(calc, with_method(estimator_of(history, "Cost"), method, **options), tmp_path)
