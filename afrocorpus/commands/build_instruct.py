from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import numpy as np
import pyarrow as pa

from afrocorpus.commands.declaration import Help, Inputs, Job, Output, Summary, command
from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.records import split_ranks
from afrocorpus.engine import map_ordered, prefetched
from afrocorpus.formats.discovery import split_of
from afrocorpus.formats.writing import Destination
from afrocorpus.instructions.building import Builder, Layout, laid_out
from afrocorpus.instructions.counting import Caps, Cell, cells, instructions_in, tables
from afrocorpus.instructions.library import Library, PromptMode
from afrocorpus.instructions.sources import Source, sources_of, with_plain_rejections
from afrocorpus.instructions.templates import Task
from afrocorpus.tokenization.texts import prompts as whole_prompts

if TYPE_CHECKING:
    from afrocorpus.duplicates.crossing import Settled

_PROMPTS = Help("One prompt in the data's language, one in English, or several native at random.")
_CAP = Help("The most in train of each task and language: N, TASK=N or TASK:LANG=N.", "N")
_LAYOUT = Help("Also write chat `messages`, or `prompt` and `completion`.")


@command
def build_instruct(
    job: Job,
    inputs: Inputs,
    output: Output,
    *,
    task: Annotated[Task | None, Help("Left out, each input's columns decide.")] = None,
    prompts: Annotated[PromptMode, _PROMPTS] = "native",
    templates: Annotated[Path | None, Help("Your own templates: a sheet or folder.", "DIR")] = None,
    cap: Annotated[Sequence[str], _CAP] = (),
    layout: Annotated[Layout, _LAYOUT] = "columns",
) -> Summary:
    """Turn pairs and labelled data into instructions, with prompts in the data's language.

    The tasks are translation (both directions), NER, POS, question answering, topic and
    sentiment. Each record keeps its split, or is rejected if it leaks dev or test text.

    Example: afrocorpus build-instruct pairs afrisenti/hau -o instructions --cap translation=20000
    """
    library, caps = Library.load(templates, job.encoding), Caps.of(cap, job.seed)
    sources = sources_of([job.read(given) for given in inputs], task, library)
    build = _Build(job, sources, Builder(library, prompts, job.seed), caps, layout)
    files = [file for source in sources for file in source.records.files]
    # Most large inputs are of one split, and can leak nothing, so they are read only once.
    hopeful = str(output) != "-" and not cap and len({split_of(f) or "train" for f in files}) < 2
    try:
        build.write(output, expects_one_split=hopeful)
    except _SeveralSplits:
        job.summary = Summary(job.summary.command, notes=job.summary.notes)
        build.write(output, expects_one_split=False)
    if named := {f"{s.named_language} for {s.name}" for s in sources if s.took_named_language}:
        job.summary.notes.append(
            f"Languages taken from paths (--lang overrides): {', '.join(sorted(named))}."
        )
    job.summary.notes += sorted(library.used)
    return job.summary


class _SeveralSplits(Exception):
    pass


@dataclass
class _Build:
    job: Job
    sources: list[Source]
    builder: Builder
    caps: Caps
    layout: Layout

    def __iter__(self) -> Iterator[Batch]:
        return (batch for source in self.sources for batch in source)

    def write(self, output: Path, expects_one_split: bool) -> None:
        job = self.job
        counts: Counter[Cell] = Counter()
        with job.writing(output) as destination:
            leaks = None if expects_one_split else self._leaks(destination)
            parts: Iterable[tuple[Batch, Source]] = self._parts(leaks)
            if self.caps.limits:
                for batch, source in self._parts(leaks):
                    self.caps.count(batch, source.task)
                parts = ((self.caps.applied(b, source.task), source) for b, source in parts)
            for batch, made in map_ordered(
                self._built, prefetched(parts, job.workers), job.workers
            ):
                counts += made
                if expects_one_split and len({split for _, _, split in counts}) > 1:
                    raise _SeveralSplits
                destination.write(batch)
            destination.remarks += sorted(self.builder.library.used)
        job.summary.tables |= tables(counts)

    def _leaks(self, destination: Destination) -> "Settled":
        from afrocorpus.duplicates.crossing import TRAIN, settled
        from afrocorpus.mixing.containment import with_contained

        def stated(records: pa.Table, _: int) -> np.ndarray:
            return np.maximum(split_ranks(records["split"]), TRAIN)

        with self.job.scratch(destination) as scratch:
            equal = settled(self, stated, scratch, self.job.workers)
        return with_contained(equal, self, stated, self.job.languages, self.job.workers)[0]

    def _parts(self, leaks: "Settled | None") -> Iterator[tuple[Batch, Source]]:
        first_row = 0
        for source in self.sources:
            for batch in source:
                yield leaks.without_leaks(batch, first_row) if leaks else batch, source
                first_row += len(batch.records)

    def _built(self, part: tuple[Batch, Source]) -> tuple[Batch, Counter[Cell]]:
        batch, source = part
        made: Counter[Cell] = Counter()
        for cell, rows in cells(batch.records, source.task):
            made[cell] += len(rows) * instructions_in(source.task)
        if made:
            built = self.builder(batch.records, source)
            if self.layout != "columns":
                built = laid_out(built, whole_prompts(built), self.layout)
            batch = batch.with_records(built)
        return with_plain_rejections(batch), made
