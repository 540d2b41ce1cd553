"""What the servers and doctor do that needs no host to show."""

import subprocess
import sys
from importlib import resources

import pytest

from addin.excel import doctor, install, policies, registry_keys
from pyengine import InputError

FIRST_FIT = """
import sys
from addin.hosts import serving
serving.preload().join()
before = set(sys.modules)
rows = [["Size", "Kind", "Cost"]]
rows += [[float(n), "abc"[n % 3], n * (1.0 + n % 7)] for n in range(1, 101)]
values = [rows, "Cost", ["Size", "Kind"], [9.0, "a"]]
[[cost]] = serving.answer("COST_ESTIMATE", values, [""] * 4, False)
assert cost > 0
print(*(name for name in set(sys.modules) - before if name.startswith(("scipy", "sklearn"))))
"""


def test_after_idling_the_first_fit_loads_no_library():
    assert subprocess.check_output([sys.executable, "-c", FIRST_FIT], text=True).split() == []


def test_store_python_is_refused_with_the_way_out(monkeypatch):
    store = r"C:\Program Files\WindowsApps\PythonSoftwareFoundation.Python.3.12_x64__qbz5n2kfra8p0"
    monkeypatch.setattr(sys, "base_prefix", store)
    monkeypatch.setattr(registry_keys, "read", lambda path: {"python": sys.executable})
    monkeypatch.setattr(policies, "checks", list)
    with pytest.raises(InputError, match="Windows download"):
        install.install()
    assert [check.fix for check in doctor.checks()] == [install.STORE_PYTHON]


@pytest.mark.parametrize(("launcher", "faults"), [("t64.exe", 1), ("w64.exe", 0)])
def test_a_console_program_is_told_from_a_windowless_one(launcher, faults):
    """pip carries one Windows launcher of each kind."""
    assert len(list(doctor._console(resources.files("pip._vendor.distlib") / launcher))) == faults
