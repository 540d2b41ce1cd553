import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyengine import InputError
from pyengine.core.rows import NOT_APPLICABLE, UNSEEN
from pyengine.table import CellError, Range, read_history
from tests.table.tables import (
    assert_same_rows,
    column_named,
    columns,
    read_column,
    sample,
    values_of,
    write_csv,
)


def one(history_cells, cell):
    read = read_column(history_cells).schema.read_projects([["Name", "x "], ["new", cell]])
    return read.values[0].tolist(), " ".join(read.notes[0]), read.problems[0]


def test_the_history_read_as_projects_gives_its_own_values():
    history = read_history(sample(), "Cost")
    projects = history.schema.read_projects([row[::-1] for row in sample()])
    assert projects.values[history.positions].tobytes() == history.rows.values.tobytes()
    assert not any(projects.problems) and not any(projects.notes)


@pytest.mark.parametrize(
    ("history", "cell", "value", "note"),
    [
        ([100, 2000], "$ 1,350", 1350, ""),
        ([100, 200], 400, 400, "B2 (X) is 400, outside the history (100 to 200)."),
        ([100, 200], None, np.nan, "B2 (X) is blank"),
        ([100, 200], "NULL", np.nan, 'B2 (X) is "NULL"'),
        ([100, 200], "not applicable", np.nan, 'B2 (X) is "not applicable", which no past'),
        ([100, 200, "does not apply"], "not applicable", NOT_APPLICABLE, ""),
        ([900_000, 2_000_000], "$1.2M", 1_200_000, ""),
        ([1, 5, 9], 0, 0, "B2 (X) is 0, outside"),
        ([0.03, 500, 900], 0, 0, "B2 (X) is 0, outside"),
        ([0, 5, 9], -1, -1, "B2 (X) is -1, outside"),
        ([10, 20, "DOER", 30], "doer", np.nan, 'B2 (X) is the code "doer"'),
        ([45000, 45400], "1 Feb 2024", 45323, ""),
        ([500_000, 2_000_000], "$400k", 400_000, "B2 (X) is 400,000, outside"),
        (["2008-09", "2012-13"], "2010-11", 2011, ""),
        (["2008-09", "2012-11"], "2010-11", 40483, ""),
        ([0, 1], True, 1, ""),
        (["North", "North", "South"], " SOUTH", 1, ""),
        (["North", "North", "South"], "West", UNSEEN, 'B2 (X) is "West", which is not in the hi'),
        (["No", "Yes"], True, 1, ""),
        ([False, True], "Yes", 1, ""),
        (["Low", "High"], "Vast", np.nan, 'B2 (X) is "Vast", not on its scale'),
    ],
)
def test_a_project_cell_is_read_like_the_history(history, cell, value, note):
    values, notes, problem = one(history, cell)
    np.testing.assert_array_equal(values, [value])
    assert notes.startswith(note) and bool(notes) == bool(note) and not problem


@given(st.lists(st.floats() | st.integers(-9, 99) | st.sampled_from([None, "7", "x", 0.1 + 0.2])))
def test_a_project_is_read_alike_alone_and_among_many(cells):
    schema, rows = read_column([0, 1e300]).schema, [[cell] for cell in cells]
    together = schema.read_projects([["X"], *rows, *[[1.0]] * 30]).values[: len(rows), 0]
    alone = [schema.read_projects([["X"], row]).values[0, 0] for row in rows]
    np.testing.assert_array_equal(together, alone)


def test_a_rating_absent_from_the_history_has_its_rank():
    low, high = values_of(read_column(["Low", "High"]))
    assert low < one(["Low", "High"], "medium")[0][0] < high < one(["Low", "High"], "VH")[0][0]
    assert "outside the history (Low to High)" in one(["Low", "High"], "Very high")[1]


@pytest.mark.parametrize(
    ("history", "cell", "problem"),
    [
        ([100, 200], "big", 'holds "big". Enter a number'),
        ([900, 2000], "$1.2M", 'holds "$1.2M"'),
        ([1, 5, 9], True, 'holds "TRUE". Enter a number'),
        ([1, 5, 9], "true", 'holds "true". Enter a number'),
        ([100, 200], "12 kg", 'holds "12 kg"'),
        ([100, 200], CellError("#N/A"), "holds the error #N/A"),
        ([100, 200], float("inf"), "holds the error #NUM!"),
        ([1, 5, 9], -1, "is -1, but"),
        (["$100", "$200"], "€150", "is in €"),
        (["2024-01-05", "2024-06-01"], "01/02/2024", "could be 2024-02-01 or 2024-01-02"),
        (["2024-01-05", "2024-06-01"], 2024, "holds 2024. Enter a whole date"),
    ],
)
def test_a_cell_that_cannot_be_used_is_named(history, cell, problem):
    assert one(history, cell)[2].startswith(f"B2 (X) {problem}")


