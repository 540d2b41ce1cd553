"""A network's weights, with all that is needed to work out its estimate by hand."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pyengine.methods.equation import notation, term_name
from pyengine.methods.layers import MORLET_FREQUENCY, POLYNOMIALS, SQUASH
from pyengine.methods.network import InputLayer, Network
from pyengine.methods.terms import PLAIN
from pyengine.model import Model
from pyengine.rows import Driver
from pyengine.scale import WorkingScale
from pyengine.workings.blocks import Block, NewProjects

_NET = "where net is its bias plus its weights times the inputs"
_NODES = {
    "radial basis": "exp(-exp(its bias) × the squared distance from the inputs to its weights)",
    "gaussian": f"exp(-net²), {_NET}",
    "morlet": f"cos({MORLET_FREQUENCY} × net) × exp(-net² / 2), {_NET}",
}


def weights(
    network: Network, drivers: Sequence[Driver], model: Model, projects: NewProjects
) -> list[Block]:
    inputs = _inputs(network.inputs, drivers)
    names = [name for name, *_ in inputs]
    about = (
        "Each input is (value - centre) / deviation. An unknown value is first filled in."
        + notation(names, drivers)
    )
    if (kind := network.architecture) in POLYNOMIALS:
        about += f" Each input enters as {kind} polynomials of tanh(input / {SQUASH:g})."
        names = [f"{name}, degree {degree}" for degree in (1, 2, 3) for name in names]
    outputs = {model.schema.target: model.estimator.scale}
    if network.duration_scale:
        outputs[str(model.options["duration"])] = network.duration_scale
    return [
        Block("Inputs", about, [["Value", "Centre", "Deviation"], *inputs]),
        *_layers(network, names, outputs),
        *_durations(network, outputs, projects),
    ]


def _layers(network: Network, features: list[str], outputs: dict[str, WorkingScale]) -> list[Block]:
    found, blocks = network.weights, []
    nodes = [f"Node {number + 1}" for number in range(len(found.hidden))]
    if nodes:
        rows = _labelled(["Bias", *features], np.vstack([found.hidden_bias, found.hidden.T]))
        node = _NODES.get(network.architecture, f"1 / (1 + exp(-net)), {_NET}")
        blocks.append(Block("Hidden nodes", f"Each node is {node}.", [["Weight", *nodes], *rows]))
    sources = ["Bias", *nodes, *features[: found.direct.shape[1]]]
    rows = _labelled(sources, np.vstack([found.output_bias, found.output.T, found.direct.T]))
    endings = map(_ending, outputs, outputs.values(), network.output_mean, network.output_deviation)
    about = "An output is its bias plus its weights times the nodes and inputs listed."
    return [*blocks, Block("Outputs", " ".join([about, *endings]), [["Weight", *outputs], *rows])]


def _durations(
    network: Network, outputs: dict[str, WorkingScale], projects: NewProjects
) -> list[Block]:
    names, values = projects.usable()
    if not (network.duration_scale and names):
        return []
    working = zip(outputs.values(), network.outputs(values).T, strict=True)
    rows = _labelled(names, np.column_stack([scale.inverse(each) for scale, each in working]))
    about, header = "Both outputs, from the same hidden nodes.", ["Project", *outputs]
    return [Block("Estimates", about, [header, *rows], ("text", "amount", "figure"))]


def _labelled(names: list[str], numbers: np.ndarray) -> list[list[Any]]:
    return [[name, *row] for name, row in zip(names, numbers.tolist(), strict=True)]


def _ending(name: str, scale: WorkingScale, mean: float, deviation: float) -> str:
    bend = "exp" if scale.form == "log" else "sinh"
    return f"{name} = {scale.unit:.6g} × {bend}({mean:.6g} + {deviation:.6g} × output)."


def _inputs(layer: InputLayer, drivers: Sequence[Driver]) -> list[tuple[str, float, float]]:
    if model := layer.cocomo:
        names = [f"{model.exponent:.4g} × ln(KSLOC)"] + [
            f"ln({f.name} multiplier)"
            if f.acts_on == "effort"
            else f"{f.name} exponent × ln(KSLOC)"
            for f in model.factors
        ]
        return [(name, mean, 1.0) for name, mean in zip(names, layer.mean, strict=True)]
    assert layer.terms
    terms, axes, inputs = layer.terms, layer.terms.axes, []
    for term, mean in zip(layer.chosen, layer.mean, strict=True):
        driver = drivers[terms.driver[term]]
        if term >= len(axes.drivers):
            state = terms.indicator_state[term - len(axes.drivers)]
            inputs.append((term_name(driver, state), mean, 1.0))
            continue
        name, shift = term_name(driver, PLAIN), axes.shift[term]
        if axes.logged[term]:
            name = f"ln({name} + {shift:.6g})" if shift else f"ln({name})"
        inputs.append((name, axes.mean[term] + mean * axes.deviation[term], axes.deviation[term]))
    return inputs
