"""What the tests of every host have in common."""

import zipfile
from xml.etree import ElementTree

import pytest

import addin
from addin.excel.settings import SHIPPED_ADDIN

PROJECT = [["Tonnes", "Material"], [45, "Steel"]]
ESTIMATE = [{"range": "A1:C17"}, "Cost", {"range": "E1:F1"}, {"range": "E2:F2"}]


def ribbon():
    with zipfile.ZipFile(SHIPPED_ADDIN) as package:
        return ElementTree.fromstring(package.read("customUI/customUI14.xml"))


def buttons():
    return {each.get("label"): each.attrib for each in ribbon().iterfind(".//{*}button")}


def engine_rows(name, *arguments, addresses=None):
    """What a host should show: the rows of `addin.call`, with numbers to 1e-9."""

    def shown(cell):
        if isinstance(cell, addin.CellError):
            return {"error": cell.code}
        if isinstance(cell, float):
            return pytest.approx(cell, rel=1e-9)
        return "" if cell is None else cell

    return [list(map(shown, row)) for row in addin.call(name, *arguments, addresses=addresses)]
