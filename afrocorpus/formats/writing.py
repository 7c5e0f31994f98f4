"""A command's output: kept records, rejections beside them, the counts, and an atomic commit."""

import glob
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.manifest import Step
from afrocorpus.corpus.places import children, is_remote, located, remove_tree
from afrocorpus.corpus.records import SPLITS
from afrocorpus.corpus.staging import LOCK_NAME, Staging, check_replaceable, refuse_existing, staged
from afrocorpus.corpus.store import CorpusWriter, tally
from afrocorpus.corpus.summary import Summary
from afrocorpus.errors import InputError
from afrocorpus.formats.registry import WRITERS
from afrocorpus.formats.sinks import (
    FileName,
    NamedByRecords,
    Sink,
    StandardOutput,
    file_name,
    file_sink,
    prepared_write,
)

# Readies a corpus's work folder for finished parts and gives it back, or None if none are wanted.
Resume = Callable[[Staging], Staging | None]


@dataclass(frozen=True)
class Provenance:
    """What is making an output. `earlier` and `remarks` come from the inputs' manifests."""

    step: Step
    input_paths: list[Path] = field(default_factory=list)
    earlier: list[dict[str, Any]] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    @property
    def steps(self) -> list[dict[str, Any]]:
        return [*self.earlier, self.step.as_dict()]


@dataclass
class Destination:
    """`remarks` are sentences for the card, such as that some text is model-written.

    In the `state` of `saved`, if there is one, a job's finished parts outlive a kill.
    """

    summary: Summary
    kept: Sink
    rejected: Sink | None
    staging: Staging | None
    remarks: list[str]
    saved: Staging | None = None

    def write(self, batch: Batch) -> None:
        self.prepared(batch)()

    def prepared(self, batch: Batch) -> Callable[[], None]:
        """Do the part of `write` that any thread may do, and give the rest, to call in order."""
        rejected = list(filter(len, batch.rejected))
        tables = [(self.kept, batch.records), *((self.rejected, table) for table in rejected)]
        writes = [prepared_write(sink, table) for sink, table in tables if sink and len(table)]

        def write() -> None:
            self.summary.read += batch.read
            self.summary.written += len(batch.records)
            for what, count in batch.changes:
                self.summary.changed[what] += count
            for table in rejected:
                self.summary.rejected.update(tally(table["reason"]))  # type: ignore[arg-type]
            for one in writes:
                one()

        return write

    def write_all(self, batches: Iterable[Batch]) -> None:
        if hasattr(batches, "write_to"):  # An engine's batches are written where they are made.
            batches.write_to(self)
            return
        for batch in batches:
            self.write(batch)


@contextmanager
def writing(
    output: Path,
    provenance: Provenance,
    summary: Summary,
    *,
    threads: int = 1,
    overwrite: bool = False,
    extending: tuple[str, ...] | None = None,
    resume: Resume = lambda _: None,
) -> Iterator[Destination]:
    """With `extending`, the same step may replace its output, those options aside."""
    summary.output = str(output)
    if str(output) == "-":
        destination = Destination(summary, StandardOutput(), None, None, [])
        yield destination
        destination.kept.finish()
        if not summary.written:
            raise _nothing_kept(summary, None)
        return

    if is_remote(located(output)):
        yield from _writing_remotely(output, provenance, summary, threads, overwrite, resume)
        return

    output = named_path(output)
    name = file_name(output)
    with staged(output, provenance.input_paths) as staging, ExitStack() as closing:
        rejections = _rejections_path(output, name)
        # A file has no manifest to say what made it, but its unfinished work does.
        continuing = extending is not None and name is not None and staging.state.is_dir()
        earlier: list[Path] = []

        def claim(paths: Iterable[Path]) -> None:
            for path in (path for path in paths if path not in earlier):
                check_replaceable(path, as_folder=name is None, inputs=provenance.input_paths)
                if not (overwrite or continuing):
                    refuse_existing(path, provenance.step, extending)
                earlier.append(path)

        claim(_files_named(output, name))
        check_replaceable(rejections, as_folder=name is None, inputs=provenance.input_paths)
        remarks = list(provenance.remarks)
        sinks: list[Sink] = []
        for path in (output, rejections):
            if part := file_name(path):
                sink = file_sink(staging.folder.parent, part, staging.scratch, summary.changed)
            else:
                sink = CorpusWriter(
                    staging.new(path.name), provenance.steps, remarks, staging.scratch, threads
                )
            closing.callback(_close_quietly, sink)
            sinks.append(sink)
        kept, rejected = sinks
        if isinstance(kept, NamedByRecords):
            kept.claim = lambda names: claim(map(output.with_name, names))
        saved = None if name else resume(staging)
        yield Destination(summary, kept, rejected, staging, remarks, saved)

        rejected.finish()
        if not summary.written:
            # An earlier output keeps its own rejections.
            shown = summary.rejected and not any(path.exists() for path in earlier)
            if shown:
                staging.commit(only=rejections.name)
            if saved:
                saved.forget()
            raise _nothing_kept(summary, rejections if shown else None)
        kept.finish()
        built = {path.name for path in staging.folder.parent.iterdir()}
        claim(map(output.with_name, sorted(built - {rejections.name})))
        staging.commit(replacing=earlier)
        if saved:
            saved.forget()
        if output.name not in built:
            summary.output = ", ".join(
                str(output.with_name(n)) for n in sorted(built - {rejections.name})
            )


