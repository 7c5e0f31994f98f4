"""What a recipe takes from the network, and the copies of Hub models that travel in its folder."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from afrocorpus import progress
from afrocorpus.corpus.places import is_remote, located
from afrocorpus.corpus.staging import staged
from afrocorpus.errors import AfrocorpusError, InputError
from afrocorpus.recipe.plan import Step

FOLDER_NAME = "recipe-hub"
_COUNT_TOKENS = ("tokenizer", "mix")
_TOKENIZER = "tokenizer.json"
# No pickle and no code: neither is ever opened.
_MODEL_FILES = ["*.json", "*.safetensors", "*.model", "*.txt", "*.jinja", "README.md"]
_OTHER_RUNTIMES = ["onnx/*", "openvino/*", "coreml/*"]


def needs(step: Step, folder: Path, own_sites: Collection[str]) -> list[str]:
    found = [name for name in step.hub_models if not _copy(step, name, folder).is_dir()]
    found += [given for _, given in step.items() if is_remote(located(Path(given)))]
    if crawls(step):
        found += [source for source in step.options["sources"] if source not in own_sites]
    if step.options.get("refresh"):
        found.append("eBible's catalogue")
    return found


def crawls(step: Step) -> bool:
    return step.command.name == "crawl" and not step.options.get("offline")


def to_fetch(steps: Sequence[Step]) -> list[Step]:
    """The crawls, and the steps whose outputs they read."""
    chosen: list[Step] = []
    for step in reversed(steps):
        if crawls(step) or any(later.reads(step) for later in chosen):
            chosen.insert(0, step)
    return chosen


def with_copies(step: Step, folder: Path) -> dict[str, Any]:
    """The step's options, with each model that was fetched in the place of its name."""
    copies = {name: _copy(step, name, folder) for name in step.hub_models}
    paths = {name: str(path) for name, path in copies.items() if path.is_dir()}
    options = dict(step.options)
    for key in {parameter.key for parameter, _ in step.items() if parameter.names_model}:
        value = options[key]
        many = isinstance(value, tuple)
        options[key] = [paths.get(v, v) for v in value] if many else paths.get(value, value)
    return options


def fetched_model(step: Step, name: str, folder: Path) -> dict[str, Any]:
    """Copy a model into the run's folder, unless it is there, and give its row."""
    target = _copy(step, name, folder)
    if not target.is_dir():
        progress.notice(f"Fetching {name}")
        with staged(target) as staging:
            # In `state`, so that the files that arrived outlive a broken link.
            _download(name, staging.state, weights=step.command.name not in _COUNT_TOKENS)
            staging.state.rename(staging.folder)
            staging.commit()
    size = sum(file.stat().st_size for file in target.rglob("*") if file.is_file())
    return {"model": name, "MB": size / 1e6, "folder": str(target)}


def _copy(step: Step, name: str, folder: Path) -> Path:
    part = "tokenizers" if step.command.name in _COUNT_TOKENS else "models"
    return folder / FOLDER_NAME / part / name


def _download(name: str, folder: Path, weights: bool) -> None:
    from huggingface_hub import hf_hub_download, list_repo_files
    from huggingface_hub.utils import filter_repo_objects

    wanted, needed = (_MODEL_FILES, ".safetensors") if weights else ([_TOKENIZER], _TOKENIZER)
    with _hub_errors(name):
        listed = list_repo_files(name)
    files = list(
        filter_repo_objects(listed, allow_patterns=wanted, ignore_patterns=_OTHER_RUNTIMES)
    )
    if not any(file.endswith(needed) for file in files):
        raise InputError(f"{name} has no {needed} file on the Hub. Choose another model.")
    with _hub_errors(name):
        for file in files:
            hf_hub_download(name, file, local_dir=folder)


@contextmanager
def _hub_errors(name: str) -> Iterator[None]:
    from huggingface_hub.errors import RepositoryNotFoundError

    try:
        yield
    except RepositoryNotFoundError:
        raise InputError(
            f"The Hub has no model {name} that you may read. Check the name. "
            "If it is gated, accept its terms on the Hub and set HF_TOKEN."
        ) from None
    # The client's HTTP library, and so its errors, differ between its versions.
    except Exception as error:
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise AfrocorpusError(f"{name} did not come from the Hub ({cause}). Try again.") from None
