"""The shipped VBA in an interpreter, with this process standing in for DLL, COM and jobs."""

import os
import subprocess
import sys
import time

import openpyxl
import pytest
import xlsxwriter

from addin import cli
from addin.calling.dispatch import CRASH_PREFIX
from addin.calling.examples import PAST
from addin.calling.registry import all_functions
from addin.excel import jobs, server, settings
from tests.hosts.shared import ESTIMATE, PROJECT, buttons, engine_rows
from tests.hosts.vba import Addin
from workbook_templates.writing.book import new_book


class InProcess:
    def __init__(self):
        self.commands, self.starts, self.calls = [], 0, 0
        self.starts_python = self.starts_jobs = True

    def get_setting(self, *key):
        return key[-1]

    def load_library(self, path):
        return 1

    def activate(self, command, mode):
        self.starts += mode == 1
        return self.call_udf if self.starts_python else "Python process exited."

    def call_udf(self, module, entry, arguments):
        self.calls += 1
        [row] = getattr(sys.modules[module], entry)(*arguments)
        return row if len(row) > 1 else row[0]

    def error(self, number):
        return -2146828288 + number

    def shell(self, command):
        if not self.starts_jobs:
            raise OSError("Permission denied")
        self.commands.append(command)


@pytest.fixture
def excel(tmp_path, monkeypatch, capsys):
    def costgrove(arguments):
        monkeypatch.setattr(sys, "argv", ["costgrove", *arguments])
        with pytest.raises(SystemExit) as ended:
            cli.main()
        return subprocess.CompletedProcess(arguments, ended.value.code, *capsys.readouterr())

    monkeypatch.setattr(jobs, "_costgrove", costgrove)
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path / "local"))
    monkeypatch.setattr(settings, "windowless_python", lambda: "pythonw.exe")
    monkeypatch.setattr(settings, "documents_folder", lambda: tmp_path / "documents")
    excel = Addin(settings.SHIPPED_ADDIN, InProcess())
    excel.put("A1", PAST.rows)
    excel.put("E1", PROJECT)
    return excel


def test_whole_columns_and_omitted_arguments(excel):
    arguments = [{"range": "A:C"}, "Cost", {"range": "E1:F2"}, None, "quantile forest"]
    assert excel.calculate("COST_PREDICT", arguments) == engine_rows(
        "COST_PREDICT", PAST.rows, "Cost", PROJECT, None, "quantile forest"
    )


def test_a_range_in_several_pieces_is_refused_rather_than_read_in_part(excel):
    arguments = [{"range": "A1:C9,A10:C17"}, *ESTIMATE[1:]]
    assert excel.calculate("COST_ESTIMATE", arguments) == [[{"error": "#VALUE!"}]]


def test_nothing_is_fitted_while_the_wizard_is_open(excel):
    excel.in_wizard = True
    assert excel.calculate("COST_ESTIMATE", ESTIMATE) == [[{"error": "#N/A"}]]
    assert excel.system.starts == 0


def test_the_wizard_gets_each_functions_help(excel):
    excel.raise_event("Workbook_Open")
    assert excel.described == {
        name: [function.summary, *(argument.help for argument in function.arguments)]
        for name, function in all_functions().items()
    }


def test_a_broken_install_is_tried_and_reported_once_until_repair(excel):
    excel.system.starts_python = False
    for _ in range(5):
        assert excel.calculate("COST_ESTIMATE", ESTIMATE) == [[{"error": "#N/A"}]]
    [message] = excel.messages()
    assert "costgrove doctor" in message
    assert excel.system.starts == 1
    assert excel.calculate("COST_WHY", ["COST_ESTIMATE"]) == [[message]]
    excel.system.starts_python = True
    assert excel.press(buttons()["Repair formulas"]) == []
    assert excel.calculate("COST_ESTIMATE", ESTIMATE) == [[pytest.approx(450, rel=0.1)]]


def test_an_add_in_from_another_version_gives_no_numbers(excel, monkeypatch):
    monkeypatch.setattr(server.registry, "build_id", lambda: "newer")
    assert excel.calculate("COST_ESTIMATE", ESTIMATE) == [[{"error": "#N/A"}]]
    assert "costgrove install" in excel.messages()[0]


def test_a_colleagues_workbook_is_relinked_on_opening(excel):
    others = [r"C:\Rates.xlsx", r"C:\NotCostgrove.xlam"]
    excel.links = [r"C:\Users\Colleague\XLSTART\COSTGROVE.xlam", *others]
    excel.raise_event("host_WorkbookOpen", excel.book)
    assert excel.links == [excel.own_book.vba_get("FullName"), *others]


@pytest.mark.parametrize("is_ours", [True, False])
def test_only_generated_workbooks_have_their_formulas_entered_again(excel, tmp_path, is_ours):
    path = tmp_path / "book.xlsx"
    with new_book(path) as book:
        sheet = book.add_sheet("Inputs").worksheet
        sheet.write_formula("A1", "=SUM(1,2)")
        sheet.write_dynamic_array_formula("A2", "=COST_MEAN(1)")
        sheet.write_array_formula("A3:B4", "{=COST_PREDICT(1)}")
    excel.open(path)
    excel.comments = openpyxl.load_workbook(path).properties.description if is_ours else ""
    entered = []
    with pytest.MonkeyPatch.context() as patch:
        cells = type(excel.range("A1"))
        patch.setattr(
            cells, "vba_set", lambda cell, *how, **_: entered.append((cell.Address(), *how[:2]))
        )
        excel.raise_event("host_WorkbookOpen", excel.book)
    again = [
        ("$A$2", "Formula2", "=COST_MEAN(1)"),
        ("$A$3:$B$4", "FormulaArray", "=COST_PREDICT(1)"),
    ]
    assert entered == (again if is_ours else [])


