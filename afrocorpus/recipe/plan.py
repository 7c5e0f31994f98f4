"""From a recipe file to its steps, all checked before any of them runs."""

import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from afrocorpus.commands import COMMANDS, load
from afrocorpus.commands.declaration import Command
from afrocorpus.commands.parameters import Parameter
from afrocorpus.errors import InputError, suggestion
from afrocorpus.formats.files import InputFile
from afrocorpus.mixing.repeats import without_repeats

_REFERENCE = re.compile(r"\$\{([\w.-]+)\}")
_HUB_NAME = re.compile(r"(?:(\w[\w.-]*)/)?\w[\w.-]*", re.ASCII)
_WORD = r"[\w-]+"
_STEP_START = re.compile(r"\s*(\[\[\s*step\s*\]\]|\{.*\bcommand\s*=)")
_OWN_KEYS = ("name", "command", "show", "when", "unless", "for_each")
_SECTIONS = ("description", "settings", "step")


@dataclass(frozen=True)
class Step:
    name: str
    command: Command
    options: dict[str, Any]
    show: int = 0  # how many of its records to print
    hub_models: tuple[str, ...] = ()

    @property
    def output(self) -> Path | None:
        return self.options.get("output")

    def items(self) -> Iterator[tuple[Parameter, str]]:
        """Each value that may name a file, a folder or a model."""
        for parameter in self.command.parameters:
            if parameter.may_be_path and (value := self.options.get(parameter.key)):
                many = value if isinstance(value, tuple) else [value]
                yield from ((parameter, str(one)) for one in many)

    def writes(self, given: str) -> bool:
        """Whether a path is this step's output, or lies in it, or is one of its files."""
        stem = self.output and re.escape(str(self.output.with_suffix("")))
        return bool(stem and re.match(rf"{stem}(?![\w-])", without_repeats(given)[0]))

    def reads(self, other: "Step") -> bool:
        return any(other.writes(given) for p, given in self.items() if p.key != "output")


@dataclass(frozen=True)
class Recipe:
    path: Path
    text: str
    content: dict[str, Any]

    @property
    def name(self) -> str:
        is_folder = self.path.name == "recipe.toml"
        return self.path.resolve().parent.name if is_folder else self.path.stem

    def error(self, problem: str, step: int | None = None, key: str | None = None) -> InputError:
        """An error at a key's line, or else at its step's."""
        lines = self.text.split("\n")
        starts = [n for n, line in enumerate(lines) if _STEP_START.match(line)]
        start, *later = [0, len(lines)] if step is None else [*starts[step:], len(lines)]
        named = re.compile(rf"[\s\[\"']*{re.escape(key or '=')}[\s\"']*[=\]]")
        line = next(
            (n for n in range(start, later[0] if later else 0) if named.match(lines[n])), start
        )
        return InputError(f"{self.path}, line {min(line + 1, len(lines))}: {problem}")


def bundled() -> dict[str, Path]:
    """The recipes that ship: inside the package in a wheel, beside it in a checkout."""
    here = Path(__file__).parent
    folder = here / "bundled" if (here / "bundled").is_dir() else here.parents[1] / "recipes"
    return {path.parent.name: path for path in sorted(folder.glob("*/recipe.toml"))}


def opened(name: str) -> Recipe:
    path = Path(name).expanduser()
    if (path / "recipe.toml").is_file():
        path /= "recipe.toml"
    elif not path.is_file():
        if name not in bundled():
            raise InputError(
                f"{name} is no file and no bundled recipe. {suggestion(name, bundled())}"
            )
        path = bundled()[name]
    return read(path)


