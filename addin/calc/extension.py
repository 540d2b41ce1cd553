"""Generates the extension from the registry. Only its type library needs a compiler."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

from addin.calc.office import program
from addin.calling.registry import Function, all_functions, build_id
from addin.hosts import BUTTONS, ISOLATED
from addin.selftest import write_self_test
from pyengine import VERSION

IDENTIFIER = "org.costgrove.calc"
TYPE_LIBRARY = Path(__file__).with_name("functions.rdb")
COMPONENTS = "component.py", "menu.py"

_MANIFEST = """<?xml version="1.0" encoding="UTF-8"?>
<manifest xmlns="http://openoffice.org/2001/manifest" xmlns:m="http://openoffice.org/2001/manifest">
  <file-entry m:full-path="functions.rdb"
    m:media-type="application/vnd.sun.star.uno-typelibrary;type=RDB"/>
  <file-entry m:full-path="component.py"
    m:media-type="application/vnd.sun.star.uno-component;type=Python"/>
  <file-entry m:full-path="functions.xcu"
    m:media-type="application/vnd.sun.star.configuration-data"/>
  <file-entry m:full-path="menu.py"
    m:media-type="application/vnd.sun.star.uno-component;type=Python"/>
  <file-entry m:full-path="menu.xcu"
    m:media-type="application/vnd.sun.star.configuration-data"/>
</manifest>
"""
_DESCRIPTION = f"""<?xml version="1.0" encoding="UTF-8"?>
<description xmlns="http://openoffice.org/extensions/description/2006">
  <identifier value="{IDENTIFIER}"/>
  <version value="{VERSION}"/>
  <display-name><name lang="en">Costgrove</name></display-name>
</description>
"""


def settings() -> dict[str, Any]:
    """Return what the extension's code must know, including how to start this Python."""
    python = [sys.executable, *ISOLATED, "-m"]
    return {
        "command": [*python, "addin.calc.server", build_id()],
        "job": [*python, "addin.calc.jobs"],
        "functions": {_method(function): name for name, function in all_functions().items()},
        "buttons": {button.id: button.needs for button in BUTTONS},
    }


def write_extension(path: Path) -> None:
    """Write the .oxt package, set to start the Python that is running now."""
    with zipfile.ZipFile(path, "w") as package, TemporaryDirectory() as folder:
        package.writestr("META-INF/manifest.xml", _MANIFEST)
        package.writestr("description.xml", _DESCRIPTION)
        package.writestr("functions.xcu", _wizard_help())
        package.writestr("menu.xcu", _menu())
        package.writestr("settings.json", json.dumps(settings()))
        write_self_test(guide := Path(folder, "help.xlsx"))
        for file in guide, TYPE_LIBRARY, *map(Path(__file__).with_name, COMPONENTS):
            package.writestr(file.name, file.read_bytes())


def _method(function: Function) -> str:
    first, *rest = function.name.lower().split("_")
    return first + "".join(word.title() for word in rest)


def _configuration(name: str) -> Element:
    attributes = {"oor:name": name, "oor:package": "org.openoffice.Office"}
    namespace = {"xmlns:oor": "http://openoffice.org/2001/registry"}
    return Element("oor:component-data", namespace | attributes)


def _node(parent: Element, name: str, replace: bool = False, **texts: str) -> Element:
    child = SubElement(parent, "node", {"oor:name": name})
    if replace:
        child.set("oor:op", "replace")
    for key, text in texts.items():
        language = {} if key in ("Category", "Context", "URL") else {"xml:lang": "en-US"}
        SubElement(SubElement(child, "prop", {"oor:name": key}), "value", language).text = text
    return child


def _menu() -> bytes:
    root, in_calc = _configuration("Addons"), "com.sun.star.sheet.SpreadsheetDocument"
    bar = _node(_node(root, "AddonUI"), "OfficeMenuBar")
    items = _node(_node(bar, IDENTIFIER, True, Title="Costgrove", Context=in_calc), "Submenu")
    for number, button in enumerate(BUTTONS):
        url = f"service:org.costgrove.Menu?{button.id}"
        _node(items, f"m{number:02}", True, Title=button.label, URL=url, Context=in_calc)
    return tostring(root, encoding="utf-8")


def _wizard_help() -> bytes:
    root = _configuration("CalcAddIns")
    service = _node(_node(root, "AddInInfo"), "org.costgrove.Functions", True)
    listed = _node(service, "AddInFunctions")
    for function in all_functions().values():
        entry = _node(
            listed,
            _method(function),
            True,
            DisplayName=function.name,
            Description=function.summary,
            Category="Add-In",
            CompatibilityName=function.name,
        )
        parameters = _node(entry, "Parameters")
        for number, each in enumerate(function.arguments):
            _node(parameters, f"a{number:02}", True, DisplayName=each.name, Description=each.help)
    return tostring(root, encoding="utf-8")


def interface() -> str:
    """Return the UNO IDL that declares every function.

    Calc refuses an `any` range that has an error cell, and turns a lone blank cell into 0. So
    required tables are declared as cell ranges. Optional ones must be `any`. Calc itself supplies
    the first parameter, the workbook.
    """
    methods = []
    for function in all_functions().values():
        types = (
            "com::sun::star::table::XCellRange"
            if each.kind.reference and not each.optional
            else "any"
            for each in function.arguments
        )
        parameters = ", ".join(
            ["[in] com::sun::star::beans::XPropertySet document"]
            + [f"[in] {kind} a{number:02}" for number, kind in enumerate(types)]
        )
        methods.append(f"  sequence< sequence< any > > {_method(function)}({parameters});\n")
    return "module org { module costgrove { interface XFunctions {\n" + "".join(methods) + "};};};"


def compiler() -> Path | None:
    """Find unoidl-write, from LibreOffice's SDK (Debian's libreoffice-dev)."""
    office = program("soffice")
    found = Path(office).parents[1] / "sdk" / "bin" / "unoidl-write" if office else None
    return found if found and found.exists() else None


def compile_type_library(unoidl_write: Path) -> bytes:
    """Compile `interface()`, and return the content of functions.rdb."""
    libraries = unoidl_write.parents[2] / "program"
    with TemporaryDirectory() as folder:
        source, compiled = Path(folder, "functions.idl"), Path(folder, "functions.rdb")
        source.write_text(interface())
        known = [libraries / "types.rdb", libraries / "types" / "offapi.rdb"]
        subprocess.run([unoidl_write, *known, source, compiled], check=True)
        return compiled.read_bytes()
