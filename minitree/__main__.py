"""The entry point of `python -m minitree`."""

import sys

from minitree.cli import script

if __name__ == "__main__":
    sys.exit(script())
