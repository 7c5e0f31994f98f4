from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

from afrocorpus.commands.declaration import Help, Inputs, Job, Language, Summary, command_sharing
from afrocorpus.corpus.store import tally
from afrocorpus.reporting.sizes import Sizes, sizes, tables

_TOKENIZER = Help("Also count this tokenizer's tokens.", "DIR")
_LANGUAGES = Help("Give these languages a row even if they have no text.", "L,L")


@command_sharing("lang", "split", "column", "encoding", "profiles", "workers", "ray")
def report(
    job: Job,
    inputs: Inputs,
    *,
    tokenizer: Annotated[Path | None, _TOKENIZER] = None,
    languages: Annotated[Sequence[Language], _LANGUAGES] = (),
) -> Summary:
    """Count records, sentences and words by language, source and split.

    Example: afrocorpus report ready --tokenizer nguni-tokenizer
    """
    counter, summary = None, job.summary
    if tokenizer:
        from afrocorpus.tokenization.tokenizer import Tokenizer

        counter = Tokenizer.load(tokenizer)
    measure = partial(sizes, profiles=job.languages, tokenizer=counter)

    def found() -> Iterator[Sizes]:
        for given in inputs:  # One by one, since they may be of different kinds.
            results = job.map(job.read(given)).results(
                lambda b: (measure(b), b.read, [tally(table["reason"]) for table in b.rejected])
            )
            for _, (measured, read, reasons) in results:
                summary.read += read
                for counts in reasons:
                    summary.rejected.update(counts)
                yield measured

    summary.tables |= tables(found(), languages)
    return summary
