"""Windows under wine: a real venv, the real commands, xlwings' DLL and its COM server."""

from contextlib import contextmanager

import pytest

from addin import CellError
from addin.calling.examples import PAST
from addin.calling.registry import all_functions
from addin.excel.settings import DLL_NAMES
from tests.hosts import wine
from tests.hosts.shared import (
    ESTIMATE,
    PROJECT,
    buttons,
    engine_rows,
    example_on_sheet,
    press_new_estimator_then_run,
)

SETTINGS = r"HKCU\Software\VB and VBA Program Settings\Costgrove\Install"
POLICIES = r"HKLM\Software\Policies\Microsoft"
CHILD_PROCESS_RULE = "D4F940AB-401B-4EFC-AADC-AD5F3C50688A"


@pytest.fixture(scope="module")
def windows(tmp_path_factory):
    with wine.new_windows(tmp_path_factory.mktemp("wine")) as windows:
        windows.install_in_venv()
        windows.before = wine.traces(windows)
        installed = windows.costgrove("install")
        assert installed.returncode == 0, installed.stdout
        yield windows


@pytest.fixture(scope="class")
def excel(windows):
    with windows.excel() as excel:
        yield excel


def fill(excel, projects=PROJECT):
    excel.new_book()
    excel.put("A1", PAST.rows)
    excel.put("E1", projects)


class TestInExcel:
    @pytest.mark.parametrize("function", all_functions().values(), ids=list(all_functions()))
    def test_every_function_gives_the_engines_numbers(self, excel, function):
        arguments, expected = example_on_sheet(excel, function)
        assert excel.calculate(function.name, arguments) == expected

    def test_errors_blanks_and_accents_cross_both_ways(self, excel):
        errors = ["#N/A", "#DIV/0!", "#SPILL!"]
        rows = [*PROJECT, [None, None], [45.123456789, "Béton 鋼"]]
        fill(excel, [*rows, *([{"error": code}, "Steel"] for code in errors)])
        cells = excel.calculate("COST_PREDICT", [*ESTIMATE[:2], {"range": "E1:F7"}, "90%"])
        assert cells == engine_rows(
            "COST_PREDICT",
            PAST.rows,
            "Cost",
            [*rows, *([CellError(code), "Steel"] for code in errors)],
            0.9,
            addresses=["", "", "Sheet1!E1:F7"],
        )
        assert [row[0] for row in cells[4:]] == [{"error": "#VALUE!"}] * 3

    def test_a_refusal_is_an_error_whose_cause_can_be_read(self, excel):
        fill(excel)
        blank_budget = [*ESTIMATE, {"range": "H9"}]
        assert excel.calculate("COST_CHANCE_UNDER", blank_budget) == [[{"error": "#VALUE!"}]]
        [[why]] = excel.calculate("COST_WHY", ["COST_CHANCE_UNDER", *blank_budget])
        assert "(Sheet1!H9) is blank" in why

    def test_a_killed_python_is_restarted_unnoticed(self, excel):
        assert excel.calculate("COST_LEARNING", [100, 0.8, 2]) == [[pytest.approx(80)]]
        starts = excel.starts()
        excel.kill_server()
        assert excel.calculate("COST_LEARNING", [100, 0.8, 4]) == [[pytest.approx(64)]]
        assert (excel.starts(), excel.messages()) == (starts + 1, [])

    def test_a_button_opens_its_result_and_shows_its_message(self, windows, excel):
        press_new_estimator_then_run(windows, excel)

    def test_help_opens_the_installed_guide(self, excel):
        assert excel.press(buttons()["Help"]) == []
        assert excel.active_sheet() == "Help"


def assert_fails_once(excel, cause):
    starts = excel.starts()
    for _ in range(3):
        assert excel.calculate("COST_LEARNING", [100, 0.8, 2]) == [[{"error": "#N/A"}]]
    [message] = excel.messages()
    assert cause in message
    assert excel.starts() <= starts + 1


@contextmanager
def dll_missing(windows):
    dll = windows.path(wine.VENV) / DLL_NAMES[64]
    aside = dll.rename(dll.with_suffix(".aside"))
    try:
        yield
    finally:
        aside.rename(dll)


@contextmanager
def blocking_policies(windows):
    rules = rf"{POLICIES}\Windows Defender\Windows Defender Exploit Guard\ASR\Rules"
    windows.set_value(rules, CHILD_PROCESS_RULE, "1")
    office = rf"{POLICIES}\Office\16.0"
    windows.set_value(rf"{office}\Excel\Security", "RequireAddinSig", "1", "REG_DWORD")
    windows.set_value(rf"{office}\Common", "VBAOff", "0", "REG_DWORD")
    try:
        yield
    finally:
        windows.succeed("reg", "delete", POLICIES, "/f")


def test_each_breakage_is_named_and_a_second_install_fixes_the_settings(windows):
    windows.set_value(SETTINGS, "Python", r"C:\Python\pythonw.exe")
    with windows.excel() as excel:
        with dll_missing(windows), blocking_policies(windows):
            report = windows.costgrove("doctor")
            assert_fails_once(excel, DLL_NAMES[64])
        assert excel.press(buttons()["Repair formulas"]) == []
        assert_fails_once(excel, "Python process exited")

    assert report.returncode == 1
    python, dll, signed, defender = (line for line in report.stdout.splitlines() if "FAIL" in line)
    assert r"Excel is set to start C:\Python\pythonw.exe" in python
    assert f"{wine.VENV} lacks {DLL_NAMES[64]}" in dll
    assert "only signed add-ins" in signed
    assert "child processes" in defender

    assert windows.costgrove("install").returncode == 0
    report = windows.costgrove("doctor")
    assert report.returncode == 0, report.stdout
    assert "ok    Excel round trip" in report.stdout


def test_uninstall_leaves_nothing(windows):
    assert wine.traces(windows) > windows.before
    for _ in range(2):
        assert windows.costgrove("uninstall").returncode == 0
    assert wine.traces(windows) == windows.before
