from pathlib import Path

import pytest

import pyengine

DOCS = Path(__file__).parents[2] / "docs"
PAGE, SCORES = ((DOCS / name).read_text(encoding="utf-8") for name in ("methods.md", "accuracy.md"))


@pytest.mark.parametrize("method", pyengine.METHODS.values(), ids=list(pyengine.METHODS))
def test_the_manual_has_each_methods_score_and_options(method):
    assert ("| **Costgrove** |" if method.name == "forest" else f"| `{method.name}` | 0.") in SCORES
    assert [option.name for option in method.options if f"`{option.name}`" not in PAGE] == []
