"""Atomic outputs: everything is built under OUT.work and takes its final name only when whole."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from afrocorpus.corpus.manifest import Step, read_manifest
from afrocorpus.corpus.places import children, flush, is_remote, is_within, remove_tree, write_whole
from afrocorpus.errors import InputError

LOCK_NAME = "afrocorpus.lock"
PART_PREFIX = "part-"  # of what a job's finished parts keep in `state`

# What the inputs were: one digest of them all, or something that changes with each, by name.
Fingerprint = str | dict[str, str]


@dataclass(frozen=True)
class Staging:
    """The work folder of one output, locked for one process."""

    output: Path

    @property
    def work(self) -> Path:
        return self.output.with_name(self.output.name + ".work")

    @property
    def scratch(self) -> Path:
        """For files that mean nothing once the process ends."""
        return self.work / "scratch"

    @property
    def state(self) -> Path:
        """For what lets long work continue: it outlives a failure or a kill."""
        return self.work / "state"

    @property
    def folder(self) -> Path:
        """Where the output itself is built."""
        return self.new(self.output.name)

    def new(self, name: str) -> Path:
        """Where to build what `commit` will put beside the output under this name."""
        return self.work / "new" / name

    def commit(self, only: str | None = None) -> None:
        """Give everything built its final name. The output goes last: it vouches for the rest."""
        built = sorted(self.folder.parent.iterdir(), key=lambda path: (path == self.folder, path))
        built = [path for path in built if only in (None, path.name)]
        for path in built:
            flush(path)
        for path in built:
            final = self.output.with_name(path.name)
            if final.is_dir():
                final.rename(self.work / "old" / path.name)
            path.replace(final)

    def resume(
        self, step: Step, fingerprint: Fingerprint, ignoring: tuple[str, ...], anew: bool
    ) -> None:
        """Keep `state` if the same step left it; refuse another step's, unless told `anew`."""
        record = self.work / "step.json"
        if record.is_file() and children(self.state):
            earlier = json.loads(record.read_bytes())
            differences = step.differences(earlier, ignoring)
            if not differences and earlier["fingerprint"] != fingerprint:
                differences = _changes(earlier["fingerprint"], fingerprint)
            if differences and not anew:
                raise InputError(
                    f"{self.work} holds other work: {'; '.join(differences)}. Repeat the earlier "
                    "command to continue it, or add --overwrite to start again."
                )
            if differences:
                self.forget()
        self.state.mkdir(exist_ok=True)
        write_whole(record, json.dumps(step.as_dict() | {"fingerprint": fingerprint}).encode())

    def forget(self) -> None:
        """Drop `state`: the work is done."""
        remove_tree(self.state)

    @property
    def holds_parts(self) -> bool:
        return any(path.name.startswith(PART_PREFIX) for path in children(self.state))

    def check_ours(self) -> None:
        names = {path.name for path in children(self.work)}
        if self.work.is_file() or (names and not names & {LOCK_NAME, "step.json"}):
            raise InputError(
                f"{self.work} is in the way and is not ours. Move it, or choose another -o."
            )

    def _tidy(self) -> None:
        """Put back what an interrupted commit set aside, then drop everything unfinished."""
        for old in (self.work / "old").glob("*"):
            if not (final := self.output.with_name(old.name)).exists():
                old.rename(final)
        for name in ("old", "new", "scratch"):
            shutil.rmtree(self.work / name, ignore_errors=True)


@contextmanager
def staged(output: Path) -> Iterator[Staging]:
    """Lock the output's work folder. On leaving, only a non-empty `state` keeps it alive."""
    staging = Staging(output)
    work, lock_file = staging.work, staging.work / LOCK_NAME
    staging.check_ours()
    created = [parent for parent in work.parents if not parent.exists()]
    try:
        work.mkdir(parents=True, exist_ok=True)
        lock = FileLock(lock_file, timeout=0)
        lock.acquire()
    except Timeout:
        raise InputError(f"Another run is writing {output}. Wait for it to end.") from None
    except OSError as error:
        raise InputError(f"Cannot write {output}: {error.strerror}. Choose another -o.") from None
    try:
        staging._tidy()
        for name in ("old", "new", "scratch"):
            (work / name).mkdir()
        yield staging
    finally:
        staging._tidy()
        finished = not any(staging.state.glob("*"))
        if finished:
            staging.forget()
            (work / "step.json").unlink(missing_ok=True)
        lock.release()
        if finished:
            with suppress(OSError):
                lock_file.unlink(missing_ok=True)
                for folder in (work, *created):
                    folder.rmdir()


def _changes(earlier: Fingerprint, now: Fingerprint) -> list[str]:
    if isinstance(earlier, str) or isinstance(now, str):
        return ["its inputs have changed"]
    found = [f"{name} is new" for name in now if name not in earlier]
    found += [f"{name} is gone" for name in earlier if name not in now]
    found += [f"{name} has changed" for name in now if earlier.get(name, now[name]) != now[name]]
    return found if len(found) <= 4 else [*found[:3], f"{len(found) - 3:,} more files differ"]


def check_replaceable(path: Path, *, as_folder: bool, inputs: list[Path]) -> None:
    """Refuse to put an output where an input, or anything that we did not write, stands."""
    if not path.exists():
        return
    if _holds_any(path, inputs):
        raise InputError(f"{path} holds an input, so it cannot be the output. Change -o.")
    if path.is_dir() != as_folder:
        found, wanted = ("file", "folder") if as_folder else ("folder", "file")
        raise InputError(f"{path} is a {found}, and the output is a {wanted}. Change -o.")
    if as_folder and any(path.iterdir()) and read_manifest(path) is None:
        raise InputError(
            f"{path} already exists and afrocorpus did not write it, so it is never replaced. "
            "Choose another -o."
        )


def _holds_any(path: Path, inputs: list[Path]) -> bool:
    if is_remote(path):
        return any(is_within(given, path) for given in inputs)
    inputs = [given for given in inputs if not is_remote(given)]
    folders = {
        parent
        for folder in {p.parent for p in inputs}
        for parent in (folder / "_").resolve().parents
    }
    return any(map(path.samefile, (*inputs, *folders)))


def refuse_existing(path: Path, step: Step, ignoring: tuple[str, ...] | None = None) -> None:
    """Refuse an output that is already there. With `ignoring`, the same step may replace it."""
    if not path.exists() or (path.is_dir() and not any(path.iterdir())):
        return
    why = ""
    if manifest := read_manifest(path):
        differences = step.differences(manifest["steps"][-1], ignoring or ())
        if ignoring is not None and not differences:
            return
        why = f" ({'; '.join(differences)})" if differences else " and is finished"
    raise InputError(f"{path} already exists{why}. Add --overwrite to replace it, or change -o.")
