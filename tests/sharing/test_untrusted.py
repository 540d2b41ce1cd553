"""Model files that were damaged, or edited and sealed again."""

import io
import json
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pyengine
from pyengine import InputError
from pyengine.storage import archive
from tests.sharing.books import every_part
from tests.sharing.fixtures import FOLDER, recorded

NAMES = sorted(path.stem for path in FOLDER.glob("*.costgrove"))


def saved(name="forest-2"):
    return (FOLDER / f"{name}.costgrove").read_bytes()


def packed(parts, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(data := io.BytesIO(), "w", compression) as file:
        for name, part in parts.items():
            file.writestr(name, part)
        file.comment = bytes(64)
    return archive.sealed(data.getvalue())


def npy(array, **options):
    np.save(data := io.BytesIO(), array, **options)
    return data.getvalue()


def header_alone(shape):
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(data := io.BytesIO(), header)
    return data.getvalue()


def edited(place, change):
    """`change` gets the array or value at a dotted place in the forest, as format 2 names it."""
    parts = every_part(io.BytesIO(saved()))
    holder = document = json.loads(parts["model.json"])
    *path, last = f"estimator.frozen.{place}".split(".")
    for step in path:
        holder = holder[step]
    if holder[last] in parts:
        new = change(np.load(io.BytesIO(parts[holder[last]])))
        parts[holder[last]] = new if isinstance(new, bytes) else npy(new)
    else:
        holder[last] = change(holder[last])
    return packed(parts | {"model.json": json.dumps(document)})


def test_repacking_alone_does_no_harm():
    assert archive.from_bytes(edited("spread", np.copy), "It").method == "forest"


@given(st.data())
def test_any_changed_byte_is_refused(data):
    content = bytearray(saved())
    content[data.draw(st.integers(0, len(content) - 1))] ^= data.draw(st.integers(1, 255))
    with pytest.raises(InputError):
        archive.from_bytes(bytes(content), "It")


@pytest.mark.parametrize(
    ("place", "change"),
    [
        ("trees.children", np.zeros_like),  # a walk that never ends
        ("trees.depth", lambda _: 10**12),
        ("trees.roots", lambda roots: np.resize(roots, 4000)),
        ("trees.term", lambda term: term + 99),
        ("correction", lambda each: each[:-1]),
        ("spread", lambda each: each[:, None]),
        ("spread", lambda each: npy(each.astype(object), allow_pickle=True)),
        ("spread", lambda _: header_alone((10**12,))),
        ("trend.surface.likeness.anchors.matrix", lambda _: header_alone((10**12, 0))),
        ("trend.surface.line.offsets", lambda each: each[:-1]),
    ],
)
def test_an_unsound_model_is_refused_despite_its_checksum(place, change):
    with pytest.raises(InputError, match="damaged"):
        archive.from_bytes(edited(place, change), "It")


def test_a_model_that_gives_other_numbers_than_when_saved_is_refused():
    with pytest.raises(InputError, match="no longer gives the numbers"):
        archive.from_bytes(edited("correction", lambda each: each + 1e-6), "It")


def test_size_is_bounded_before_anything_is_unpacked(monkeypatch, tmp_path):
    parts = every_part(io.BytesIO(saved()))
    with pytest.raises(InputError, match="damaged"):
        archive.from_bytes(packed(parts, zipfile.ZIP_BZIP2), "It")
    with pytest.raises(InputError, match="damaged"):
        archive.from_bytes(packed({"model.json": "[" * 100_000}), "It")
    monkeypatch.setattr(archive, "MOST_BYTES", 100_000)
    with pytest.raises(InputError, match="larger than a saved model may be"):
        archive.from_bytes(packed(parts | {"padding": bytes(100_000)}), "It")
    (tmp_path / "large").write_bytes(bytes(100_001))
    with pytest.raises(InputError, match="larger than a saved model may be"):
        pyengine.load(tmp_path / "large")


CHANGES = [
    lambda each: each[:-1],
    lambda each: each[:0],
    lambda each: each[::-1],
    lambda each: each.ravel()[:1],
    lambda each: np.concatenate([each, each]),
    lambda each: each[..., None],
    lambda each: each.astype(float),
    lambda each: each * -7,
    lambda each: each + 1,
]


@settings(max_examples=300)
@given(st.sampled_from(NAMES), st.integers(0, 99), st.sampled_from(CHANGES))
def test_a_resealed_model_is_refused_or_estimates_without_fault(name, member, change):
    parts = every_part(io.BytesIO(saved(name)))
    chosen = f"{member % (len(parts) - 1)}.npy"
    parts[chosen] = npy(change(np.load(io.BytesIO(parts[chosen]))))
    try:
        model = archive.from_bytes(packed(parts), "It")
    except InputError:
        return
    projects = recorded(name)["projects"]
    assert model.predict(projects).estimate.shape == (len(projects) - 1,)
