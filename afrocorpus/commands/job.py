"""One run of a command: the options that all share, and the reading and writing they govern."""

import codecs
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

from afrocorpus import __version__
from afrocorpus.commands.parameters import Help, Language, Parameter, settings
from afrocorpus.corpus.batch import Batch, Stage
from afrocorpus.corpus.manifest import Step, read_manifest, write_manifest
from afrocorpus.corpus.staging import Staging, check_replaceable, refuse_existing, staged
from afrocorpus.corpus.summary import Summary
from afrocorpus.engine import Engine, Mapped, Threads, map_ordered, usable_cores
from afrocorpus.errors import InputError
from afrocorpus.formats.files import ReadOptions
from afrocorpus.formats.reading import Records
from afrocorpus.formats.writing import Destination, Provenance, named_path, writing
from afrocorpus.languages import Profiles

# They change how a result is reached, never the result.
INCIDENTAL = ("output", "overwrite", "workers", "ray")


@dataclass
class SharedOptions:
    lang: Annotated[Language | None, Help("The language of records that state none.", "L")] = None
    split: Annotated[Literal["train", "dev", "test"] | None, Help("Read only this split.")] = None
    column: Annotated[
        Sequence[str], Help("Which column is which, as in text=headline.", "OURS=THEIRS")
    ] = ()
    encoding: Annotated[str, Help("The encoding of text files that have no BOM.", "NAME")] = "utf-8"
    profiles: Annotated[Path | None, Help("A folder of your own language profiles.", "DIR")] = None
    overwrite: Annotated[bool, Help("Replace the output, once the new one is whole.")] = False
    seed: Annotated[int, Help("The same seed gives the same result.", "N", least=0)] = 0
    workers: Annotated[int, Help("Threads to use; 0 is one for each core.", "N", least=0)] = 0
    ray: Annotated[str | None, Help("Run on Ray: HOST:PORT, auto or local.", "ADDRESS")] = None


