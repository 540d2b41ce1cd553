"""The shipped VBA in an interpreter, with this process standing in for DLL, COM and jobs."""

import subprocess
import sys
from importlib import import_module

import pytest

from addin import cli
from addin.calling.examples import PAST
from addin.excel import settings
from addin.hosts import environment, jobs
from tests.hosts.shared import PROJECT
from tests.hosts.vba import Addin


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
        [row] = getattr(import_module(module), entry)(*arguments)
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
    monkeypatch.setattr(environment, "own_folder", lambda: tmp_path / "local")
    monkeypatch.setattr(environment, "documents_folder", lambda: tmp_path / "documents")
    excel = Addin(settings.SHIPPED_ADDIN, InProcess())
    excel.put("A1", PAST.rows)
    excel.put("E1", PROJECT)
    return excel
