"""Python's usual containers give the same table as a list of rows."""

import numpy as np
import pandas as pd
import pytest

from pyengine import InputError, naming_flags
from pyengine.table import FileSource, read_history, read_table
from tests.table.tables import assert_same_rows, sample, write_xlsx

HEADER, *ROWS = sample()
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
COLUMNS = {name: [record[name] for record in RECORDS] for name in HEADER}


@pytest.mark.parametrize(
    "source",
    [
        RECORDS,
        COLUMNS,
        {name: np.array(cells) for name, cells in COLUMNS.items()},
        dict(pd.DataFrame(COLUMNS).items()),
    ],
)
def test_records_and_columns_are_a_history(source):
    assert_same_rows(read_history(source, "Cost"), read_history(sample(), "Cost"))


@pytest.mark.parametrize("project", [RECORDS[3], [RECORDS[3]], pd.DataFrame(COLUMNS).iloc[3]])
def test_a_dict_or_a_series_is_one_project(project):
    schema = read_history(sample(), "Cost").schema
    expected = schema.read_projects([HEADER, ROWS[3]]).values
    assert schema.read_projects(project).values.tolist() == expected.tolist()


def test_a_single_value_is_repeated_and_an_absent_key_is_blank():
    table = read_table({"A": range(2), "B": "north", "C": np.float32(0.1), "D": np.array(2)})
    assert table.columns == [(0, 1), ("north", "north"), (0.1, 0.1), (2, 2)]
    assert read_table([{"A": 1}, {"B": 2, "A": 3}]).columns == [(1, 3), (None, 2)]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"A": [1, 2], "B": [3]}, '"A" has 2, "B" has 1'),
        ({"A": {0: 1, 1: 2}}, '"A" must be one value, or a list'),
        ({"A": pd.Series([1, 2]), "B": pd.Series([3, 4], [1, 0])}, "different indexes"),
        ([{"A": 1}, [2]], "must be a list of rows"),
        ({}, "is empty"),
        ([{}], "is empty"),
        (pd.DataFrame(), "is empty"),
    ],
)
def test_what_is_not_a_table_is_refused(source, message):
    with pytest.raises(InputError, match=message):
        read_table(source)


def test_a_message_names_the_python_argument_or_the_flag(tmp_path):
    path = write_xlsx(tmp_path / "h.xlsx", {"A": sample(), "B": sample()})
    with pytest.raises(InputError, match=r'FileSource\(path, sheet="A"\)'):
        read_history(path, "Cost")
    with naming_flags(), pytest.raises(InputError, match='--sheet "A"'):
        read_history(path, "Cost")
    with pytest.raises(InputError, match=r'^decimal=";" is not allowed'):
        FileSource(path, decimal=";")


def test_a_row_that_is_left_out_says_which_column_did_it():
    rows = [["X", "Exclude", "W", "Cost"], [1, "old", 1, 5], [2, None, 0, 6], [3, None, 1, None]]
    history = read_history([*rows, [4, None, 1, 8]], "Cost", [["Column", "Role"], ["W", "weight"]])
    assert [found.role for found in history.left_out] == ["exclude", "weight", "target"]
