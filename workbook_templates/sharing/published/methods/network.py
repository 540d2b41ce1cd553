"""A small network as formulas."""

from operator import mul

from pyengine.methods.network import MORLET_FREQUENCY, POLYNOMIALS, SQUASH, Network
from workbook_templates.sharing.published import expressions as xl
from workbook_templates.sharing.published.expressions import Expression, literal, total
from workbook_templates.sharing.published.methods.cocomo import cocomo_terms
from workbook_templates.sharing.published.steps import FormulaBuilder, StepRange
from workbook_templates.sharing.published.terms import Inputs, term_formulas


def network(work: FormulaBuilder, model: Network, inputs: Inputs) -> Expression:
    """Return the forecast's centre, on the working scale."""
    weights, features = model.weights, _features(work, model, inputs)
    nodes = _nodes(work, model, features)
    [output] = work.sums("Output", {"Weight": weights.output[0]}, nodes)
    output = weights.output_bias[0] + output
    if weights.direct.size:
        title = "Inputs straight to the output"
        output += work.sums(title, {"Weight": weights.direct[0]}, features)[0]
    return model.output_mean[0] + model.output_deviation[0] * work.step("Output", output)


def _features(work: FormulaBuilder, model: Network, inputs: Inputs) -> StepRange:
    layer = model.inputs
    if layer.cocomo:
        offered = cocomo_terms(work, layer.cocomo, inputs)
    else:
        assert layer.terms
        offered = term_formulas(work, layer.terms, inputs)
    labels = [offered[index][0] for index in layer.chosen]
    values = [
        literal(offered[n][1]) - mean for n, mean in zip(layer.chosen, layer.mean, strict=True)
    ]
    if model.architecture in POLYNOMIALS:
        work.section("The network's inputs, squashed")
        squashed = work.named(labels, [xl.TANH(value / SQUASH) for value in values])
        polynomials = POLYNOMIALS[model.architecture]
        labels = [f"{name}: degree {n + 1}" for n in range(len(polynomials)) for name in labels]
        values = [
            total(map(mul, each, [1, *(u**power for power in range(1, len(each)))]))
            for each in polynomials
            for u in squashed
        ]
    work.section("The network's inputs")
    return work.named(labels, values)


def _nodes(work: FormulaBuilder, model: Network, features: StepRange) -> StepRange:
    hidden, biases = model.weights.hidden, model.weights.hidden_bias
    names = [f"Node {number + 1}" for number in range(len(hidden))]
    if not names:
        return work.steps([])
    if model.architecture == "radial basis":
        nets = [
            xl.EXP(bias) * total((one - at) ** 2 for one, at in zip(features, centre, strict=True))
            for bias, centre in zip(biases, hidden, strict=True)
        ]
    else:
        sums = work.sums("Hidden weights", dict(zip(names, hidden, strict=True)), features)
        nets = [bias + each for bias, each in zip(biases, sums, strict=True)]
    work.section("Net input of each node")
    activated = [_activate(model.architecture, net) for net in work.named(names, nets)]
    work.section(f"Output of each node: {model.architecture}")
    return work.named(names, activated)


def _activate(architecture: str, net: Expression) -> Expression:
    if architecture == "radial basis":
        return xl.EXP(-net)
    if architecture == "gaussian":
        return xl.EXP(-(net**2))
    if architecture == "morlet":
        return xl.COS(MORLET_FREQUENCY * net) * xl.EXP(-(net**2) / 2)
    return 0.5 + 0.5 * xl.TANH(net / 2)
