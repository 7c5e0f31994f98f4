from collections.abc import Sequence
from functools import partial
from typing import Annotated

from afrocorpus.cleaning.editing import with_masked_rejections
from afrocorpus.cleaning.findings import report
from afrocorpus.cleaning.licensing import license_stages
from afrocorpus.cleaning.settings import Settings
from afrocorpus.cleaning.stages import stages
from afrocorpus.commands.declaration import Help, Inputs, Job, Output, Summary, command
from afrocorpus.commands.parameters import settings
from afrocorpus.errors import InputError


def _check_rules(rule: Sequence[str]) -> None:
    Settings.of(values=license_stages(settings(rule, "--rule"))[1])


_SKIP = Help("Turn off a rule, or repairs, masks, filters or all.", "RULE", check=Settings.of)
_RULE = Help("Turn on a rule, or set its limit.", "NAME=VALUE", check=_check_rules)


@command
def clean(
    job: Job,
    inputs: Inputs,
    output: Output,
    *,
    skip: Annotated[Sequence[str], _SKIP] = (),
    rule: Annotated[Sequence[str], _RULE] = (),
) -> Summary:
    """Repair text, mask personal details and filter records.

    Example: afrocorpus clean news.csv --lang hau -o cleaned --skip digits --rule min_words=5
    """
    licensing, values = license_stages(settings(rule, "--rule"))
    chosen, profiles = Settings.of(skip, values), job.languages
    batches = job.map(job.read(inputs), *licensing, *stages(chosen, profiles))
    masking = partial(with_masked_rejections, settings=chosen, profiles=profiles)
    try:
        with job.writing(output) as destination:
            destination.write_all(batches.then(masking, even_if_empty=True))
    except InputError as error:
        raise InputError(" ".join([str(error), *report(job.summary)])) from None
    job.summary.notes += report(job.summary)
    return job.summary
