"""Builds Costgrove.xlam from the VBA sources and the registry, the same bytes every time."""

import io
import re
import zipfile
from itertools import accumulate
from operator import or_
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from addin.calling import registry
from addin.calling.registry import Function, all_functions
from addin.excel import wire
from addin.hosts import BUTTONS

SOURCES = Path(__file__).with_name("vba")
RIBBON_PART = "customUI/customUI14.xml"
# The 2009/07 namespace goes with the 2007 relationship type. The 2006 type is for Office 2007.
_RIBBON_RELATIONSHIP = (
    f'<Relationship Id="ribbon" Target="{RIBBON_PART}" '
    'Type="http://schemas.microsoft.com/office/2007/relationships/ui/extensibility"/>'
)


def modules() -> dict[str, str]:
    """Return each module's VBA source, by module name."""
    placeholders = {
        "{xlwings}": wire.XLWINGS_VERSION,
        "{launch}": wire.LAUNCH_ARGUMENTS,
        "{job}": wire.JOB_ARGUMENTS,
        "{build}": registry.build_id(),
    }
    sources = {path.stem: path.read_text("ascii") for path in sorted(SOURCES.iterdir())}
    for placeholder, value in placeholders.items():
        sources["Connection"] = sources["Connection"].replace(placeholder, value)
    functions = all_functions().values()
    sources["Functions"] = _module("Functions", "", "\n".join(map(_wrapper, functions)))
    sources["Wizard"] = _module(
        "Wizard",
        "Option Private Module\n",
        f"Public Sub DescribeCostgroveFunctions()\n{''.join(map(_help, functions))}End Sub\n",
    )
    return {name: source.replace("\n", "\r\n") for name, source in sources.items()}


def _module(name: str, options: str, body: str) -> str:
    return (
        f'Attribute VB_Name = "{name}"\n'
        "' Generated from the declarations in addin/functions.\n"
        f"Option Explicit\n{options}\n{body}"
    )


def _wrapper(function: Function) -> str:
    # VBA compiles nothing if a required parameter follows an optional one. Python checks for it.
    optional = accumulate((each.optional for each in function.arguments), or_)
    declared = ", ".join(
        f"{'Optional ' * is_optional}{each.name} As Variant"
        for each, is_optional in zip(function.arguments, optional, strict=True)
    )
    passed = ", ".join([_quoted(function.name), *(each.name for each in function.arguments)])
    return (
        f"Public Function {function.name}({declared}) As Variant\n"
        f"    {function.name} = CostgroveAnswer({passed})\n"
        "End Function\n"
    )


def _help(function: Function) -> str:
    arguments = ", _\n        ".join(_quoted(each.help) for each in function.arguments)
    return (
        f'    Application.MacroOptions Macro:="{function.name}", Category:="Costgrove", _\n'
        f"        Description:={_quoted(function.summary)}, _\n"
        f"        ArgumentDescriptions:=Array({arguments})\n"
    )


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def ribbon_xml() -> bytes:
    """Return the customUI part that defines the Costgrove tab."""
    root = Element("customUI", xmlns="http://schemas.microsoft.com/office/2009/07/customui")
    tabs = SubElement(SubElement(root, "ribbon"), "tabs")
    tab = SubElement(tabs, "tab", id="CostgroveTab", label="Costgrove")
    group = SubElement(tab, "group", id="CostgroveGroup", label="Estimate")
    for button in BUTTONS:
        SubElement(
            group,
            "button",
            {"tag": button.needs},
            id=button.id,
            label=button.label,
            size="large",
            imageMso=button.icon,
            supertip=button.tip,
            onAction=f"CostgroveRibbon.{button.callback}",
        )
    indent(root)
    return tostring(root, encoding="utf-8")


def build() -> bytes:
    """Return the content of Costgrove.xlam."""
    from pyopenvba import ExcelFile

    with TemporaryDirectory() as folder:
        path = Path(folder, "draft.xlam")
        with ExcelFile.create_new(path) as addin:
            project = addin.vba_project()
            project.delete_module("Module1")
            for name, source in modules().items():
                if name == "ThisWorkbook":
                    addin.set_module(name, addin.get_module(name) + source)
                else:
                    project.add_module(name, source)
            addin.save()
        with zipfile.ZipFile(path) as draft:
            parts = {name: draft.read(name) for name in draft.namelist()}
    parts[RIBBON_PART] = ribbon_xml()
    end = b"</Relationships>"
    parts["_rels/.rels"] = parts["_rels/.rels"].replace(end, _RIBBON_RELATIONSHIP.encode() + end)
    parts["docProps/core.xml"] = re.sub(
        rb"<dc:creator>.*</dcterms:modified>",
        b"<dc:title>Costgrove</dc:title>",
        parts["docProps/core.xml"],
    )
    return _zipped(parts)


def _zipped(parts: dict[str, bytes]) -> bytes:
    # No compression, timestamps or system id, so that every machine builds the same bytes.
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as package:
        for name, content in parts.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 0
            package.writestr(entry, content)
    return packed.getvalue()
