"""Windows under wine: a real venv, the real commands, xlwings' DLL and its COM server."""

import shutil
import time
from contextlib import contextmanager

import openpyxl
import pytest
import xlsxwriter
from xlsxwriter.utility import xl_col_to_name

from addin import CellError
from addin.calling.examples import PAST
from addin.calling.registry import all_functions
from addin.excel.settings import DLL_NAMES
from tests.hosts import wine
from tests.hosts.shared import ESTIMATE, PROJECT, buttons, engine_rows

SETTINGS = r"HKCU\Software\VB and VBA Program Settings\Costgrove\Install"
POLICIES = r"HKLM\Software\Policies\Microsoft"
CHILD_PROCESS_RULE = "D4F940AB-401B-4EFC-AADC-AD5F3C50688A"


def traces(windows):
    """Every file in the profile, and every line of the user's registry that names the product."""
    # gen_py is an empty cache that pywin32 makes for every program that imports it.
    files = {
        each for each in windows.profile.rglob("*") if each.is_file() and "gen_py" not in each.parts
    }
    named = {path for path in windows.profile.rglob("*") if "costgrove" in path.name.lower()}
    registry = windows.succeed("reg", "query", r"HKCU\Software", "/s").splitlines()
    return files | named | {line for line in registry if "costgrove" in line.lower()}


@pytest.fixture(scope="module")
def windows(tmp_path_factory):
    if not wine.is_available():
        pytest.skip("needs wine and a Windows Python, which .ci/install-hosts installs")
    folder = tmp_path_factory.mktemp("wine")
    windows = wine.Wine(folder)
    try:
        windows.set_up()
        windows.before = traces(windows)
        installed = windows.costgrove("install")
        assert installed.returncode == 0, installed.stdout
        yield windows
    finally:
        windows.stop()
        shutil.rmtree(folder)


@pytest.fixture(scope="class")
def excel(windows):
    with windows.excel() as excel:
        yield excel


def fill(excel, projects=PROJECT):
    excel.new_book()
    excel.put("A1", PAST.rows)
    excel.put("E1", projects)


def example_on_sheet(excel, function):
    """Puts the example's ranges in a new workbook. Gives its arguments and the expected rows."""
    excel.new_book()
    arguments, addresses, top = [], [], 1
    for given in function.example.arguments:
        if hasattr(given, "rows"):
            bottom, right = top + len(given.rows) - 1, xl_col_to_name(len(given.rows[0]) - 1)
            addresses.append(f"Sheet1!A{top}:{right}{bottom}")
            arguments.append({"range": addresses[-1]})
            excel.put(f"A{top}", given.rows)
            top = bottom + 2
        else:
            addresses.append("")
            arguments.append(given)
    return arguments, engine_rows(function.name, *function.example_arguments(), addresses=addresses)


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
        folder = windows.path(r"C:\Offres été")
        folder.mkdir()
        with xlsxwriter.Workbook(folder / "bids.xlsx") as book:
            sheet = book.add_worksheet("Passé")
            for row, values in enumerate([["Tonnes", "Material", "Coût"], *PAST.rows[1:]]):
                sheet.write_row(row, 0, values)
        # Opening a workbook is made to copy it, which the test can see.
        windows.set_value(r"HKLM\Software\Classes\.xlsx", "", "Book")
        opener = r'cmd /c copy "%1" C:\opened.xlsx'
        windows.set_value(r"HKLM\Software\Classes\Book\shell\open\command", "", opener)
        excel.open(r"C:\Offres été\bids.xlsx")
        excel.select("C2")

        assert excel.press(buttons()["New estimator"], "Coût") == []
        assert excel.finish_job() == []
        assert "Inputs" in openpyxl.load_workbook(folder / "bids estimator.xlsx").sheetnames
        deadline = time.monotonic() + 30
        while not windows.path(r"C:\opened.xlsx").exists():
            assert time.monotonic() < deadline, "the result was not opened"
            time.sleep(0.2)

        excel.open(r"C:\Offres été\bids estimator.xlsx")
        assert excel.press(buttons()["Run"]) == []
        [warning] = excel.finish_job()
        assert "nothing to estimate yet" in warning
        assert (folder / "bids estimator report.xlsx").exists()
        assert not list(windows.profile.rglob("bids*"))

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
    assert traces(windows) > windows.before
    for _ in range(2):
        assert windows.costgrove("uninstall").returncode == 0
    assert traces(windows) == windows.before
