"""The trine command, which replaces this process with the program inside the package."""

import os
import signal
import sys
from pathlib import Path

from trine.lib import _core


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the program would inherit that
    os.execv(Path(_core.__file__).parents[1] / "bin" / "trine", ["trine", *sys.argv[1:]])
