"""The command line: a thin module per command, and in `shared` what they have in common."""

import io
import sys

from gefx.cli.application import app

__all__ = ["app", "main"]


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a label must not crash an ASCII terminal
    app(prog_name="gefx")
