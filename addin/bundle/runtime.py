"""The bundle's Python: the parts of conda-forge's 64-bit Windows build that Costgrove needs."""

import json
import os
import shutil
import subprocess
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

PYTHON_VERSION = "3.11"
_DLL = f"python{PYTHON_VERSION.replace('.', '')}"
# What to keep, by package. Windows 10 and later have the Universal C Runtime themselves.
_KEPT = {
    "python": ("python.exe", "pythonw.exe", "python3.dll", f"{_DLL}.dll", "DLLs/*", "Lib/*"),
    "vc14_runtime": ("vcruntime140*.dll", "msvcp140*.dll"),
    "vcomp14": ("vcomp140.dll",),
    "libzlib": ("zlib.dll",),
    **dict.fromkeys(("bzip2", "libexpat", "libffi", "liblzma", "openssl"), ("Library/bin/*.dll",)),
}
_UNUSED = {"__pycache__", "ensurepip", "idlelib", "lib2to3", "site-packages", "test", "tests"}
_UNUSED |= {"_sqlite3.pyd", "_tkinter.pyd", "sqlite3", "tkinter", "turtledemo", "venv"}
# A ._pth file is the whole module path, so no other Python's packages or settings get in.
_MODULE_PATH = ("Lib", "DLLs", "Lib/site-packages")
_MODULE_PATH_OF_PYWIN32 = ("Lib/site-packages/win32", "Lib/site-packages/win32/lib")


def add_python(program: Path, licences: Path, work: Path) -> None:
    """Put Python in `program` with a list of its packages, and their licences in `licences`."""
    prefix, pins = work / "python", []
    source = ["--platform", "win-64", "--override-channels", "--channel", "conda-forge"]
    subprocess.run(
        ["micromamba", "create", "-qy", "--prefix", prefix, *source, f"python={PYTHON_VERSION}"],
        env=os.environ | {"CONDA_OVERRIDE_WIN": "10"},
        stdout=subprocess.DEVNULL,
        check=True,
    )
    records = (json.loads(path.read_bytes()) for path in prefix.glob("conda-meta/*.json"))
    packages = {record["name"]: record for record in records}
    for name, patterns in sorted(_KEPT.items()):
        record = packages[name]
        # From the package itself, as the environment's copies can have its path written in.
        unpacked = Path(record["extracted_package_dir"])
        for file in map(PurePosixPath, record["files"]):
            if _is_kept(file, patterns):
                # Nothing puts Library/bin on PATH, so its DLLs go beside the modules using them.
                copy = program / str(file).replace("Library/bin", "DLLs")
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(unpacked / file, copy)
        shutil.copytree(unpacked / "info" / "licenses", licences / name)
        pins.append(f"{name}={record['version']}={record['build']}  # sha256:{record['sha256']}\n")
    (program / "python-versions.txt").write_text("".join(pins))
    folders = "\n".join([*_MODULE_PATH, *_MODULE_PATH_OF_PYWIN32, ""]).replace("/", "\\")
    (program / f"{_DLL}._pth").write_text(folders)


def _is_kept(file: PurePosixPath, patterns: tuple[str, ...]) -> bool:
    is_unused = _UNUSED.intersection(file.parts) or file.name.startswith("_test")
    return not is_unused and any(fnmatchcase(str(file), pattern) for pattern in patterns)
