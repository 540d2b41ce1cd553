"""The committed files that come from the registry are current, and the add-in is well formed."""

import json
import re
import zipfile
from importlib import metadata, resources
from xml.etree import ElementTree

import pytest
import pyvbaanalysis
import xlsxwriter
from openxml_audit import OpenXmlValidator

from addin import generate, reference
from addin.calc import extension
from addin.excel import wire, xlam
from addin.excel.settings import SHIPPED_ADDIN
from tests.hosts.shared import buttons, ribbon

STALE = "Run: python -m addin.generate"


def test_the_add_in_rebuilds_byte_for_byte():
    same = xlam.build() == SHIPPED_ADDIN.read_bytes()
    assert same, STALE


def test_the_reference_page_is_current():
    assert generate.REFERENCE_PAGE.read_text("utf-8") == reference.page(), STALE


def test_the_type_library_is_current():
    compiler = extension.compiler()
    if compiler is None:
        pytest.skip("needs LibreOffice's SDK, which .ci/install-hosts installs")
    assert extension.compile_type_library(compiler) == extension.TYPE_LIBRARY.read_bytes(), STALE


def test_the_add_in_names_the_xlwings_that_is_required():
    pins = [each for each in metadata.requires("costgrove") if each.startswith("xlwings")]
    assert pins
    assert all(pin.startswith(f"xlwings=={wire.XLWINGS_VERSION}") for pin in pins)


@pytest.mark.filterwarnings("ignore::DeprecationWarning:oletools")
def test_olevba_reads_back_the_sources_and_nothing_else():
    from oletools.olevba import VBA_Parser

    parser = VBA_Parser(str(SHIPPED_ADDIN))
    found = {name.partition(".")[0]: code for *_, name, code in parser.extract_macros()}
    parser.close()

    def statements(code):
        return [line for line in code.splitlines() if not line.startswith("Attribute ")]

    assert statements(found.pop("Sheet1")) == []
    assert {name: statements(code) for name, code in found.items()} == {
        name: statements(code) for name, code in xlam.modules().items()
    }


@pytest.mark.parametrize("is_64_bit", [True, False])
def test_the_vba_lints_clean(is_64_bit):
    office = pyvbaanalysis.ConditionalCompilationEnvironment({"Win64": is_64_bit})
    findings = pyvbaanalysis.analyze_workbook(SHIPPED_ADDIN, conditional_compilation=office)
    assert "Connection" in findings
    assert {module: found for module, found in findings.items() if found} == {}


def test_the_linter_knows_excels_object_model():
    misspelt = xlam.modules()["Binding"].replace("book.LinkSources", "sheet.LinkSource")
    misspelt = misspelt.replace("Dim sources", "Dim sheet As Worksheet, sources")
    assert any("LinkSource" in each.message for each in pyvbaanalysis.analyze_module(misspelt))


def test_the_vba_is_within_the_editors_limits():
    for source in xlam.modules().values():
        assert max(map(len, source.splitlines())) <= 1023
        assert not re.search(r"(.* _\r\n){25}", source)


def test_the_package_is_valid():
    assert OpenXmlValidator().validate(SHIPPED_ADDIN).errors == []


def test_the_ribbon_follows_microsofts_schema():
    """The schema is the Open XML SDK's, which openxml-audit carries but does not apply."""
    file = "data/openxml/schemas/schemas_microsoft_com_office_2009_07_customui.json"
    schema = json.loads((resources.files("openxml_audit") / file).read_text("utf-8-sig"))
    types = {each["Name"]: each for each in schema["Types"]}

    def check(element, definition):
        allowed = {each["QName"].lstrip(":"): each for each in definition.get("Attributes", [])}
        for name, value in element.attrib.items():
            assert name in allowed
            assert 0 < len(value) <= 1024
        children = {each["Name"].split(":")[-1]: each for each in definition.get("Children", [])}
        for child in element:
            name = child.tag.removeprefix(f"{{{schema['TargetNamespace']}}}")
            check(child, types[children[name]["Name"]])

    assert ribbon().tag == f"{{{schema['TargetNamespace']}}}customUI"
    check(ribbon(), types["mso14:CT_CustomUI/mso14:customUI"])
    ids = [each.get("id") for each in ribbon().iterfind(".//*[@id]")]
    assert len(set(ids)) == len(ids)
    assert all(each.isidentifier() for each in ids)


def test_the_ribbon_has_the_relationship_that_xlsxwriter_gives_its_namespace(tmp_path):
    def relationship(file):
        with zipfile.ZipFile(file) as package:
            every = ElementTree.fromstring(package.read("_rels/.rels"))
        return [
            (each.get("Target"), each.get("Type")) for each in every if "UI" in each.get("Target")
        ]

    (tmp_path / "ribbon.xml").write_bytes(xlam.ribbon_xml())
    with xlsxwriter.Workbook(tmp_path / "peer.xlsm") as book:
        book.add_custom_ui(str(tmp_path / "ribbon.xml"))
    assert relationship(SHIPPED_ADDIN) == relationship(tmp_path / "peer.xlsm") != []


def test_every_button_has_its_callback():
    assert {"New estimator", "Run", "Samples", "Repair formulas", "Help"} <= buttons().keys()
    for button in buttons().values():
        module, _, name = button["onAction"].partition(".")
        assert f"Public Sub {name}(control As IRibbonControl)" in xlam.modules()[module]
