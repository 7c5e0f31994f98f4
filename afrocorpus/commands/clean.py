from collections.abc import Sequence
from functools import partial
from typing import Annotated

from afrocorpus.cleaning.editing import edited
from afrocorpus.cleaning.filtering import filtered
from afrocorpus.cleaning.rules import Group
from afrocorpus.cleaning.settings import Settings
from afrocorpus.commands.declaration import Help, Inputs, Job, Output, Summary, command
from afrocorpus.commands.parameters import settings


@command
def clean(
    job: Job,
    inputs: Inputs,
    output: Output,
    *,
    skip: Annotated[Sequence[str], Help("Turn a rule off.", "RULE")] = (),
    rule: Annotated[Sequence[str], Help("Turn a rule on, or set its limit.", "NAME=VALUE")] = (),
) -> Summary:
    """Repair text and filter records.

    Example: afrocorpus clean pairs -o cleaned --rule strip_numerals=true --rule min_words=5
    """
    shared = {"settings": Settings.of(skip, settings(rule, "--rule")), "profiles": job.languages}
    stages = [partial(edited, doing=list(Group), **shared), partial(filtered, **shared)]
    return job.run(job.read(inputs), stages, output)
