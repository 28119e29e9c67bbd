"""Draws the pictures of pictures.md: python docs/pictures.py"""

import subprocess
import sys

from pages import DOCS

PICTURES = {
    "regression.svg": "iris --target petal_width --regression --max-leaves 4 --numbers",
    "regions.svg": "iris --criterion cart --plot regions",
    "steps.svg": "iris --target 4 --regression --ignore species --max-leaves 4 --plot regions",
    "size.svg": "iris --criterion cart --ignore petal_length,petal_width --plot size",
}

if __name__ == "__main__":
    for file_name, arguments in PICTURES.items():
        command = [
            sys.executable,
            "-m",
            "minitree",
            *arguments.split(),
            "--output",
            f"docs/img/{file_name}",
        ]
        subprocess.run(command, cwd=DOCS.parent, check=True)
