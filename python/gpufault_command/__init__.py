"""Starts the wheel's command. It stands apart because importing gpufault loads the injector."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    command = Path(__file__).parent.parent / "gpufault/prefix/bin/gpufault"
    # Python ignores these, and the programs under test would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(command, [str(command), *sys.argv[1:]])
