"""A small network as formulas."""

from operator import mul

from pyengine.core import Floats
from pyengine.methods.network import (
    ELMAN,
    ELMAN_PASSES,
    MORLET_FREQUENCY,
    NEURO_FUZZY,
    POLYNOMIALS,
    RADIAL,
    SQUASH,
    Network,
    rule_slopes,
)
from workbook_templates.sharing.published import expressions as xl
from workbook_templates.sharing.published.expressions import Expression, literal, total
from workbook_templates.sharing.published.methods.cocomo import cocomo_terms
from workbook_templates.sharing.published.steps import FormulaBuilder, NoFormulas, StepRange
from workbook_templates.sharing.published.terms import Inputs, term_formulas
from workbook_templates.sharing.published.working_sheet import WorkingSheet


def network(work: FormulaBuilder, model: Network, inputs: Inputs) -> Expression:
    """Return the forecast's centre, on the working scale."""
    weights, features = model.weights, _features(work, model, inputs)
    nodes, count = _nodes(work, model, features), len(features.each)
    [output] = work.sums("Output", {"Weight": weights.output[0]}, nodes)
    output = weights.output_bias[0] + output
    if weights.direct.size:
        title = "Inputs straight to the output"
        output += work.sums(title, {"Weight": weights.direct[0, :count]}, features)[0]
    if model.architecture == NEURO_FUZZY:
        slopes = dict(zip(nodes.labels, rule_slopes(weights)[0], strict=True))
        output += total(map(mul, nodes, work.sums("Each rule's own slopes", slopes, features)))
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
    count, biases = len(features.each), model.weights.hidden_bias
    hidden, feedback = model.weights.hidden[:, :count], model.weights.hidden[:, count:]
    if len(model.context):
        biases = biases + feedback @ model.context
    names = [f"Node {number + 1}" for number in range(len(hidden))]
    if not names:
        return work.steps([])
    if model.architecture in RADIAL:
        nets = [
            xl.EXP(bias) * total((one - at) ** 2 for one, at in zip(features, centre, strict=True))
            for bias, centre in zip(biases, hidden, strict=True)
        ]
    else:
        sums = work.sums("Hidden weights", dict(zip(names, hidden, strict=True)), features)
        nets = [bias + each for bias, each in zip(biases, sums, strict=True)]
    work.section("Net input of each node")
    named = work.named(names, nets)
    activated = [_activate(model.architecture, net) for net in named]
    if model.architecture == NEURO_FUZZY:
        least = work.step("Least net input", xl.MIN(*named))
        work.section("Strength of each rule")
        strengths = work.named(names, [xl.EXP(least - net) for net in named])
        activated = [strength / total(strengths) for strength in strengths]
    if model.architecture == ELMAN and not len(model.context):
        activated = _settle(work, named, activated, feedback)
    work.section(f"Output of each node: {model.architecture}")
    return work.named(names, activated)


def _settle(
    work: FormulaBuilder, nets: StepRange, nodes: list[Expression], feedback: Floats
) -> list[Expression]:
    """Feed an Elman network's nodes back to it."""
    if not isinstance(work, WorkingSheet):
        raise NoFormulas("an Elman network feeds its nodes back, which takes a sheet of steps")
    for number in range(1, ELMAN_PASSES + 1):
        work.section(f"Context, pass {number}")
        context = work.named(nets.labels, [node - 0.5 for node in nodes])
        nodes = [
            _activate(ELMAN, net + total(map(mul, row, context)))
            for net, row in zip(nets, feedback, strict=True)
        ]
    return nodes


def _activate(architecture: str, net: Expression) -> Expression:
    if architecture == "radial basis":
        return xl.EXP(-net)
    if architecture == "gaussian":
        return xl.EXP(-(net**2))
    if architecture == "morlet":
        return xl.COS(MORLET_FREQUENCY * net) * xl.EXP(-(net**2) / 2)
    return 0.5 + 0.5 * xl.TANH(net / 2)
