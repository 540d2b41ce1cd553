"""`python -m addin.generate` rewrites the committed files that come from the registry."""

import sys
from pathlib import Path

from addin import reference
from addin.calc import extension
from addin.excel import settings, xlam
from pyengine.core import new_file

ROOT = Path(__file__).resolve().parents[1]
REFERENCE_PAGE = ROOT / "docs" / "functions.md"


def _refresh(path: Path, content: bytes) -> None:
    if not path.exists() or path.read_bytes() != content:
        with new_file(path, overwrite=True) as draft:
            draft.write_bytes(content)
        print(f"Rewrote {path.relative_to(ROOT)}")


def main() -> None:
    """Rewrite the Excel add-in, the reference page and Calc's type library, if they changed."""
    _refresh(settings.SHIPPED_ADDIN, xlam.build())
    _refresh(REFERENCE_PAGE, reference.page().encode())
    compiler = extension.compiler()
    if compiler is None:
        sys.exit("Calc's type library needs LibreOffice's SDK, which .ci/install-hosts installs.")
    _refresh(extension.TYPE_LIBRARY, extension.compile_type_library(compiler))


if __name__ == "__main__":
    main()