def open_history(excel, path, sheet="Past"):
    with xlsxwriter.Workbook(path) as book:
        cells = book.add_worksheet(sheet)
        for row, values in enumerate(PAST.rows, 2):
            cells.write_row(row, 1, values)
    excel.open(path)
    excel.select("D5")


def finish(excel):
    return jobs.run(excel.system.commands.pop().split()[-1])


def left_behind():
    return list(settings.jobs_folder().glob("*"))


def test_new_estimator_then_each_button_that_takes_one(excel, tmp_path):
    open_history(excel, tmp_path / "{bids} & co.xlsx", sheet='-x "a" %PATH% {0}')
    (tmp_path / "{bids} & co estimator.xlsx").write_text("an earlier one")
    assert excel.press(buttons()["New estimator"], "Cost") == []
    estimator, error = finish(excel)
    assert (estimator, error) == (tmp_path / "{bids} & co estimator (2).xlsx", "")
    assert openpyxl.load_workbook(estimator)["History"].max_row >= len(PAST.rows)

    excel.open(estimator)
    assert excel.press(buttons()["Run"]) == []
    report, warning = finish(excel)
    assert report.exists()
    assert "nothing to estimate yet" in warning

    assert excel.press(buttons()["Rebuild"]) == []
    rebuilt, said = finish(excel)
    assert rebuilt.exists()
    assert "not carried over" in said

    for label, suffix in ("Deploy", "deployed"), ("Publish", "published"):
        assert excel.press(buttons()[label]) == []
        shared, said = finish(excel)
        assert shared == estimator.with_stem(f"{estimator.stem} {suffix}")
        assert "History" not in openpyxl.load_workbook(shared).sheetnames
        assert "Anyone with this file" in said
    assert left_behind() == []


@pytest.mark.parametrize("folder", ["", "https://example.invalid/Documents"])
def test_an_unsaved_or_online_workbook_writes_to_documents(excel, tmp_path, folder):
    open_history(excel, tmp_path / "bids.xlsx")
    excel.book.path, excel.book.name = folder, "Book1.xlsx" if folder else "Book1"
    excel.press(buttons()["New estimator"], "Cost")
    assert finish(excel) == (tmp_path / "documents" / "Book1 estimator.xlsx", "")


def test_a_text_file_is_copied_as_a_workbook(excel, tmp_path):
    open_history(excel, tmp_path / "bids.xlsx")
    excel.book.name = "bids.csv"
    assert excel.press(buttons()["New estimator"], "Cost") == []
    assert finish(excel) == (tmp_path / "bids estimator.xlsx", "")
    assert excel.excel.workbooks()[-1] is excel.book


def test_a_new_risk_plan_goes_to_documents(excel, tmp_path):
    assert excel.press(buttons()["New risk plan"]) == []
    assert finish(excel) == (tmp_path / "documents" / "Risk plan.xlsx", "")


def test_samples_go_to_documents(excel, tmp_path, monkeypatch):
    monkeypatch.setattr("workbook_templates.samples.SAMPLES", [])  # leaves only the risk sample
    assert excel.press(buttons()["Samples"]) == []
    folder, _ = finish(excel)
    assert folder == tmp_path / "documents" / "Samples"
    assert list(folder.glob("* report.xlsx"))


def test_an_error_is_worded_for_the_users_own_file_and_leaves_no_copy(excel, tmp_path):
    open_history(excel, tmp_path / "bids.xlsx")
    excel.press(buttons()["Run"])
    report, error = finish(excel)
    assert report is None
    assert error.startswith("bids.xlsx is not an estimator")
    assert left_behind() == []


def test_a_crashed_command_shows_its_exception_without_the_traceback(excel, monkeypatch):
    crash = [sys.executable, "-c", "1 / 0"]
    monkeypatch.setattr(
        jobs, "_costgrove", lambda _: subprocess.run(crash, capture_output=True, text=True)
    )
    excel.press(buttons()["New risk plan"])
    assert finish(excel) == (None, f"{CRASH_PREFIX} ZeroDivisionError: division by zero")


def test_a_protected_sheet_needs_its_table_selected(excel, tmp_path):
    open_history(excel, tmp_path / "bids.xlsx")
    excel.range("D5").vba_get("Worksheet").vba_get("Protect")
    [message] = excel.press(buttons()["New estimator"], "Cost")
    assert "select the whole table" in message
    excel.select("B3:D19")
    assert excel.press(buttons()["New estimator"], "Cost") == []
    assert finish(excel) == (tmp_path / "bids estimator.xlsx", "")


def test_cancelling_does_nothing(excel, tmp_path):
    open_history(excel, tmp_path / "bids.xlsx")
    assert excel.press(buttons()["New estimator"], "") == []
    assert excel.system.calls == 0


def test_a_job_that_cannot_start_leaves_no_copy(excel, tmp_path):
    open_history(excel, tmp_path / "bids.xlsx")
    excel.system.starts_jobs = False
    assert excel.press(buttons()["Run"]) == ["Permission denied"]
    assert left_behind() == []


def test_the_copy_of_a_killed_job_is_swept_up_later(excel, tmp_path):
    open_history(excel, tmp_path / "bids.xlsx")
    excel.press(buttons()["Run"])
    [folder] = left_behind()
    jobs.sweep()
    assert (folder / "bids.xlsx").exists()
    os.utime(folder, (time.time() - 3600,) * 2)
    jobs.sweep()
    assert left_behind() == []
