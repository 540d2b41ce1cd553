"""Arguments given in unusual but valid ways."""

from datetime import date

import pytest

from addin import CellError, call
from addin.calling.arguments import ZERO_OR_BLANK
from addin.calling.examples import PAST

BRIDGE = PAST.rows, "Cost", [["Tonnes", "Material"]], [[45, "Steel"]]


def why(name, *arguments):
    return call("COST_WHY", name, *arguments)[0][0]


@pytest.mark.parametrize(
    ("given", "number"),
    [("460", 460), (" 460.5 ", 460.5), ("$460", 460), ("460,5", 460.5), (date(1901, 4, 4), 460)],
)
def test_text_that_can_mean_only_one_number_is_that_number(given, number):
    assert call("COST_CHANCE_UNDER", *BRIDGE, given) == call("COST_CHANCE_UNDER", *BRIDGE, number)


@pytest.mark.parametrize("more", [[], [["form", "linear"]], [["select drivers", "yes"]]])
def test_a_methods_name_beside_a_blank_cell_is_the_method(more):
    found = call("COST_ESTIMATE", *BRIDGE, [["CER", None], *more])
    assert found == call("COST_ESTIMATE", *BRIDGE, [["method", "cer"], *more])
    assert found != call("COST_ESTIMATE", *BRIDGE)


@pytest.mark.parametrize(
    "ratings",
    [
        [["CPLX", "High"]],
        [["CPLX"], ["High"]],
        [["CPLX", None], ["High", None]],
        [[None, "CPLX"], [None, "High"]],
        [["CPLX", "High"], [None, None]],
        [["CPLX", "ACAP"], ["High", None]],
        [["CPLX", "ACAP"], ["1.15", 1]],
        [["Driver", "Value"], ["CPLX", 1.15]],
        [["Driver", "CPLX"], ["Rating", "High"]],
    ],
    ids=repr,
)
def test_cocomo_ratings_may_lie_either_way(ratings):
    *_, adjustment = call("COST_COCOMO81", 10, "embedded", ratings)[1]
    assert adjustment == pytest.approx(1.15)


def test_cocomo_drivers_without_ratings_are_nominal():
    assert call("COST_COCOMO81", 10, "embedded", [["CPLX", "ACAP"], [None, None]])[1][-1] == 1


def test_scored_columns_may_end_in_different_numbers_of_blanks():
    rows = call("COST_SCORE", [["Actual", 100, 200, None, None]], [[None], [110], [220]])
    assert [row[1] for row in rows if row[0] in ("Projects", "MdMRE")] == pytest.approx([2, 0.1])


def test_scored_columns_out_of_step_are_refused():
    assert "out of step" in why("COST_SCORE", [["Actual", 100, 200]], [[110, 220, None]])


@pytest.mark.parametrize("first", ["#N/A", float("inf"), CellError("#N/A")], ids=repr)
def test_an_error_is_not_taken_for_a_scored_columns_header(first):
    assert "Cell 1 of the actuals" in why("COST_SCORE", [[first, 200]], [[None, 220]])


def test_calcs_lone_zero_is_not_taken_for_no_values_to_try():
    assert "blank or 0" in why("COST_WHAT_IF", *BRIDGE, "Tonnes", ZERO_OR_BLANK)


def test_a_driver_given_two_cells_in_a_formula_is_refused():
    cells = [["Tonnes", "Material", "tonnes"], ["B2", "C2", "D2"]]
    assert '"Tonnes" twice' in why("COST_FORMULA", PAST.rows, "Cost", cells)
