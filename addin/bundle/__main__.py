"""`python -m addin.bundle`, in a checkout, builds the Windows download in dist."""

import argparse
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from addin.bundle import documents, installer, runtime, wheels
from pyengine import VERSION
from pyengine.core import new_file


def build(folder: Path) -> Path:
    """Write the zip and its checksum file in `folder`. Return the zip's path."""
    with TemporaryDirectory() as scratch:
        work, content = Path(scratch), Path(scratch, "content")
        program, licences = content / installer.PROGRAM, content / "Licences"
        print("Fetching Python and the libraries", flush=True)
        runtime.add_python(program, licences, work)
        wheels.add_libraries(program, licences, work)
        print("Writing the manual and the samples", flush=True)
        documents.add_manual(program / "Manual")
        documents.add_scripts(content)
        demo = [sys.executable, "-m", "addin.cli", "demo", str(content / "Samples")]
        subprocess.run(demo, check=True, stdout=subprocess.DEVNULL)
        installer.write_checksums(program)
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / f"Costgrove-{VERSION}-windows.zip"
        _zip(content, path)
    path.with_suffix(".zip.sha256").write_text(f"{installer.sha256(path)}  {path.name}\n")
    return path


def _zip(content: Path, path: Path) -> None:
    # Deflate is the only compression that Windows 10's Explorer unzips.
    with (
        new_file(path, overwrite=True) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=9) as archive,
    ):
        for file in sorted(filter(Path.is_file, content.rglob("*"))):
            archive.write(file, file.relative_to(content))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m addin.bundle", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=wheels.ROOT / "dist")
    folder = parser.parse_args().folder
    if not (shutil.which("micromamba") and (wheels.ROOT / "setup.cfg").is_file()):
        sys.exit("The build needs a checkout of Costgrove, and micromamba on PATH.")
    path = build(folder)
    print(f"Wrote {path} ({path.stat().st_size / 1e6:.1f} MB)")


if __name__ == "__main__":
    main()
