"""The same data gives the same Rows, bit for bit."""

import itertools

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.utils.datetime import to_excel

from pyengine.table import read_history
from tests.table.tables import assert_same_rows, columns, sample, write_csv, write_xlsx

CELLS = [
    st.sampled_from([1, 2, 3, None]),
    st.sampled_from([1, 2, 3, None]),
    st.floats(0.1, 1e6),
    st.sampled_from(["red", "Red ", "green", "blue", "NULL"]),
    st.sampled_from(["Low", "High", "H", "Medium", None]),
    st.sampled_from(["p", "q", "r", "s", None]),
    st.sampled_from([1, 2, 0.3]),
    st.sampled_from([10, 20, 30]),
]


@settings(max_examples=60)
@given(st.lists(st.tuples(*CELLS), min_size=3, max_size=14), st.randoms(use_true_random=False))
def test_order_and_names_change_nothing(rows, dice):
    def read(names, order, rows):
        table = [[row[index] for index in order] for row in [names, *rows]]
        return read_history(table, names[7], columns([names[5], "group"], [names[6], "weight"]))

    first = read("abcdefgh", range(8), rows)
    second = read("zyxwvuts", dice.sample(range(8), 8), dice.sample(rows, len(rows)))
    assert_same_rows(first, second)


@settings(max_examples=150)
@given(
    st.lists(
        st.tuples(*[st.integers(0, 3)] * 3, *[st.integers(1, 2)] * 2), min_size=4, max_size=12
    ),
    st.permutations(["oak", "elm", "ash", "fir"]),
    st.permutations(["oak", "elm", "ash", "fir"]),
)
def test_renaming_levels_changes_nothing(rows, first_names, second_names):
    def read(one, other):
        body = [[one[a], other[b], one[c], size, cost] for a, b, c, size, cost in rows]
        kinds = columns(*([name, "driver", "category"] for name in "ABC"))
        return read_history([["A", "B", "C", "Size", "Cost"], *body], "Cost", kinds)

    first, second = read("pqrs", "pqrs"), read(first_names, second_names)
    assert_same_rows(first, second)
    assert [d.column for d in first.rows.drivers] == [d.column for d in second.rows.drivers]


def test_symmetric_drivers_keep_their_places_when_swapped():
    rows = [[a, b, a + b] for a, b in itertools.product([1, 2, 3], repeat=2)]
    first = read_history([["A", "B", "Cost"], *rows], "Cost")
    second = read_history([["B", "A", "Cost"], *([b, a, cost] for a, b, cost in rows)], "Cost")
    assert first.rows.drivers == second.rows.drivers
    assert_same_rows(first, second)


def test_other_units_keep_the_order():
    header, *rows = sample()
    scaled = [[*row[:2], row[2] * 3.28, *row[3:-1], row[-1] / 1000] for row in rows]
    first, second = read_history(sample(), "Cost"), read_history([header, *scaled], "Cost")
    assert first.rows.drivers == second.rows.drivers
    assert first.labels == second.labels


def as_cells(rows):
    return [rows[0], *([*r[:4], to_excel(r[4]), float(r[5]), r[6]] for r in rows[1:]), [""] * 7]


def as_german(rows):
    def number(value):
        return f"{value:,.2f}".translate({44: ".", 46: ","})

    body = ([*r[:2], number(r[2]), r[3], f"{r[4]:%d.%m.%Y}", r[5], number(r[6])] for r in rows[1:])
    return [rows[0], *body]


SOURCES = {
    "cells": lambda rows, _: as_cells(rows),
    "frame": lambda rows, _: pd.DataFrame(rows[1:], columns=rows[0]),
    "typed frame": lambda rows, _: (
        pd.DataFrame(rows[1:], columns=rows[0])
        .astype({"Start": "datetime64[ns]", "Complexity": "category", "Size": "float32"})
        .astype({"Reuse": "boolean", "Cost": "Float64"})
    ),
    "csv": lambda rows, folder: write_csv(folder / "h.csv", rows),
    "csv with a BOM": lambda rows, folder: str(write_csv(folder / "h.CSV", rows, "utf-8-sig")),
    "unicode text": lambda rows, folder: write_csv(
        folder / "h.txt", rows, "utf-16", delimiter="\t"
    ),
    "german csv": lambda rows, folder: write_csv(
        folder / "h.csv", as_german(rows), "cp1252", delimiter=";"
    ),
    "xlsx": lambda rows, folder: write_xlsx(folder / "h.xlsx", {"Data": rows}),
    "xlsm of 1904": lambda rows, folder: write_xlsx(folder / "h.xlsm", {"D": rows}, date_1904=True),
}


@pytest.mark.parametrize("source", SOURCES)
def test_every_kind_of_source_gives_the_same_rows(source, tmp_path):
    expected = read_history(sample(), "Cost")
    history = read_history(SOURCES[source](sample(), tmp_path), "Cost")
    assert len(expected.rows.drivers) == 5
    assert history.rows.drivers == expected.rows.drivers
    assert history.schema.columns == expected.schema.columns
    assert_same_rows(history, expected)
