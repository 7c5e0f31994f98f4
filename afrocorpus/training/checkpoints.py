"""Sharded checkpoints: whole or absent, and readable by any number of processes."""

import json
import pickle
import shutil
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import torch.distributed.checkpoint as dcp
from torch.distributed.checkpoint.metadata import Metadata, TensorProperties

from afrocorpus.corpus.places import write_whole
from afrocorpus.errors import InputError
from afrocorpus.evaluation.checksums import changed_file, write_checksums
from afrocorpus.training.freezing import NEW_ROWS
from afrocorpus.training.history import History
from afrocorpus.training.parallel import Team

FOLDER = "checkpoints"
_HISTORY_FILE = "history.json"


class _Writer(dcp.FileSystemWriter):
    def storage_meta(self) -> None:
        """It would record this machine's path in a folder that users publish."""


class _Reader(dcp.FileSystemReader):
    """A run moves between a laptop and a cluster, whose torch is often older.

    A later torch adds to a tensor's properties, and an earlier one would refuse them all.
    """

    def read_metadata(self, *_: Any, **__: Any) -> Metadata:
        with Path(self.path, ".metadata").open("rb") as file:
            return _Unpickler(file).load()


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        return _KnownProperties if found is TensorProperties else found


class _KnownProperties(TensorProperties):
    def __setstate__(self, state: tuple[Any, ...]) -> None:
        super().__setstate__(state[: len(fields(self))])


def latest(work: Path) -> Path | None:
    return max((work / FOLDER).glob("step-*"), default=None)


def save(work: Path, tensors: dict[str, Any], history: History, team: Team) -> None:
    draft = work / FOLDER / "draft"
    if team.leads:
        shutil.rmtree(draft, ignore_errors=True)
    team.wait()
    try:
        with _plain_failures():
            dcp.save(tensors, storage_writer=_Writer(draft), no_dist=not team.joined)
    except OSError:
        shutil.rmtree(draft, ignore_errors=True)  # It may be what filled the disk.
        raise
    if team.leads:
        write_whole(draft / _HISTORY_FILE, json.dumps(asdict(history)).encode())
        write_checksums(draft, "*")
        final = draft.rename(draft.with_name(f"step-{history.step:09}"))
        for older in set(final.parent.glob("step-*")) - {final}:
            shutil.rmtree(older)
    team.wait()


def read_history(checkpoint: Path) -> History:
    return History(**json.loads((checkpoint / _HISTORY_FILE).read_bytes()))


def load(checkpoint: Path, tensors: dict[str, Any], *, alone: bool) -> None:
    """Fill `tensors` in place."""
    if damaged := changed_file(checkpoint):
        raise _unreadable(checkpoint, f"{damaged.name} is damaged")
    try:
        with _plain_failures():
            reader = _Reader(checkpoint)
            dcp.load(_as_stored(tensors, reader), storage_reader=reader, no_dist=alone)
    except Exception as error:  # A missing or cut file can fail anywhere in the reader.
        raise _unreadable(checkpoint, type(error).__name__) from error


def _as_stored(tensors: dict[str, Any], reader: _Reader) -> dict[str, Any]:
    """Format 1 froze new embeddings with the encoder and stored none: they are as they began."""
    stored = reader.read_metadata().state_dict_metadata
    if any(name.endswith(NEW_ROWS) for name in stored):
        return tensors
    return {
        part: {name: value for name, value in named.items() if not name.endswith(NEW_ROWS)}
        for part, named in tensors.items()
    }


def _unreadable(checkpoint: Path, cause: str) -> InputError:
    return InputError(
        f"The checkpoint {checkpoint} cannot be read ({cause}).\n"
        "Copy it again, or delete it to train from the first step."
    )


@contextmanager
def _plain_failures() -> Iterator[None]:
    """The library wraps each failure, a full disk included, in one of its own."""
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            yield
    except dcp.CheckpointException as wrapper:
        cause, _ = next(iter(wrapper.failures.values()))
        # torch.save reports a failed write with the system's error only as its context.
        raise cause.__context__ if isinstance(cause.__context__, OSError) else cause from None
