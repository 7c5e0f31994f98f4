"""The command line: parse, call, print."""

from afrocorpus.cli.app import main

__all__ = ["main"]
