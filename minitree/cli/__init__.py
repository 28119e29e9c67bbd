"""The command-line interface. `script` is the entry point of the installed program."""

from minitree.cli.dispatch import main as main
from minitree.cli.dispatch import script as script
