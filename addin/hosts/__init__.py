"""What Excel and Calc share: the buttons and their jobs, serving formulas, and doctor's checks."""

from addin.hosts.buttons import BUTTONS, find_button
from addin.hosts.checks import (
    REINSTALL,
    REINSTALL_PACKAGE,
    Check,
    interpreter_check,
    round_trip,
)
from addin.hosts.environment import ISOLATED, own_folder
