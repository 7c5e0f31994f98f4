"""Print docs/commands.md, from the commands' own declarations. `make docs` runs this."""

import sys

from afrocorpus.commands import COMMANDS, load
from afrocorpus.commands.declaration import Command
from afrocorpus.commands.parameters import Parameter

OPENING = """\
# Commands

<!-- `make docs` writes this page from the commands' declarations. -->

Each command is also a [Python function](corpora.md#from-python) and a [recipe step](recipes.md), \
where `--max-pages` is `max_pages`. All take `--json` and `--quiet`. \
`...` marks what may be given several times.

`afrocorpus --install-completion` sets up completion for bash, zsh, fish or PowerShell, and \
`--show-completion` only prints the script."""


def reference() -> str:
    commands = list(map(load, COMMANDS))
    shared = {p.name: p for command in commands for p in command.shared}
    index = [f"| [`{name}`](#{name}) | {purpose} |" for name, purpose in COMMANDS.items()]
    parts = [OPENING, "\n".join(["| Command | Does |", "|---|---|", *index])]
    parts += [*map(_section, commands), "## Shared options", _table(list(shared.values()))]
    return "\n\n".join(parts) + "\n"


def _section(command: Command) -> str:
    about, _, examples = command.help.partition("\nExample")
    example = examples.partition(":")[2].strip()
    needed = [p for p in command.own if p.positional or p.is_required]
    usage = " ".join(_spelled(p) if p.is_required else f"[{_spelled(p)}]" for p in needed)
    shared = ", ".join(f"`{parameter.flag}`" for parameter in command.shared)
    parts = [
        f"## {command.name}",
        "`" + f"afrocorpus {command.name} {usage}".strip() + "`",
        _plain(about.strip()),
        "```sh\n" + "\n".join(map(str.strip, example.splitlines())) + "\n```",
        command.own and _table(command.own),
        shared and f"[Shared options](#shared-options): {shared}",
    ]
    return "\n\n".join(filter(None, parts))


def _table(parameters: list[Parameter]) -> str:
    rows = [
        (f"`{_spelled(p)}`", _plain(p.help.text), f"`{p.default}`" * p.has_default)
        for p in parameters
    ]
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in rows]
    return "\n".join(["| Option | Meaning | Default |", "|---|---|---|", *lines])


def _spelled(parameter: Parameter) -> str:
    flag = "-o" if parameter.name == "output" else parameter.flag
    if parameter.type is bool:
        return f"{flag}, --no-{flag[2:]}" if parameter.default else flag
    return flag + f" {parameter.placeholder}" * (not parameter.positional) + "..." * parameter.many


def _plain(text: str) -> str:
    """Markdown would hide a token such as <mask>."""
    return text.replace("<", "&lt;")


if __name__ == "__main__":
    sys.stdout.buffer.write(reference().encode())
