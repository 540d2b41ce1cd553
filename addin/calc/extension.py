"""Generates the extension from the registry. Only its type library needs a compiler."""

import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree.ElementTree import Element, SubElement, tostring

from addin.calling.registry import Function, all_functions, build_id
from addin.hosts import ISOLATED
from pyengine import VERSION

IDENTIFIER = "org.costgrove.calc"
TYPE_LIBRARY = Path(__file__).with_name("functions.rdb")

_MANIFEST = """<?xml version="1.0" encoding="UTF-8"?>
<manifest xmlns="http://openoffice.org/2001/manifest" xmlns:m="http://openoffice.org/2001/manifest">
  <file-entry m:full-path="functions.rdb"
    m:media-type="application/vnd.sun.star.uno-typelibrary;type=RDB"/>
  <file-entry m:full-path="component.py"
    m:media-type="application/vnd.sun.star.uno-component;type=Python"/>
  <file-entry m:full-path="functions.xcu"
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


def server_command() -> list[str]:
    """Return the command with which the extension starts this Python's server."""
    return [sys.executable, *ISOLATED, "-m", "addin.calc.server", build_id()]


def write_extension(path: Path) -> None:
    """Write the .oxt package, set to start the Python that is running now."""
    methods = {_method(function): function.name for function in all_functions().values()}
    with zipfile.ZipFile(path, "w") as package:
        package.writestr("META-INF/manifest.xml", _MANIFEST)
        package.writestr("description.xml", _DESCRIPTION)
        package.writestr("functions.xcu", _wizard_help())
        package.writestr("functions.rdb", TYPE_LIBRARY.read_bytes())
        package.writestr("component.py", Path(__file__).with_name("component.py").read_bytes())
        settings = {"command": server_command(), "functions": methods}
        package.writestr("settings.json", json.dumps(settings))


def _method(function: Function) -> str:
    first, *rest = function.name.lower().split("_")
    return first + "".join(word.title() for word in rest)


def _wizard_help() -> bytes:
    def node(parent: Element, name: str, replace: bool = False, **texts: str) -> Element:
        child = SubElement(parent, "node", {"oor:name": name})
        if replace:
            child.set("oor:op", "replace")
        for key, text in texts.items():
            language = {} if key == "Category" else {"xml:lang": "en-US"}
            SubElement(SubElement(child, "prop", {"oor:name": key}), "value", language).text = text
        return child

    root = Element(
        "oor:component-data",
        {
            "xmlns:oor": "http://openoffice.org/2001/registry",
            "oor:name": "CalcAddIns",
            "oor:package": "org.openoffice.Office",
        },
    )
    listed = node(node(node(root, "AddInInfo"), "org.costgrove.Functions", True), "AddInFunctions")
    for function in all_functions().values():
        entry = node(
            listed,
            _method(function),
            True,
            DisplayName=function.name,
            Description=function.summary,
            Category="Add-In",
            CompatibilityName=function.name,
        )
        parameters = node(entry, "Parameters")
        for number, each in enumerate(function.arguments):
            node(parameters, f"a{number:02}", True, DisplayName=each.name, Description=each.help)
    return tostring(root, encoding="utf-8")


def interface() -> str:
    """Return the UNO IDL that declares every function.

    Calc refuses an `any` range that has an error cell, and turns a lone blank cell into 0. So
    required tables are declared as cell ranges. Optional ones must be `any`.
    """
    methods = []
    for function in all_functions().values():
        types = (
            "com::sun::star::table::XCellRange"
            if each.kind.reference and not each.optional
            else "any"
            for each in function.arguments
        )
        parameters = ", ".join(f"[in] {kind} a{number:02}" for number, kind in enumerate(types))
        methods.append(f"  sequence< sequence< any > > {_method(function)}({parameters});\n")
    return "module org { module costgrove { interface XFunctions {\n" + "".join(methods) + "};};};"


def compiler() -> Path | None:
    """Find unoidl-write, from LibreOffice's SDK (Debian's libreoffice-dev)."""
    office = shutil.which("soffice")
    found = Path(office).resolve().parents[1] / "sdk" / "bin" / "unoidl-write" if office else None
    return found if found and found.exists() else None


def compile_type_library(unoidl_write: Path) -> bytes:
    """Compile `interface()`, and return the content of functions.rdb."""
    program = unoidl_write.parents[2] / "program"
    with TemporaryDirectory() as folder:
        source, compiled = Path(folder, "functions.idl"), Path(folder, "functions.rdb")
        source.write_text(interface())
        known = [program / "types.rdb", program / "types" / "offapi.rdb"]
        subprocess.run([unoidl_write, *known, source, compiled], check=True)
        return compiled.read_bytes()