class Job(SharedOptions):
    """Read every input before opening the output: it is checked against them, and names them."""

    def begin(self, command: str, values: dict[Parameter, Any]) -> None:
        self.workers = self.workers or usable_cores()
        try:
            "".encode(codecs.lookup(self.encoding).name)
        except LookupError:
            raise InputError(f"{self.encoding} is no encoding. Try utf-16 or cp1252.") from None
        self.summary = Summary(command)
        self._values = values
        self._read: list[Records] = []
        self._consulted: list[Records] = []
        self._engine: Engine = Threads(self.workers)
        self._ray_unused = bool(self.ray)
        if self.ray:
            from afrocorpus.engine.cluster import Cluster

            self._engine = Cluster(self.ray, self.workers)

    def close(self) -> None:
        self._engine.close()
        if self._ray_unused and self.summary.command != "run":
            self.summary.notes.append(f"{self.summary.command} ran here: it makes no use of --ray.")

    @cached_property
    def languages(self) -> Profiles:
        """Each language's profile, those of --profiles first."""
        return Profiles(self.profiles)

    def read(self, inputs: Any, **changes: Any) -> Records:
        """The records of one input or several. `changes` are fields of `ReadOptions`."""
        columns = settings(self.column, "--column")
        options = ReadOptions(columns=columns, encoding=self.encoding, lang=self.lang)
        inputs = inputs if isinstance(inputs, list | tuple) else [inputs]
        in_parallel = partial(map_ordered, workers=self.workers)
        records = Records(inputs, replace(options, **changes), self.split, in_parallel)
        self._read.append(records)
        if skipped := records.skipped:
            names = ", ".join(skipped[:3]) + (", ..." if len(skipped) > 3 else "")
            self.summary.notes.append(
                f"Files left out, as no part of the text: {len(skipped):,} ({names})."
            )
        return records

    def consult(self, inputs: Any) -> Records:
        """Records of which none reaches the output, so that it inherits nothing of theirs."""
        self._consulted.append(records := self.read(inputs))
        return records

    def for_learning(self, records: Records) -> Records:
        """Train alone, unless --split says otherwise: test data stays unseen."""
        return records.only(self.split or "train")

    def map(self, batches: Iterable[Batch], *stages: Stage) -> Mapped:
        """With --ray the stages run elsewhere, so they can report only through their batches."""
        mapped = Mapped.of(batches, self._engine)
        self._ray_unused &= mapped.engine is not self._engine
        return mapped.then(*stages)

    def run(self, batches: Iterable[Batch], stages: Sequence[Stage], output: Path) -> Summary:
        with self.writing(output) as destination:
            destination.write_all(self.map(batches, *stages))
        return self.summary

    @contextmanager
    def writing(
        self, output: Path, extending: tuple[str, ...] | None = None
    ) -> Iterator[Destination]:
        """Write records. Work that a rerun adds to, as a crawl's, gives `extending`: the options
        that may differ between the runs. It then keeps its state in `destination.staging.state`.
        """
        provenance = self.provenance

        def resume(staging: Staging) -> Staging | None:
            in_parts = self.ray or any(len(records.parts) > 1 for records in self._read)
            if extending is not None or not (in_parts or staging.holds_parts):
                return None
            staging.resume(provenance.step, self._stamps(), (), anew=self.overwrite)
            return staging

        with writing(
            output,
            provenance,
            self.summary,
            threads=self.workers,
            overwrite=self.overwrite,
            extending=extending,
            resume=resume,
        ) as destination:
            if extending is not None and destination.staging:
                destination.staging.resume(provenance.step, "", extending, anew=self.overwrite)
            yield destination

    @contextmanager
    def staging(
        self, output: Path, kind: str, resuming: tuple[str, ...] | None = None
    ) -> Iterator[Staging]:
        """Fill `staging.folder`, which becomes an output that is no corpus, such as a model.

        With `resuming`, the options that may differ between the runs, `staging.state` outlives
        a failure and is there again for the same command on the same inputs.
        """
        if str(output) == "-":
            raise InputError(f"A {kind} is a folder, so it cannot go to standard output.")
        provenance, output = self.provenance, named_path(output)
        self.summary.output = str(output)
        with staged(output, provenance.input_paths) as staging:
            self._claim(output, provenance, as_folder=True)
            if resuming is not None:
                staging.resume(provenance.step, self._fingerprint(), resuming, anew=self.overwrite)
            staging.folder.mkdir()
            yield staging
            write_manifest(staging.folder, kind, provenance.steps, remarks=provenance.remarks)
            staging.commit()
            staging.forget()

    @contextmanager
    def drafting(self, output: Path, *beside: str) -> Iterator[Staging]:
        """Write `staging.folder` as a file, such as a sheet, and any that belong `beside` it."""
        provenance, output = self.provenance, named_path(output)
        for folder in output.resolve().parents:
            if manifest := read_manifest(folder):
                kind = "corpus" if "files" in manifest else "folder"
                raise InputError(
                    f"{output} would lie inside the {kind} {folder.name}, which holds only what "
                    "may be published. Write it beside that."
                )
        self.summary.output = str(output)
        with staged(output, provenance.input_paths) as staging:
            for path in (output, *map(output.with_name, beside)):
                self._claim(path, provenance, as_folder=False)
            yield staging
            staging.commit()

    def _claim(self, path: Path, provenance: Provenance, as_folder: bool) -> None:
        check_replaceable(path, as_folder=as_folder, inputs=provenance.input_paths)
        if not self.overwrite:
            refuse_existing(path, provenance.step)

    @contextmanager
    def scratch(self, destination: Destination) -> Iterator[Path]:
        """A folder for temporary files, on the output's disk where there is one."""
        if destination.staging:
            yield destination.staging.scratch
        else:
            with TemporaryDirectory(prefix="afrocorpus-", ignore_cleanup_errors=True) as folder:
                yield Path(folder)

    @property
    def provenance(self) -> Provenance:
        """This step and those behind its inputs, with nothing of the user's machine."""
        options, paths = {}, []
        for parameter, value in self._values.items():
            if parameter.name in INCIDENTAL:
                continue
            given = [v for v in (value if parameter.many else [value]) or () if _is_path(v)]
            if parameter.names_files:
                paths += [Path(os.path.expanduser(v)) for v in given]  # noqa: PTH111
            if parameter.type is not Any:
                options[parameter.key] = _public(value)
        paths += [file.path for records in self._read for file in records.files if file.path]
        names = [name for records in self._read for name in records.public_names]
        used = [records for records in self._read if records not in self._consulted]
        manifests = [manifest for records in used for manifest in records.manifests]
        earlier: list[dict[str, Any]] = []
        for step in (step for manifest in manifests for step in manifest["steps"]):
            if step not in earlier:
                earlier.append(step)
        remarks = [remark for manifest in manifests for remark in manifest["remarks"]]
        step = Step(self.summary.command, options, list(dict.fromkeys(names)))
        return Provenance(step, paths, earlier, list(dict.fromkeys(remarks)))

    def command_line(self, without: tuple[str, ...]) -> list[str]:
        """The arguments that run this command again, from the same folder."""
        options, arguments = [], []
        for parameter, value in self._values.items():
            if parameter.name in without or value == parameter.default:
                continue
            for one in value if parameter.many else [value]:
                if parameter.positional:
                    arguments.append(str(one))
                else:
                    options.append(parameter.flag + ("" if one is True else f"={one}"))
        # A name that starts like an option stays a name.
        arguments = [f"./{name}" if name.startswith("-") else name for name in arguments]
        return [self.summary.command, *arguments, *options]

    def _fingerprint(self) -> str:
        return " ".join(records.fingerprint() for records in self._read)

    def _stamps(self) -> dict[str, str]:
        """By name, all but the options that finished parts depend on."""
        found = [
            (name, f"{number} {stamp}")
            for number, records in enumerate(self._read)
            for name, stamp in records.stamps()
        ]
        for parameter, value in self._values.items():
            if isinstance(value, Path) and parameter.name not in INCIDENTAL:
                files = filter(Path.is_file, [value, *sorted(value.glob("*"))])
                found += [(file.name, str(file.stat().st_mtime_ns)) for file in files]
        stamps, seen = {"afrocorpus's version": __version__}, Counter[str]()
        for name, stamp in found:
            seen[name] += 1
            stamps[name if seen[name] == 1 else f"{name} (number {seen[name]})"] = stamp
        return stamps


def _is_path(value: Any) -> bool:
    if not isinstance(value, str | os.PathLike):
        return False
    return os.path.exists(os.path.expanduser(value))  # noqa: PTH110, PTH111


def _public(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return list(map(_public, value))
    # Windows takes either slash.
    if isinstance(value, Path) or (_is_path(value) and re.search(r"[/\\]", value)):
        return Path(value).resolve().name
    return re.sub(r"(?<=://)[^/@]*@", "", value) if isinstance(value, str) else value
