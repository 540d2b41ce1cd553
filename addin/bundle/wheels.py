"""The bundle's libraries: Costgrove, and the Windows wheels of all that setup.cfg requires."""

import re
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from importlib.metadata import PathDistribution
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename

from addin.bundle.installer import sha256
from addin.bundle.runtime import PYTHON_VERSION

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = "addin", "pyengine", "workbook_templates"
_FOR_WINDOWS = ("--platform=win_amd64", f"--python-version={PYTHON_VERSION}", "--only-binary=:all:")
_WINDOWS_MARKERS = {
    "os_name": "nt",
    "sys_platform": "win32",
    "platform_system": "Windows",
    "platform_machine": "AMD64",
    "python_version": PYTHON_VERSION,
    "python_full_version": f"{PYTHON_VERSION}.0",
}
_LICENCE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_LEFT_OUT = (
    "xlwings/pro",  # xlwings PRO is not open source
    "xlwings/xlwingslib.*",
    "xlwings/**/*.xl??",  # sample macros, which mail filters refuse
    "**/tests",
    "**/direct_url.json",  # holds the builder's path
    "bin",
    "man",
    "Scripts",
    "pythonwin",
    "*.chm",
    "sklearn/datasets/data",
    "sklearn/datasets/images",
    # For compilers and type checkers.
    *(
        f"**/*.{suffix}"
        for suffix in ("a", "c", "cpp", "h", "lib", "pxd", "pxi", "pyi", "pyx", "tp")
    ),
)


def _pip(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *arguments], check=True)


def build_wheel(folder: Path) -> Path:
    """Build Costgrove from this checkout as it stands, leaving nothing behind in it."""
    source = folder / "source"
    for package in PACKAGES:
        shutil.copytree(ROOT / package, source / package, ignore=shutil.ignore_patterns("*.pyc"))
    for file in (
        *ROOT.glob("LICENSE*"),
        *map(ROOT.joinpath, ["setup.cfg", "pyproject.toml", "README.md"]),
    ):
        shutil.copy(file, source)
    _pip("wheel", "--no-deps", "--wheel-dir", folder, source)
    return next(folder.glob("*.whl"))


def add_libraries(program: Path, licences: Path, work: Path) -> None:
    """Install the libraries in `program` with a list of them, and their licences in `licences`."""
    own, site = build_wheel(work / "own"), program / "Lib" / "site-packages"
    libraries = download(own, work / "wheels")
    offline = ["--no-deps", "--no-index", "--no-compile", "--root-user-action=ignore"]
    _pip("install", *offline, *_FOR_WINDOWS, "--target", site, own, *libraries)
    # Both packages look for their DLLs beside python.exe.
    for dll in *site.glob("xlwings*.dll"), *site.glob("pywin32_system32/*.dll"):
        dll.rename(program / dll.name)
    for path in [path for pattern in _LEFT_OUT for path in site.glob(pattern)]:
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    for wheel in own, *libraries:
        with zipfile.ZipFile(wheel) as archive:
            texts = [name for name in archive.namelist() if _is_licence(name)]
            archive.extractall(licences / _name(wheel), texts)
    pins = (
        f"{_name(wheel)}=={parse_wheel_filename(wheel.name)[1]} --hash=sha256:{sha256(wheel)}\n"
        for wheel in libraries
    )
    (program / "requirements.txt").write_text("".join(pins))


def _is_licence(name: str) -> bool:
    return bool(_LICENCE.search(name)) and not name.endswith((".py", "_PRO.txt"))


def download(own: Path, folder: Path) -> list[Path]:
    """Download the wheels that `own` needs on Windows, and return them.

    pip weighs markers against the system that it runs on. So they are weighed here, and pip is
    asked again until it has met every requirement that holds on Windows.
    """
    asked: set[str] = set()
    while True:
        wheels = {_name(wheel): wheel for wheel in folder.glob("*.whl")}
        needed = set(_requirements(own, wheels, set()))
        if all(_is_met(each, wheels) for each in needed):
            return sorted({wheels[canonicalize_name(each.name)] for each in needed})
        asked |= set(map(str, needed))
        shutil.rmtree(folder, ignore_errors=True)
        _pip("download", *_FOR_WINDOWS, "--dest", folder, *sorted(asked))


def _is_met(requirement: Requirement, wheels: dict[str, Path]) -> bool:
    wheel = wheels.get(canonicalize_name(requirement.name))
    return wheel is not None and requirement.specifier.contains(
        parse_wheel_filename(wheel.name)[1], prereleases=True
    )


def _requirements(wheel: Path, wheels: dict[str, Path], extras: set[str]) -> Iterator[Requirement]:
    """Yield the wheel's requirements on Windows, then theirs as far as `wheels` has them."""
    [info] = (each for each in zipfile.Path(wheel).iterdir() if each.name.endswith(".dist-info"))
    for requirement in map(Requirement, PathDistribution(info).requires or ()):
        marker, requirement.marker = requirement.marker, None
        environments = (_WINDOWS_MARKERS | {"extra": extra} for extra in ("", *extras))
        if marker is None or any(map(marker.evaluate, environments)):
            yield requirement
            if found := wheels.get(canonicalize_name(requirement.name)):
                yield from _requirements(found, wheels, requirement.extras)


def _name(wheel: Path) -> str:
    return parse_wheel_filename(wheel.name)[0]
