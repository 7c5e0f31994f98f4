from typing import Annotated

from afrocorpus.commands.declaration import Help, Job, Language, Summary, command_sharing
from afrocorpus.crawling import catalogue
from afrocorpus.languages import language_name


@command_sharing()
def sources(
    job: Job,
    *,
    lang: Annotated[Language | None, Help("The language to look up.", "L")] = None,
    refresh: Annotated[bool, Help("Fetch eBible's current catalogue first.")] = False,
) -> Summary:
    """List what is known to exist for a language, with licence, size and command.

    Example: afrocorpus sources --lang wal
    """
    if refresh:
        catalogue.refresh()
    if lang is None:
        job.summary.tables["Sources"] = list(catalogue.overview())
        job.summary.notes.append("Add --lang for each one's licence, size and command.")
        return job.summary
    rows = list(catalogue.sources_for(lang))
    # A command folded into a column cannot be copied, so each gets a line of its own.
    job.summary.tables[f"Sources for {language_name(lang)}"] = [
        {"#": number} | {name: row[name] for name in ("name", "kind", "license", "size")}
        for number, row in enumerate(rows, 1)
    ]
    job.summary.notes += [
        f"{number:>2}  {row['command'] or row['where']}" for number, row in enumerate(rows, 1)
    ]
    return job.summary
