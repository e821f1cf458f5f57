"""The compiled part of `orni`, and the command. Nothing here is public."""

import signal
import sys

from . import core


def main() -> int:
    """Run the `orni` command on `sys.argv`, and return its exit status."""
    # Python's own handler would wait for the command to end.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return core.command(["orni", *sys.argv[1:]])