def _writing_remotely(
    given: Path,
    provenance: Provenance,
    summary: Summary,
    threads: int,
    overwrite: bool,
    resume: Resume,
) -> Iterator[Destination]:
    """A bucket has no rename and no lock. A whole corpus is copied in, its manifest first."""
    output = located(given)
    summary.output = str(output)
    if file_name(given) or len(given.parts) < 3:
        raise InputError(f"{output} is no corpus folder. In a bucket, write to s3://BUCKET/NAME.")
    staging, rejections = Staging(output), _rejections_path(output, None)
    copying = staging.work / LOCK_NAME
    staging.check_ours()
    for path in (output, rejections):
        check_replaceable(path, as_folder=True, inputs=provenance.input_paths)
    if not overwrite:
        refuse_existing(output, provenance.step, () if copying.exists() else None)
    saved, remarks = resume(staging), list(provenance.remarks)
    with TemporaryDirectory(prefix="afrocorpus-") as scratch, ExitStack() as closing:
        kept, rejected = (
            CorpusWriter(path, provenance.steps, remarks, Path(scratch), threads)
            for path in (output, rejections)
        )
        for sink in (kept, rejected):
            closing.callback(_close_quietly, sink)
        try:
            yield Destination(summary, kept, rejected, None, remarks, saved)
        except InputError:
            if not children(staging.state) and not copying.exists():
                remove_tree(staging.work)
            raise
        shown = bool(summary.rejected) and not children(output)
        if summary.written:
            copying.write_bytes(b"")
        if summary.written or shown:
            rejected.finish()
        if summary.written:
            kept.finish()
    remove_tree(staging.work)
    if not summary.written:
        raise _nothing_kept(summary, rejections if shown else None)


def named_path(output: Path) -> Path:
    """A path whose last part is a name, which `.` and `..` are not."""
    if is_remote(located(output)):
        raise InputError(f"Only a corpus can go to {located(output)}. Write to a disk, then copy.")
    output = output.expanduser()
    if output.name in ("", "..") or output.is_symlink():
        output = output.resolve()
    if output.exists() and output.samefile(Path.cwd()):
        raise InputError("The output cannot be the current folder. Give -o a new name.")
    return output


def _files_named(output: Path, name: FileName | None) -> list[Path]:
    """What an earlier run with this -o would have written."""
    if name is None or name.format.holds_split:
        return [output]
    return [output.with_name(str(name.part(split))) for split in (None, *SPLITS)]


def _rejections_path(output: Path, name: FileName | None) -> Path:
    if name is None:
        return output.with_name(f"{output.name}.rejected")
    usual = output.with_name(f"{name.stem}.rejected.jsonl")
    own = output.with_name(f"{output.name}.rejected.jsonl")
    if hasattr(name.format.code, "sink"):
        return own  # no file of that name will show whose rejections these are
    # pairs.tsv must not take the place of what pairs.jsonl rejected.
    siblings = (
        path
        for path in output.parent.glob(f"{glob.escape(name.stem)}.*")
        if path.name not in {p.name for p in _files_named(output, name)}
        and ".rejected." not in path.name
        and set(path.suffixes) & WRITERS.keys()
        and not path.with_name(f"{path.name}.rejected.jsonl").exists()
        and path.is_file()
    )
    return own if own.exists() or (usual.exists() and any(siblings)) else usual


def _close_quietly(sink: Sink) -> None:
    """After a failure such as a full disk, closing may fail too, and must not hide the cause."""
    with suppress(OSError):
        sink.close()


def _nothing_kept(summary: Summary, rejections: Path | None) -> InputError:
    causes = ", ".join(f"{count:,} by {rule}" for rule, count in summary.rejected.most_common(3))
    if not causes:
        return InputError("The input gave no records, so nothing was written.")
    where = f" See {rejections}." if rejections else ""
    return InputError(f"Nothing was kept, so nothing was written. Rejected: {causes}.{where}")
