"""Builds the parser from the commands' declarations, and turns errors into exit codes."""

import errno
import inspect
import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from afrocorpus import __version__, progress
from afrocorpus.cli import process
from afrocorpus.commands import COMMANDS, load
from afrocorpus.errors import AfrocorpusError

if TYPE_CHECKING:
    from afrocorpus.commands.declaration import Command
    from afrocorpus.commands.parameters import Parameter

_JSON = Annotated[bool, typer.Option("--json", help="Print the summary as JSON.")]
_QUIET = Annotated[bool, typer.Option("--quiet", "-q", help="Print no progress or summary.")]
_INTERRUPTED = 130
_NO_ROOM: dict[int | None, str] = {
    errno.ENOSPC: "The disk is full. Free some space and run the command again.",
    errno.EDQUOT: "Your disk quota is used up. Free some space and run the command again.",
    errno.EFBIG: "A file grew too large for this disk, or for ulimit -f. Write to another disk.",
}


def main() -> None:
    try:
        process.start(sys.argv[1:])
        exit_code = run(sys.argv[1:])
    except KeyboardInterrupt:
        exit_code = _INTERRUPTED
    process.end(exit_code)


def run(arguments: list[str]) -> int:
    """Run one command line and give its exit code."""
    try:
        chosen = next(iter(arguments or _being_completed()), "")
        _app(chosen)(arguments or ["--help"], prog_name="afrocorpus")
    except SystemExit as stop:
        if stop.code == _INTERRUPTED:
            progress.tell("Stopped. The same command finishes the work.")
        return int(stop.code or 0)
    except AfrocorpusError as error:
        return _fail(str(error), error.exit_code)
    except MemoryError:
        return _fail("Memory ran out. Close other programs, or give less input at a time.", 1)
    except OSError as error:
        if error.errno in _NO_ROOM:
            return _fail(_NO_ROOM[error.errno], 1)
        place = f"{error.filename}: " if error.filename else ""
        return _fail(f"{place}{error.strerror or error}", 2 if error.filename else 1)
    return 0


def _being_completed() -> list[str]:
    """A shell that asks for completions sends the words so far in a variable."""
    line = os.environ.get("COMP_WORDS") or os.environ.get("_TYPER_COMPLETE_ARGS", "")
    return line.split()[1:]


def _fail(message: str, exit_code: int) -> int:
    progress.tell("error: " + message.replace("\n", "\n       "))
    return exit_code


def _app(chosen: str) -> typer.Typer:
    """Only the chosen command is imported; the others are names and a line of help."""
    app = typer.Typer(pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(context_settings={"help_option_names": ["-h", "--help"]})(_options)
    for name, purpose in COMMANDS.items():
        function = _adapted(load(name)) if name == chosen else lambda: None
        app.command(name, short_help=purpose)(function)
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"afrocorpus {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Take an African language from web pages and Bibles to a trained, evaluated model.

    To see the whole path: afrocorpus run demo
    """


def _adapted(command: "Command") -> Callable[..., None]:
    def function(as_json: bool, quiet: bool, **options: Any) -> None:
        from afrocorpus.cli.printing import show

        with progress.shown(not quiet):
            summary = command(**options)
        show(summary, as_json=as_json, quiet=quiet)
        sys.stdout.flush()  # Now, so that a full disk is reported as any error is.

    keyword = inspect.Parameter.KEYWORD_ONLY
    parameters = [_typer_parameter(parameter) for parameter in command.parameters]
    parameters.append(inspect.Parameter("as_json", keyword, default=False, annotation=_JSON))
    parameters.append(inspect.Parameter("quiet", keyword, default=False, annotation=_QUIET))
    function.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    function.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    # The marker keeps an example on its own line.
    function.__doc__ = command.help.replace("\nExample", "\n\b\nExample")
    return function


def _typer_parameter(parameter: "Parameter") -> inspect.Parameter:
    """Values arrive as text, and are checked where a Python call's or a recipe's are."""
    required = parameter.is_required
    text = parameter.help.text + f" [default: {parameter.default}]" * parameter.has_default
    kind: Any = list[str] if parameter.many else str
    common: dict[str, Any] = {"help": text, "show_default": False}
    if parameter.choices or parameter.key == "recipe":
        common["autocompletion"] = lambda: _choices(parameter)
    if parameter.positional:
        info = typer.Argument(**common)
    elif parameter.type is bool:
        opposite = f"/--no-{parameter.flag[2:]}" if parameter.default else ""
        kind, info = bool, typer.Option(parameter.flag + opposite, **common)
    else:
        flags = ["--output", "-o"] if parameter.name == "output" else [parameter.flag]
        info = typer.Option(*flags, metavar=parameter.placeholder, **common)
    return inspect.Parameter(
        parameter.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=parameter.default if required else None,
        annotation=Annotated[kind if required else kind | None, info],
    )


def _choices(parameter: "Parameter") -> list[str]:
    from afrocorpus.recipe.file import bundled

    return list(parameter.choices or bundled())
