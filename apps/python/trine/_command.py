"""The trine command, which replaces this process with the program inside the package."""

import os
import sys
from pathlib import Path

from trine.lib import _core


def main() -> None:
    os.execv(Path(_core.__file__).parents[1] / "bin" / "trine", ["trine", *sys.argv[1:]])
