"""What every declared function must be, so that each host can carry it."""

import re

import pytest

import addin
from addin.calling.registry import all_functions, example_ranges
from addin.functions.diagnostics import MAX_ARGUMENTS

every_function = pytest.mark.parametrize(
    "function", all_functions().values(), ids=list(all_functions())
)
CELL_ADDRESS = re.compile(r"[A-Z]{1,3}\d+|R\d*(C\d*)?|C\d*", re.IGNORECASE)


@every_function
def test_the_example_gives_its_known_answer(function):
    example = function.example
    rows = addin.call(function.name, *function.example_arguments())
    assert not [cell for row in rows for cell in row if isinstance(cell, addin.CellError)]
    assert any(cell is not None for row in example.answer for cell in row)
    for r, known_row in enumerate(example.answer):
        for c, known in enumerate(known_row):
            if isinstance(known, str):
                assert known in rows[r][c]
            elif known is not None:
                assert rows[r][c] == pytest.approx(known, rel=example.within)


@every_function
def test_names_and_help_fit_excel(function):
    assert re.fullmatch(r"COST(_[A-Z0-9]+)+", function.name)
    for text in function.summary, *(argument.help for argument in function.arguments):
        assert 0 < len(text) <= 255
        text.encode("cp1252")  # the code page of the add-in's VBA


@every_function
def test_arguments_come_in_the_usual_order(function):
    names = [argument.name for argument in function.arguments]
    optional = [argument.optional for argument in function.arguments]
    assert len(set(names)) == len(names)
    assert optional == sorted(optional)
    assert function.name == "COST_WHY" or len(names) <= MAX_ARGUMENTS
    if "history" in names and "method" in names:
        assert names[:2] + names[-2:] == ["history", "target", "method", "columns"]


@every_function
def test_a_name_means_one_range_in_every_example(function):
    for given in function.example.arguments:
        if hasattr(given, "rows"):
            assert given.rows == example_ranges()[given.name]
            assert not CELL_ADDRESS.fullmatch(given.name)


@every_function
@pytest.mark.parametrize(
    "bad",
    [None, "", "text", True, -1e308, float("nan"), addin.CellError("#SPILL!"), [], [[]], [[1], []]],
    ids=repr,
)
def test_no_argument_can_cause_a_crash(function, bad, monkeypatch):
    def reraise(error):
        raise error

    # `call` turns every exception but InputError into a message here.
    monkeypatch.setattr("addin.calling.dispatch._crash_message", reraise)
    good = function.example_arguments()
    for position in range(len(function.arguments)):
        arguments = good + [None] * (len(function.arguments) - len(good))
        arguments[position] = bad
        for cell in (cell for row in addin.call(function.name, *arguments) for cell in row):
            assert type(cell) in (type(None), bool, float, str, addin.CellError)
            text = getattr(cell, "reason", str(cell))
            assert len(text) <= 255
