from pathlib import Path
from typing import Annotated

from afrocorpus.commands.declaration import Help, Inputs, Job, Output, Summary, command
from afrocorpus.corpus.records import Kind
from afrocorpus.errors import InputError
from afrocorpus.instructions.templates import load_templates
from afrocorpus.instructions.translation import PromptMode, TranslationInstructions
from afrocorpus.languages import language_name

_PROMPTS = Help("One prompt in the data's language, one in English, or several native at random.")


@command
def build_instruct(
    job: Job,
    inputs: Inputs,
    output: Output,
    *,
    prompts: Annotated[PromptMode, _PROMPTS] = "native",
    templates: Annotated[Path | None, Help("A folder of your own templates.", "DIR")] = None,
) -> Summary:
    """Turn sentence pairs into translation instructions, in both directions.

    Example: afrocorpus build-instruct pairs -o instructions --prompts multiple
    """
    pairs = job.read(inputs)
    if pairs.kind is not Kind.PAIR:
        raise InputError(
            f"build-instruct takes pairs, and these are {pairs.kind} records.\n"
            "Make pairs with align, or name their columns with --column src=NAME --column tgt=NAME."
        )
    build = TranslationInstructions(load_templates(templates), prompts, job.seed)
    with job.writing(output) as destination:
        for batch in job.map(pairs, lambda batch: batch.with_records(build(batch.records))):
            destination.write(batch)
        origins = [
            f"The {language_name(lang)} prompts are {used.origin}."
            for lang, used in sorted(build.used.items())
        ]
        destination.remarks += origins
    job.summary.notes += origins
    return job.summary
