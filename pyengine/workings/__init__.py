"""What is inside a fitted method, as tables that cells and the report both show."""

from pyengine.evidence.conditions import Wording
from pyengine.inside import inside
from pyengine.methods.cocomo import Cocomo
from pyengine.methods.equation import Equation
from pyengine.methods.neighbours import Neighbours
from pyengine.methods.network import Network
from pyengine.methods.regression_tree import RegressionTree
from pyengine.methods.support_vector import SupportVectors
from pyengine.model import Model
from pyengine.workings import cers, networks, others
from pyengine.workings.blocks import Block, NewProjects


def workings(model: Model, projects: NewProjects, confidence: float) -> list[Block]:
    """Empty for the forests, whose trees are evidence of their own."""
    own = inside(model)
    projects = projects.narrowed(own.kept)
    match own.frozen:
        case Equation():
            cer, held_out = cers.cer_of(model), model.held_out().estimate
            return cers.workings(cer, model.schema.target, held_out, projects, confidence)
        case Network() as network:
            return networks.weights(network, own.drivers, model, projects)
        case Cocomo() as cocomo:
            return others.calibration(cocomo, own.drivers, model.schema.target)
        case Neighbours() as neighbours:
            return others.named(neighbours, model.history, projects)
        case RegressionTree() as tree:
            return others.rules(tree, Wording(model, tree.terms, own.kept), projects)
        case SupportVectors() as vectors:
            return others.settings(vectors, model.rows_used)
    return []
