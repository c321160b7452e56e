"""The robsim command."""

import os
import signal
import sys

from robsim._native import command_line


def main() -> int:
    # Python's own handler would wait for the command to return.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return command_line(sys.argv, os.path.join(os.path.dirname(__file__), "fmu-library"))


if __name__ == "__main__":
    sys.exit(main())
