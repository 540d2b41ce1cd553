"""How people reach the engine: worksheet functions, Excel, Calc and the command line."""

from addin.calling.dispatch import call
from pyengine.table import CellError