def test_rows_keep_their_places_and_fail_alone():
    rows = [["Name", "X"], ["a", 150], [None, ""], ["b", "big"], ["c", 120], ["Total", 270]]
    projects = read_column([100, 300]).schema.read_projects(Range(rows, "Inputs!C5:D10"))
    assert projects.blank.tolist() == [False, True, False, False, False]
    assert [problem[:10] for problem in projects.problems] == [
        "",
        "",
        "Inputs!D8 ",
        "",
        "Inputs!C10",
    ]
    assert projects.notes[1] == []
    assert projects.address(3, 0) == "Inputs!D9"


def test_a_rule_is_a_blank_row_and_a_row_without_any_driver_fails():
    header, project, *_ = sample()
    rows = [header, ["-----"] * 7, ["===", None, "—"], ["Phase 2", "TBD"], project[:3]]
    projects = read_history(sample(), "Cost").schema.read_projects(rows)
    assert projects.blank.tolist() == [True, True, False, False]
    assert [problem[:21] for problem in projects.problems] == ["", "", "Row 4 gives no driver", ""]


def test_true_is_told_from_one_among_projects():
    read = read_column([1, 5, 9]).schema.read_projects([["X"], [1.0], [True], [1.0]])
    assert list(map(bool, read.problems)) == [False, True, False]


def test_a_driver_column_that_is_lacking_or_repeated_is_refused_by_name():
    schema = read_column([100, 200]).schema
    with pytest.raises(InputError, match='no column "X"'):
        schema.read_projects([["Y"], [1]])
    with pytest.raises(InputError, match='"X" is ambiguous'):
        schema.read_projects([["X", "x"], [1, 2]])


def test_a_constant_driver_is_dropped_but_a_difference_is_noted():
    assert one([5, 5, 5], 5) == ([], "", "")
    assert one([5, 5, 5], 6) == ([], "B2 (X) has no effect: it is 5 throughout the history.", "")
    assert "not in the history (Steel)" in one(["Steel"] * 3, "Alloy")[1]
    assert "blank throughout the history" in one([None] * 3, "Alloy")[1]


def test_a_file_of_projects_may_have_a_title_and_its_own_decimal_mark(tmp_path):
    rows = [["Planned work"], [], ["Name", "X"], ["a", "1.350"], ["b", "2,5"], []]
    path = write_csv(tmp_path / "new.csv", rows, delimiter=";")
    assert read_column([1.5, 2000]).schema.read_projects(path).values.tolist() == [[1350], [2.5]]


def savings():
    rows = [["Method", "Team", "Maturity", "Impact"]]
    for number in range(24):
        method = ("dfv", "opd", "rcm")[number % 3]
        maturity = "NULL" if method == "rcm" else None if number == 0 else 1 + number % 4
        rows.append([method, 3 + number % 5, maturity, -0.01 * number])
    return rows


def test_does_not_apply_is_kept_apart_from_unknown():
    history = read_history(savings(), "Impact")
    assert column_named(history, "Method").role == "method"
    assert set(column_named(history, "Maturity").applies_to) == {"dfv", "opd"}
    np.testing.assert_array_equal(values_of(history, "Maturity")[:3], [np.nan, 2, NOT_APPLICABLE])
    assert_same_rows(history, read_history(savings(), "Impact", history.schema.columns_table()))
    assert_same_rows(history, read_history([["a", "b", "c", "d"], *savings()[1:]], "d"))


@pytest.mark.parametrize("cell", [None, 3, -1, "junk", CellError("#REF!")])
def test_a_greyed_input_does_nothing_whatever_it_holds(cell):
    schema = read_history(savings(), "Impact").schema
    projects = schema.read_projects([["Maturity", "Team", "Method"], [cell, 4, "RCM"]])
    slot = [driver.column for driver in schema.drivers].index("Maturity")
    assert projects.values[0, slot] == NOT_APPLICABLE
    assert (projects.notes, projects.problems) == ([[]], [""])
    typed_over = projects.values.copy()
    typed_over[0, slot] = 3
    assert schema.grey_out(typed_over).tolist() == projects.values.tolist()


def test_applies_to_greys_the_history_too_and_all_turns_the_guess_off():
    rows = savings()
    rows[2][1] = CellError("#REF!")
    said = columns(["Team", None, None, None, "dfv"], ["Maturity", None, None, None, "all"])
    history = read_history(rows, "Impact", said)
    assert values_of(history, "Team")[:3] == [3, NOT_APPLICABLE, NOT_APPLICABLE]
    assert np.isnan(values_of(history, "Maturity")[2])
    with pytest.raises(InputError, match='"dvf", which is not a value of "Method"'):
        read_history(savings(), "Impact", columns(["Team", None, None, None, "dvf"]))


def test_a_first_project_is_not_taken_for_a_row_of_units(tmp_path):
    schema = read_column(["L", "M", "H"]).schema
    assert len(schema.read_projects(write_csv(tmp_path / "new.csv", [["X"], ["M"], ["L"]]))) == 2


def test_another_row_cannot_turn_a_number_a_thousand_times_smaller():
    schema = read_column(["1,200.5", "900"]).schema
    assert schema.read_projects([["X"], ["1,350"]]).values.tolist() == [[1350]]
    assert "could be 1350 or 1.35" in schema.read_projects([["X"], ["1,350"], ["2,5"]]).problems[0]