def read(path: Path) -> Recipe:
    text = InputFile.at(path).read_text()
    try:
        recipe = Recipe(path, text, tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        hint = r" Write a Windows path in single quotes: 'C:\data'." if "\\" in text else ""
        raise InputError(f"{path} is not valid TOML: {error}.{hint}") from None
    for key in recipe.content:
        if key not in _SECTIONS:
            raise recipe.error(f"a recipe has no {key}. {suggestion(key, _SECTIONS)}", key=key)
    steps = recipe.content.get("step")
    if not (steps and isinstance(steps, list) and all(isinstance(step, dict) for step in steps)):
        raise recipe.error("a recipe needs at least one [[step]].")
    if not isinstance(recipe.content.setdefault("settings", {}), dict):
        raise recipe.error("settings must be a table: [settings].", key="settings")
    return recipe


def planned(
    recipe: Recipe, folder: Path, changes: Mapping[str, str], given: Mapping[str, Any]
) -> list[Step]:
    """`changes` are from --set; `given` are values that the runner provides."""
    entries = recipe.content["step"]
    names = [str(entry.get("name", entry.get("command"))) for entry in entries]
    values = recipe.content["settings"] | dict(given)
    for key, value in changes.items():
        if key in values:
            values[key] = _typed(value)
        elif key.partition(".")[0] not in names or "." not in key:
            choices = [*recipe.content["settings"], *(f"{name}.OPTION" for name in names)]
            raise InputError(f"This recipe has no setting {key}. {suggestion(key, choices)}")
    steps: list[Step] = []
    for number, (name, entry) in enumerate(zip(names, entries, strict=True)):
        if name in values or name in names[:number] or not re.fullmatch(_WORD, name):
            raise recipe.error(
                f"give this step a one-word name of its own, not {name}.", number, "name"
            )
        for key, value in changes.items():
            if key.startswith(f"{name}."):
                entry = entry | {key.partition(".")[2]: _typed(value)}
        command = _command(recipe, number, entry)
        runs, first = _runs(recipe, number, name, entry, values), len(steps)
        alike = [
            earlier
            for earlier, other in zip(names[:number], entries, strict=False)
            if "for_each" in entry and other.get("for_each") == entry["for_each"]
        ]
        for place, (own_name, item) in enumerate(runs.items()):
            item |= {earlier: values[earlier][place] for earlier in alike if values[earlier]}
            if own_name != name and own_name in (*names, *(step.name for step in steps)):
                raise recipe.error(f"two steps would be called {own_name}.", number, "for_each")
            step = Step(own_name, command, {}, int(entry.get("show", 0)))
            steps.append(_completed(step, recipe, number, entry, values | item, folder, steps))
        outputs = [step.output for step in steps[first:]]
        values[name] = outputs[0] if name in runs else outputs
    return steps


def _runs(
    recipe: Recipe, number: int, name: str, entry: dict[str, Any], values: dict[str, Any]
) -> dict[str, dict[str, Any]]:
    """The steps that one entry stands for, by name, each with its values of `${each}`."""
    settings = {key: str(entry[key]) for key in ("when", "unless", "for_each") if key in entry}
    for key, setting in settings.items():
        if setting not in values:
            raise recipe.error(f"{key} names a setting. {suggestion(setting, values)}", number, key)
    given = {key: values[setting] for key, setting in settings.items()}
    if not given.get("when", True) or given.get("unless"):
        return {}
    if "for_each" not in given:
        return {name: {}}
    items, runs = given["for_each"], {}
    for place, item in enumerate(items if isinstance(items, list) else [items], 1):
        fields = item if isinstance(item, dict) else {}
        own = str(fields.get("name", item))
        own = f"{name}-{own if re.fullmatch(_WORD, own) else place}"
        if own in runs:
            raise recipe.error(f"two steps would be called {own}.", number, "for_each")
        runs[own] = {"each": item} | {f"each.{key}": value for key, value in fields.items()}
    return runs


def _typed(text: str) -> Any:
    """A --set value: a list or a truth value as TOML spells it, a path from here, or text."""
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if text.startswith("["):
        try:
            items = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            items = [item.strip() for item in text.strip("[]").split(",") if item.strip()]
        return list(map(_typed_item, items))
    return _FromHere(text)


def _typed_item(item: Any) -> Any:
    if isinstance(item, dict):
        return {key: _typed_item(value) for key, value in item.items()}
    return _typed(item) if isinstance(item, str) else item


class _FromHere(str):
    """Text from the command line. As a path, it starts from the current folder."""


def _command(recipe: Recipe, number: int, entry: dict[str, Any]) -> Command:
    """The keys of a step are checked even if `when` or `unless` leaves it out of this run."""
    runnable = [command for command in COMMANDS if command != "run"]
    wanted = str(entry.get("command", "")).replace("_", "-")
    if wanted not in runnable:
        problem = f"there is no command {wanted}." if wanted else "this step names no command."
        raise recipe.error(f"{problem} {suggestion(wanted, runnable)}", number, "command")
    command = load(wanted)
    if not str(entry.get("show", 0)).isdecimal():
        raise recipe.error("show is a number of records.", number, "show")
    for key in entry:
        try:
            if key not in _OWN_KEYS:
                command.parameter(key, also=_OWN_KEYS)
        except InputError as error:
            raise recipe.error(str(error), number, key) from None
    return command


def _completed(
    step: Step,
    recipe: Recipe,
    number: int,
    entry: dict[str, Any],
    values: dict[str, Any],
    folder: Path,
    earlier: list[Step],
) -> Step:
    command = step.command
    parameters = {parameter.key: parameter for parameter in command.parameters}
    options: dict[str, Any] = {}
    for key, value in entry.items():
        if key in _OWN_KEYS:
            continue
        try:
            parameter = command.parameter(key)
            value = _filled(value, values)
            base = folder if parameter.key == "output" else recipe.path.parent
            options[parameter.key] = parameter.checked(_located(value, parameter, base))
        except InputError as error:
            raise recipe.error(str(error), number, key) from None
    first = command.own[0]
    outputs = [step.output for step in earlier if step.output]
    if first.key not in options and first.positional and outputs:
        options[first.key] = first.checked(outputs[-1])
    if "output" in parameters and parameters["output"].is_required:
        options.setdefault("output", folder / step.name)
    try:
        command.checked(options)
    except InputError as error:
        raise recipe.error(str(error), number) from None
    if options.get("output") in outputs:
        raise recipe.error("an earlier step has this output already.", number, "output")
    step = replace(step, options=options)
    models = [given for parameter, given in step.items() if parameter.names_model]
    outside = [name for name in models if not any(other.writes(name) for other in earlier)]
    return replace(step, hub_models=tuple(filter(_is_hub_name, outside)))


def _is_hub_name(name: str) -> bool:
    """What starts with a folder that is here is a path, and must not go to the network."""
    found = _HUB_NAME.fullmatch(name)
    return bool(found and not os.path.exists(found[1] or name))  # noqa: PTH110


def _filled(value: Any, values: dict[str, Any]) -> Any:
    """`${name}` is a setting, or an earlier step's output. A setting may name others."""
    if isinstance(value, Path):
        return _FromHere(value)
    if isinstance(value, list):
        items = [_filled(item, values) for item in value]
        return [one for item in items for one in (item if isinstance(item, list) else [item])]
    if isinstance(value, dict):
        return {key: _filled(item, values) for key, item in value.items()}
    if not isinstance(value, str):
        return value
    names = _REFERENCE.findall(value)
    for name in names:
        if values.get(name) is None:
            raise InputError(
                f"no setting or earlier step is called {name}. {suggestion(name, values)}"
            )
        if values[name] == "":
            raise InputError(f"the setting {name} has no value. Give it one: --set {name}=...")
    found = {name: _filled(values[name], values | {name: None}) for name in names}
    if whole := _REFERENCE.fullmatch(value):
        return found[whole[1]]
    text = _REFERENCE.sub(lambda match: str(found[match[1]]), value)
    from_here = value.startswith("${") and names and isinstance(found[names[0]], _FromHere)
    return _FromHere(text) if from_here else type(value)(text)


def _located(value: Any, parameter: Parameter, base: Path) -> Any:
    """A path in a recipe starts from the recipe's folder, or for an output from the run's."""
    if isinstance(value, list):
        return [_located(item, parameter, base) for item in value]
    if not isinstance(value, str) or isinstance(value, _FromHere) or "://" in value:
        return value
    path = base / Path(value).expanduser()
    # A model or a source to crawl may be a name as well as a path.
    is_path = parameter.type in (Any, Path) or (parameter.may_be_path and _exists(path))
    return str(path) if is_path else value


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:
        return False
