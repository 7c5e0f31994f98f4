import re
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from afrocorpus.commands.declaration import Help, Job, Output, Summary, command
from afrocorpus.commands.parameters import settings
from afrocorpus.crawling.batches import Gathered
from afrocorpus.crawling.client import Meter
from afrocorpus.crawling.labelling import Labeller
from afrocorpus.crawling.session import Limits, Session, opened
from afrocorpus.crawling.sources import parse_sources
from afrocorpus.errors import InputError
from afrocorpus.formats.files import ReadOptions
from afrocorpus.progress import notice

# What was fetched stays valid whatever these are.
_MAY_CHANGE = (
    *("max_pages", "max_bytes", "delay", "timeout", "offline"),
    *("lang", "split", "column", "encoding", "profiles", "seed"),
)
_SIZE = re.compile(r"(\d+(?:\.\d+)?)\s*(?:([kmgt])(i?))?b?", re.IGNORECASE)


@command
def crawl(
    job: Job,
    sources: Annotated[
        Sequence[str],
        Help("A site, page, sitemap, feed or file; a file of URLs; ebible:ID; hf:ID; wikipedia:L."),
    ],
    output: Output,
    *,
    max_pages: Annotated[int | None, Help("Stop at this many pages in all.", "N", least=1)] = None,
    max_bytes: Annotated[str | None, Help("Stop once this run has used so much.", "200MB")] = None,
    delay: Annotated[float, Help("Seconds between requests to a site.", "S", 0, 3600)] = 1.0,
    timeout: Annotated[float, Help("Seconds to wait for a silent server.", "S", 0.1, 3600)] = 20.0,
    offline: Annotated[bool, Help("Extract the stored responses again; fetch nothing.")] = False,
) -> Summary:
    """Collect text from sites, files, eBible and the Hugging Face Hub.

    The same command again continues a crawl that stopped, or adds what is new.

    Example: afrocorpus crawl ebible:wal -o wolaytta --max-bytes 50MB
    """
    wanted = parse_sources(sources, job.lang, job.encoding)
    limits = Limits(delay, timeout, max_pages, _size(max_bytes) if max_bytes else None)
    options = ReadOptions(
        columns=settings(job.column, "--column"), encoding=job.encoding, lang=job.lang
    )
    for source in () if offline else wanted.hub:
        wanted.addresses += source.addresses(job.split, timeout)
    with job.writing(output, extending=_MAY_CHANGE) as destination, ExitStack() as stack:
        if destination.staging:
            folder = destination.staging.state
        else:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if offline and not any(folder.iterdir()):
            raise InputError(f"Nothing has been fetched for {output}. Leave out --offline.")
        session = stack.enter_context(opened(folder))
        if offline:
            session.extract_again()
        else:
            job.summary.notes += _account(session, session.fetch(wanted.addresses, limits), limits)
        labeller = Labeller(job.lang, job.profiles)
        gathered = Gathered(session, options, job.split, max_pages, labeller, destination.remarks)
        for batch in gathered:
            destination.write(batch)
        session.end()
        if doubt := labeller.doubt():
            job.summary.notes.append(doubt)
        if not job.summary.read and not offline:
            raise InputError(" ".join(["No text has arrived.", *job.summary.notes]))
        for note in () if job.summary.written else job.summary.notes:
            notice(note)  # no summary follows, and these may say why nothing was kept
    return job.summary


def _size(text: str) -> int:
    if not (size := _SIZE.fullmatch(text.strip())) or not float(size[1]):
        raise InputError(f"--max-bytes must be a size such as 200MB or 1.5GB, not {text!r}.")
    power = "kmgt".index(size[2].lower()) + 1 if size[2] else 0
    return int(float(size[1]) * (1024 if size[3] else 1000) ** power)


def _account(session: Session, meter: Meter, limits: Limits) -> list[str]:
    notes = [f"This run used {meter.used:,} bytes."]
    if waiting := sum(session.frontier.waiting_by_site().values()):
        if meter.stopped:
            advice = "--max-bytes was reached: run the same command again to go on"
        elif limits.most_pages:
            advice = "Raise --max-pages to go on"
        else:
            advice = "Run the same command again to go on"
        notes.append(f"Addresses still waiting: {waiting:,}. {advice}.")
    for part, _ in session.frontier.notes("part_of_site"):
        notes.append(f"Only links under {part} were followed.")
    return notes
