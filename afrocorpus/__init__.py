"""Take an African language from web pages and Bibles to a trained, evaluated model.

Each command is a function of the same name here, such as `afrocorpus.align`.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    commands = import_module("afrocorpus.commands")
    if name.replace("_", "-") in commands.COMMANDS:
        return commands.load(name.replace("_", "-"))
    raise AttributeError(f"module 'afrocorpus' has no attribute {name!r}")
